/*
 * A short row is sorted in one launch, in a core's cache or a group's memory. Longer ones go
 * through a radix sort from the lowest digit up, whose every pass counts the digits of each tile,
 * scans the counts and moves the elements.
 */
#include "primitives/sort/sort.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/primitives.h"
#include "primitives/scan/scan.h"

enum {
    CPU_SHORT_ROW = 256,
    CPU_ROW_PER_BYTE = 32, /* of vector width */
    NETWORK_WORK = 16,     /* for each element, next to a plain loop */
    CPU_LEAST_TILE = 1 << 15,
    GPU_SHORT_ITEMS = 8,  /* elements for each thread */
    GPU_RADIX_ITEMS = 15, /* odd, so that threads' stretches of local memory start in all banks */
    GPU_RADIX_WORDS = 12, /* more local memory for each thread, for counters and their sums */
    NARROW_DIGIT = 8,
    WIDE_DIGIT = 11 /* for a CPU, on rows long enough to pay for the counters */
};

typedef struct {
    int digit_bits;
    int group_size;
    int64_t tile, tiles;  /* elements in a tile, and tiles in a row */
    bk_dtype index_type;  /* of offsets, and of positions between passes */
    bk_dtype staged_type; /* holds an element, a position or a u32 */
    Place offsets;        /* (rows, digits, tiles) */
} Radix;

/* The elements and positions on one side of a pass. */
typedef struct {
    Place elements, positions;
} Side;

static bk_dtype key_type(const Sort *sort) {
    return dtype_size(sort->type) == 8 ? BK_U64 : BK_U32;
}

static void use_keys(Launch *launch, const Sort *sort, const char *kernel_text) {
    define_type(launch, "ELEMENT", dtype_bits_type(sort->type));
    define_type(launch, "KEY", key_type(sort));
    define_number(launch, "IS_FLOAT", dtype_is_float(sort->type));
    define_number(launch, "IS_SIGNED", dtype_is_signed(sort->type));
    define_number(launch, "DESCENDING", sort->descending);
    launch_template(launch, sort_keys_text);
    launch_template(launch, kernel_text);
}

static void define_results(Launch *launch, const Sort *sort, bool gives_elements,
                           bk_dtype position_type) {
    define_number(launch, "GIVES_ELEMENTS", gives_elements);
    define_number(launch, "GIVES_POSITIONS", sort->gives_positions);
    define_type(launch, "POSITION", position_type);
}

/* A result that is not wanted has the other for a stand-in. */
static Side final_side(const Sort *sort) {
    return (Side){sort->gives_elements ? sort->elements : sort->positions,
                  sort->gives_positions ? sort->positions : sort->elements};
}

static int short_group_size(const Target *target, const Sort *sort) {
    return fitting_group_size(target, GPU_SHORT_ITEMS * dtype_size(key_type(sort)), 0);
}

static int64_t cpu_lanes(const Target *target, const Sort *sort) {
    return target->vector_bytes / (int64_t)dtype_size(key_type(sort));
}

static int64_t longest_short_row(const Schedule *schedule, const Sort *sort) {
    const Target *target = schedule->target;
    if (is_gpu_shaped(schedule))
        return (int64_t)short_group_size(target, sort) * GPU_SHORT_ITEMS;
    /* A sorting network holds out against the radix sort for longer, the more lanes it fills. */
    return sort->rows < cpu_lanes(target, sort) ? CPU_SHORT_ROW
                                                : (int64_t)CPU_ROW_PER_BYTE * target->vector_bytes;
}

static void use_short_kernel(Launch *launch, const Sort *sort, const char *kernel_text) {
    use_keys(launch, sort, kernel_text);
    define_results(launch, sort, sort->gives_elements, sort->position_type);
    Side to = final_side(sort);
    PASS_PLACES(launch, sort->source, to.elements, to.positions);
    PASS_NUMBERS(launch, sort->rows, sort->length);
}

static void add_short_gpu_sort(Schedule *schedule, const Sort *sort) {
    int64_t longest = longest_short_row(schedule, sort);
    Launch *launch =
        launch_groups(schedule, "sort_short", divide_up(sort->rows, longest / sort->length),
                      short_group_size(schedule->target, sort), sort->rows * sort->length);
    define_number(launch, "LONGEST", longest);
    use_short_kernel(launch, sort, sort_short_gpu_text);
}

static void add_short_cpu_sort(Schedule *schedule, const Sort *sort) {
    int64_t lanes = cpu_lanes(schedule->target, sort);
    Launch *launch = launch_items(schedule, "sort_short", divide_up(sort->rows, lanes),
                                  NETWORK_WORK * sort->rows * sort->length);
    define_number(launch, "VECTOR_WIDTH", schedule->target->vector_bytes);
    use_short_kernel(launch, sort, sort_short_cpu_text);
    PASS_PLACES(launch,
                scratch_place(schedule, key_type(sort), launch->groups * sort->length * 2 * lanes));
}

static Radix plan_radix(Schedule *schedule, const Sort *sort) {
    const Target *target = schedule->target;
    Radix radix = {.digit_bits = NARROW_DIGIT, .index_type = counting_type(sort->length)};
    radix.staged_type = radix.index_type == BK_U64 ? BK_U64 : key_type(sort);
    if (is_gpu_shaped(schedule)) {
        size_t bytes_per_thread =
            GPU_RADIX_ITEMS * dtype_size(radix.staged_type) + GPU_RADIX_WORDS * sizeof(uint32_t);
        radix.group_size = fitting_group_size(target, bytes_per_thread,
                                              dtype_size(radix.index_type) << NARROW_DIGIT);
        radix.tile = (int64_t)radix.group_size * GPU_RADIX_ITEMS;
    } else {
        int64_t wanted = divide_up(2 * (int64_t)target->compute_units, sort->rows);
        radix.tile = max_i64(divide_up(sort->length, wanted), CPU_LEAST_TILE);
        if (sort->length >= CPU_LEAST_TILE &&
            divide_up(sort->key_bits, WIDE_DIGIT) < divide_up(sort->key_bits, NARROW_DIGIT))
            radix.digit_bits = WIDE_DIGIT;
    }
    radix.tiles = divide_up(sort->length, radix.tile);
    radix.offsets =
        scratch_place(schedule, radix.index_type, (sort->rows * radix.tiles) << radix.digit_bits);
    return radix;
}

/* A launch over all tiles, with the arguments that both kernels of a pass start with. */
static Launch *launch_tiles(Schedule *schedule, const Sort *sort, const Radix *radix,
                            const char *name, int pass, Place source) {
    int64_t tiles = sort->rows * radix->tiles;
    int64_t work = 2 * sort->rows * sort->length;
    Launch *launch = is_gpu_shaped(schedule)
                         ? launch_groups(schedule, name, tiles, radix->group_size, work)
                         : launch_items(schedule, name, tiles, work);
    define_number(launch, "DIGITS", 1 << radix->digit_bits);
    define_number(launch, "ITEMS", GPU_RADIX_ITEMS);
    define_type(launch, "INDEX", radix->index_type);
    PASS_NUMBERS(launch, sort->rows, sort->length, radix->tile, radix->tiles,
                 (int64_t)pass * radix->digit_bits);
    PASS_PLACES(launch, source, radix->offsets);
    return launch;
}

static void add_offsets(Schedule *schedule, const Sort *sort, const Radix *radix, int pass,
                        Place source) {
    use_keys(launch_tiles(schedule, sort, radix, "sort_count", pass, source), sort,
             sort_count_text);
    add_scan(schedule, &(Scan){.fold = FOLD_SUM,
                               .exclusive = true,
                               .source_type = radix->index_type,
                               .type = radix->index_type,
                               .outer = sort->rows,
                               .length = radix->tiles << radix->digit_bits,
                               .inner = 1,
                               .source = radix->offsets,
                               .result = radix->offsets});
}

/* If only positions are wanted, the first pass moves keys, which later ones need not make again. */
static Sort sort_of_keys(const Sort *sort) {
    Sort keys = *sort;
    keys.type = dtype_bits_type(sort->type);
    keys.descending = false;
    return keys;
}

static void add_radix_sort(Schedule *schedule, const Sort *sort) {
    Radix radix = plan_radix(schedule, sort);
    int passes = (int)divide_up(sort->key_bits, radix.digit_bits);
    int64_t count = sort->rows * sort->length;

    /* Passes alternate between two sides, so as to end on the first. */
    Side sides[2] = {final_side(sort), final_side(sort)};
    if (passes > 1)
        sides[1].elements = scratch_place(schedule, sort->type, count);
    if (passes > 1 && sort->gives_positions)
        sides[1].positions = scratch_place(schedule, radix.index_type, count);
    if (passes > 2 && !sort->gives_elements)
        sides[0].elements = scratch_place(schedule, sort->type, count);

    Sort later = sort->gives_elements ? *sort : sort_of_keys(sort);
    Side from = {sort->source, sort->carries ? sort->cargo : sort->source};
    for (int pass = 0; pass < passes; pass++) {
        bool is_last = pass == passes - 1;
        Side to = sides[(passes - 1 - pass) % 2];
        add_offsets(schedule, sort, &radix, pass, from.elements);

        Launch *launch = launch_tiles(schedule, sort, &radix, "sort_move", pass, from.elements);
        define_results(launch, sort, sort->gives_elements || !is_last,
                       is_last && sort->gives_positions ? sort->position_type : radix.index_type);
        define_number(launch, "HAS_POSITIONS",
                      sort->gives_positions && (pass > 0 || sort->carries));
        define_number(launch, "MOVES_KEYS", !sort->gives_elements);
        define_type(launch, "STAGED", radix.staged_type);
        use_keys(launch, sort, is_gpu_shaped(schedule) ? sort_move_gpu_text : sort_move_cpu_text);
        PASS_PLACES(launch, from.positions, to.elements, to.positions);
        from = to;
        sort = &later;
    }
}

bool sort_can_carry(const Schedule *schedule, const Sort *sort, bk_dtype cargo_type) {
    return sort->length > longest_short_row(schedule, sort) &&
           dtype_bits_type(cargo_type) == counting_type(sort->length);
}

void add_sort(Schedule *schedule, const Sort *sort) {
    if (sort->length > longest_short_row(schedule, sort))
        add_radix_sort(schedule, sort);
    else if (is_gpu_shaped(schedule))
        add_short_gpu_sort(schedule, sort);
    else
        add_short_cpu_sort(schedule, sort);
}

void sort_schedule(Schedule *schedule, const Node *node) {
    bk_dtype type = node->inputs[0]->dtype;
    int64_t length = node->shape.dims[node->shape.rank - 1];
    add_sort(schedule, &(Sort){.type = type,
                               .key_bits = 8 * (int)dtype_size(type),
                               .descending = node->attributes.sort.descending,
                               .rows = node->count / length,
                               .length = length,
                               .source = input_place(0),
                               .gives_elements = !node->attributes.sort.gives_indices,
                               .gives_positions = node->attributes.sort.gives_indices,
                               .elements = output_place(),
                               .positions = output_place(),
                               .position_type = BK_I64});
}
