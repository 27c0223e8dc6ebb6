/*
 * A line that is too long for one group is cut into pieces. One launch finds their totals, a small
 * one for each level above turns those into carries, and the last scans the pieces. No group ever
 * waits for another.
 */
#include "primitives/scan/scan.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/primitives.h"

enum {
    CPU_PIECE = 1 << 16,
    CPU_BAND = 256,        /* columns that a core scans side by side, */
    CPU_NARROWEST_BAND = 8 /* if there are this many */
};

typedef struct {
    int64_t piece;  /* elements in one: the whole line, or a power of SCAN_RADIX */
    int64_t pieces; /* in a line */
    int group_size; /* GPU-shaped */
    int band;       /* CPU-shaped, or else 0 */
    Place carries;
} Layout;

static void define_fold(Launch *launch, const Scan *scan) {
    static const char *const ops[] = {
        [FOLD_SUM] = "add", [FOLD_PRODUCT] = "mul", [FOLD_MIN] = "minimum", [FOLD_MAX] = "maximum"};
    const char *type = dtype_memory_type(scan->type);
    define_type(launch, "T", scan->type);
    define_number(launch, "RADIX", SCAN_RADIX);
    launch_define(launch, "COMBINE", "%s_%s", ops[scan->fold], type);

    bool is_extreme = scan->fold == FOLD_MIN || scan->fold == FOLD_MAX;
    if (is_extreme && scan->type != BK_BOOL) /* An infinity saturates to any type's limit. */
        launch_define(launch, "IDENTITY", "cast_f32_%s(hw_from_bits_f32(%s))", type,
                      scan->fold == FOLD_MIN ? "0x7f800000U" : "0xff800000U");
    else
        launch_define(launch, "IDENTITY", "((T)%d)",
                      scan->fold == FOLD_PRODUCT || scan->fold == FOLD_MIN);
}

static int64_t count_cpu_bands(const Scan *scan, const Layout *layout) {
    return scan->outer * divide_up(scan->inner, layout->band);
}

static Layout cpu_layout(const Target *target, const Scan *scan) {
    Layout layout = {.band = scan->inner >= CPU_NARROWEST_BAND ? CPU_BAND : 1};
    /* Cutting costs a second reading of the source, so it must bring in idle cores. */
    int64_t busy = layout.band == 1 ? scan->outer : count_cpu_bands(scan, &layout);
    layout.piece = 2 * busy > target->compute_units ? scan->length : CPU_PIECE;
    return layout;
}

static Layout gpu_layout(const Target *target, const Scan *scan) {
    size_t bytes_per_thread = (SCAN_RADIX + 4) * dtype_size(scan->type);
    Layout layout = {.group_size = fitting_group_size(target, bytes_per_thread, 0),
                     .piece = SCAN_RADIX};
    /* Columns get short pieces, so that a group spans enough of them to fill its cache lines. */
    int most_runs = scan->inner == 1 ? layout.group_size : layout.group_size / SCAN_RADIX;
    while (layout.piece <= most_runs)
        layout.piece *= SCAN_RADIX;
    return layout;
}

static Launch *launch_pieces(Schedule *schedule, const Scan *scan, const Layout *layout,
                             const char *name) {
    int64_t lines = scan->outer * scan->inner;
    int64_t work = lines * scan->length;
    if (layout->band > 0) {
        Launch *launch =
            launch_items(schedule, name, count_cpu_bands(scan, layout) * layout->pieces, work);
        define_number(launch, "BAND", layout->band);
        define_number(launch, "ROUNDS", dtype_is_float(scan->type) && scan->fold <= FOLD_PRODUCT);
        launch_template(launch, scan_cpu_text);
        return launch;
    }
    int64_t per_group = layout->group_size / divide_up(layout->piece, SCAN_RADIX);
    Launch *launch = launch_groups(schedule, name, divide_up(lines * layout->pieces, per_group),
                                   layout->group_size, work);
    define_number(launch, "ONE_PIECE",
                  scan->inner == 1 && layout->piece == (int64_t)layout->group_size * SCAN_RADIX);
    launch_template(launch, scan_gpu_text);
    return launch;
}

static void add_piece_pass(Schedule *schedule, const Scan *scan, const Layout *layout,
                           bool only_totals) {
    Launch *launch = launch_pieces(schedule, scan, layout, only_totals ? "scan_totals" : "scan");
    define_fold(launch, scan);
    define_type(launch, "SOURCE", scan->source_type);
    define_number(launch, "ONLY_TOTALS", only_totals);
    define_number(launch, "EXCLUSIVE", scan->exclusive && !only_totals);
    define_number(launch, "CONTIGUOUS", scan->inner == 1);
    PASS_PLACES(launch, scan->source, scan->result, layout->carries);
    PASS_NUMBERS(launch, scan->outer, scan->length, scan->inner, layout->piece, layout->pieces);
}

/* The carries are an array (lines, count) for each level, one after another. */
static void add_carry_passes(Schedule *schedule, const Scan *scan, Layout *layout) {
    int64_t lines = scan->outer * scan->inner;
    int64_t per_line = 1;
    for (int64_t count = layout->pieces; count > 1; count = divide_up(count, SCAN_RADIX))
        per_line += count;
    layout->carries = scratch_place(schedule, scan->type, lines * per_line);
    add_piece_pass(schedule, scan, layout, true);

    int64_t start = 0;
    for (int64_t count = layout->pieces; count > 1; count = divide_up(count, SCAN_RADIX)) {
        Launch *launch = launch_items(schedule, "scan_carries",
                                      lines * divide_up(count, SCAN_RADIX), lines * count);
        define_fold(launch, scan);
        launch_template(launch, scan_carries_text);
        PASS_PLACES(launch, layout->carries);
        PASS_NUMBERS(launch, start, lines, count);
        start += lines * count;
    }
}

void add_scan(Schedule *schedule, const Scan *scan) {
    Layout layout = (is_gpu_shaped(schedule) ? gpu_layout : cpu_layout)(schedule->target, scan);
    layout.piece = min_i64(layout.piece, scan->length);
    layout.pieces = divide_up(scan->length, layout.piece);
    layout.carries = scan->result; /* A stand-in, which lines of one piece never touch. */
    if (layout.pieces > 1)
        add_carry_passes(schedule, scan, &layout);
    add_piece_pass(schedule, scan, &layout, false);
}

void scan_schedule(Schedule *schedule, const Node *node) {
    int axis = node->attributes.scan.axis;
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    add_scan(schedule, &(Scan){.fold = node->attributes.scan.fold,
                               .exclusive = node->attributes.scan.exclusive,
                               .source_type = node->inputs[0]->dtype,
                               .type = node->dtype,
                               .outer = node->count / node->shape.dims[axis] / strides[axis],
                               .length = node->shape.dims[axis],
                               .inner = strides[axis],
                               .source = input_place(0),
                               .result = output_place()});
}
