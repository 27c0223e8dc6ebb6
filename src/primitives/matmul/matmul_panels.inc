/*
 * How a GPU's group brings TILE_DEPTH terms of an operand's lines into a panel of local memory.
 * Neighbouring threads take neighbours in memory. Past the operand's edges a panel has zeros.
 */
typedef struct __attribute__((aligned(PACK * T_BYTES))) {
    T at[PACK];
} Pack;

/* Known when compiling, once the functions below are inlined. */
typedef struct {
    int lines, width;
    flag runs_deep;
} Layout;

typedef struct {
    int line, k;
} Place;

typedef struct {
    Layout layout;
    GLOBAL const T *next; /* the thread's first element of the next panel */
    Index line_stride, depth_stride;
    int lines_inside;
} Feed;

#define COPIES(lines, width) ((TILE_DEPTH * (lines) / (width) + GROUP_SIZE - 1) / GROUP_SIZE)

/* All sizes are powers of two, so the place of a sum of a thread and a multiple of the group's size
 * is the sum of their places. */
FN Place place_of(Layout layout, u32 copy) {
    u32 length = layout.runs_deep ? TILE_DEPTH : layout.lines;
    int along = (int)(copy * layout.width % length), across = (int)(copy * layout.width / length);
    Place place = {layout.runs_deep ? across : along, layout.runs_deep ? along : across};
    return place;
}

/* Element n of the thread's copy number i. */
FN LOCAL T *destination_of(Layout layout, LOCAL T *panel, int i, int n) {
    Place own = place_of(layout, THREAD_ID), step = place_of(layout, i * GROUP_SIZE);
    return panel_at(panel, layout.lines, layout.runs_deep, own.line, own.k, step.line, step.k + n);
}

FN flag has_copies(Layout layout) {
    int count = TILE_DEPTH * layout.lines / layout.width;
    return count >= GROUP_SIZE || THREAD_ID < count;
}

FN Feed start_feed(Layout layout, GLOBAL const T *first, Index line_stride, Index depth_stride,
                   Index lines_left) {
    Place own = place_of(layout, THREAD_ID);
    Feed feed = {layout, first + ((i64)own.line * line_stride + (i64)own.k * depth_stride),
                 line_stride, depth_stride, (int)LEAST(lines_left, layout.lines)};
    return feed;
}

FN GLOBAL const T *source_of(const Feed *feed, int i) {
    Place step = place_of(feed->layout, i * GROUP_SIZE);
    return feed->next + ((i64)step.line * feed->line_stride + (i64)step.k * feed->depth_stride);
}

FN flag is_inside(const Feed *feed, int i, int terms) {
    Place own = place_of(feed->layout, THREAD_ID), step = place_of(feed->layout, i * GROUP_SIZE);
    return step.line < feed->lines_inside - own.line && step.k < terms - own.k;
}

#if IS_ASYNC
/* Straight to local memory, in the background. With no bytes to read it writes zeros. */
FN void copy_async(LOCAL T *to, GLOBAL const T *from, int width, flag reads) {
#ifdef __OPENCL_VERSION__
    u32 address = (u32)(size_t)to;
#else
    u32 address = (u32)__cvta_generic_to_shared(to);
#endif
    if (width == PACK)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(reads ? 16 : 0));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from),
                     "n"(T_BYTES), "r"(reads ? T_BYTES : 0));
}

FN void fetch_panel(Feed *feed, flag is_whole, int terms, LOCAL T *panel, Pack *held) {
    Layout layout = feed->layout;
    UNROLL
    for (int i = 0; i < COPIES(layout.lines, layout.width); i++) {
        if (has_copies(layout))
            copy_async(destination_of(layout, panel, i, 0), source_of(feed, i), layout.width,
                       is_whole || is_inside(feed, i, terms));
    }
}
#else
/* By way of registers, where the copies wait while the panel before is multiplied. */
FN void fetch_panel(Feed *feed, flag is_whole, int terms, LOCAL T *panel, Pack *held) {
    Layout layout = feed->layout;
    UNROLL
    for (int i = 0; i < COPIES(layout.lines, layout.width); i++) {
        UNROLL
        for (int n = 0; n < PACK; n++)
            held[i].at[n] = 0;
        if (!has_copies(layout) || !(is_whole || is_inside(feed, i, terms)))
            continue;
        if (layout.width == PACK)
            held[i] = *(GLOBAL const Pack *)source_of(feed, i);
        else
            held[i].at[0] = *source_of(feed, i);
    }
}

FN void place_panel(Layout layout, const Pack *held, LOCAL T *panel) {
    if (!has_copies(layout))
        return;
    UNROLL
    for (int i = 0; i < COPIES(layout.lines, layout.width); i++) {
        if (layout.width == PACK && (KEEPS_ORIENTATION || !layout.runs_deep)) {
            *(LOCAL Pack *)destination_of(layout, panel, i, 0) = held[i];
            continue;
        }
        UNROLL
        for (int n = 0; n < layout.width; n++)
            *destination_of(layout, panel, i, n) = held[i].at[n];
    }
}
#endif
