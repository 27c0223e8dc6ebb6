/*
 * The families for GPUs, which share matmul_gpu.inc. In the tiled one each thread multiplies for
 * itself; in the tensor one a warp does, on NVIDIA's f64 tensor cores.
 */
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/matmul/family.h"

enum { TILE_ROWS, TILE_COLUMNS, TILE_DEPTH, THREAD_ROWS, THREAD_COLUMNS, STAGES, IS_ASYNC, COUNT };

static const FamilyParameter tiled_parameters[COUNT] = {
    [TILE_ROWS] = PARAMETER("TILE_ROWS", 16, 32, 64, 128, 256),
    [TILE_COLUMNS] = PARAMETER("TILE_COLUMNS", 16, 32, 64, 128, 256),
    [TILE_DEPTH] = PARAMETER("TILE_DEPTH", 8, 16, 32),
    [THREAD_ROWS] = PARAMETER("THREAD_ROWS", 2, 4, 8, 16),
    [THREAD_COLUMNS] = PARAMETER("THREAD_COLUMNS", 2, 4, 8, 16),
    [STAGES] = PARAMETER("STAGES", 2, 3, 4),
    [IS_ASYNC] = PARAMETER("IS_ASYNC", 0, 1),
};

static const FamilyParameter tensor_parameters[COUNT] = {
    [TILE_ROWS] = PARAMETER("TILE_ROWS", 16, 32, 64, 128),
    [TILE_COLUMNS] = PARAMETER("TILE_COLUMNS", 16, 32, 64, 128),
    [TILE_DEPTH] = PARAMETER("TILE_DEPTH", 8, 16, 32),
    [THREAD_ROWS] = PARAMETER("THREAD_ROWS", 2, 4, 8),
    [THREAD_COLUMNS] = PARAMETER("THREAD_COLUMNS", 4, 8, 16),
    [STAGES] = PARAMETER("STAGES", 2, 3, 4),
    [IS_ASYNC] = PARAMETER("IS_ASYNC", 0, 1),
};

enum {
    WARP = 32,
    LARGEST_GROUP = 256,
    STATIC_LOCAL_BYTES = 48 << 10,
    UNIT_REGISTERS = 1 << 16,
    LEAST_REGISTERS = 128,
    MOST_TOTALS_BYTES = 512, /* half of a thread's registers */
    MOST_COPIES = 32,        /* of one operand's elements, by a thread in a step */
    AMPERE = 80,             /* the first with asynchronous copies and f64 tensor cores */
    HOPPER = 90,
    BLACKWELL = 100
};

/* The elements that move in one access. */
static int pack_of(bk_dtype dtype) {
    return dtype_size(dtype) == 8 ? 2 : 4;
}

static int group_size(const int16_t *values) {
    return values[TILE_ROWS] / values[THREAD_ROWS] * values[TILE_COLUMNS] / values[THREAD_COLUMNS];
}

static bool fits(const int16_t *values, const Target *target, bk_dtype dtype, int padding) {
    int size = (int)dtype_size(dtype), threads = group_size(values);
    int lines = values[TILE_ROWS] + values[TILE_COLUMNS] + 2 * padding;
    int longer = (int)max_i64(values[TILE_ROWS], values[TILE_COLUMNS]);
    bool can_copy =
        values[IS_ASYNC] ? target->compute_capability >= AMPERE && size >= 4 : values[STAGES] == 2;
    return target->shape == SHAPE_GPU && can_copy && threads >= WARP &&
           threads <= min_i64(target->max_group_size, LARGEST_GROUP) &&
           longer * values[TILE_DEPTH] <= MOST_COPIES * threads &&
           values[THREAD_ROWS] * values[THREAD_COLUMNS] * max_i64(size, 4) <= MOST_TOTALS_BYTES &&
           values[STAGES] * values[TILE_DEPTH] * lines * size <=
               min_i64(target->local_bytes, STATIC_LOCAL_BYTES);
}

static bool tiled_is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    return values[TILE_ROWS] >= 2 * values[THREAD_ROWS] &&
           fits(values, target, dtype, pack_of(dtype));
}

/* A warp is 8 threads down and 4 across. */
static bool tensor_is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    return dtype == BK_F64 && target->compute_capability >= AMPERE &&
           values[TILE_ROWS] >= 8 * values[THREAD_ROWS] &&
           values[TILE_COLUMNS] >= 4 * values[THREAD_COLUMNS] && fits(values, target, dtype, 0);
}

/* A variant that does well on some shapes, with its TFLOP/s on a large product on an H200. The
 * speed of each list's last is an estimate. */
typedef struct {
    int16_t values[COUNT];
    double speed;
} Choice;

static const Choice tiled_choices[] = {
    {{64, 128, 16, 8, 8, 3, 1}, 49.8}, {{128, 128, 16, 8, 8, 2, 0}, 47.5},
    {{64, 64, 16, 8, 4, 2, 0}, 42.2},  {{32, 32, 16, 4, 4, 2, 0}, 33.5},
    {{16, 16, 16, 2, 4, 2, 0}, 15.5},
};

static const Choice tensor_choices[] = {
    {{128, 128, 8, 8, 8, 3, 1}, 57.6}, {{128, 64, 8, 8, 8, 4, 1}, 55.0},
    {{64, 64, 16, 4, 8, 3, 1}, 52.7},  {{32, 32, 16, 2, 4, 4, 1}, 40.6},
    {{16, 16, 16, 2, 4, 4, 1}, 20},
};

/* The busiest unit sets the time, and it needs some threads to spare to reach its speed. */
static double estimate_time(const Choice *choice, const Target *target, const ProductShape *shape) {
    const int16_t *values = choice->values;
    int64_t items = shape->batches * divide_up(shape->rows, values[TILE_ROWS]) *
                    divide_up(shape->columns, values[TILE_COLUMNS]) *
                    max_i64(shape->depth / FOLD_BLOCK, 1);
    double groups = (double)divide_up(items, target->compute_units);
    double idle_groups = 2.0 * WARP / group_size(values);
    return (groups + idle_groups) * values[TILE_ROWS] * values[TILE_COLUMNS] / choice->speed;
}

static bool pick(const Family *family, const Choice *choices, int count, const Target *target,
                 const ProductShape *shape, int16_t *values) {
    const Choice *best = NULL;
    for (const Choice *choice = choices; choice < choices + count; choice++)
        if (family->is_valid(choice->values, target, shape->dtype) &&
            (!best || estimate_time(choice, target, shape) < estimate_time(best, target, shape)))
            best = choice;
    if (best)
        memcpy(values, best->values, sizeof best->values);
    return best != NULL;
}

static bool tiled_suggest(const Target *target, const ProductShape *shape, int16_t *values) {
    return pick(&tiled_family.family, tiled_choices, COUNT_OF(tiled_choices), target, shape,
                values);
}

/* Cards for graphics have the instructions, but run them no faster than an fma. */
static bool tensor_suggest(const Target *target, const ProductShape *shape, int16_t *values) {
    int capability = target->compute_capability;
    return (capability == AMPERE || capability == HOPPER || capability == BLACKWELL) &&
           pick(&tensor_family.family, tensor_choices, COUNT_OF(tensor_choices), target, shape,
                values);
}

/* A thread gets twice the registers that its totals take. */
static int resident_groups(const Tiling *tiling) {
    const int16_t *values = tiling->variant.values;
    int words = dtype_size(tiling->product.shape.dtype) == 8 ? 2 : 1;
    int registers = 2 * words * values[THREAD_ROWS] * values[THREAD_COLUMNS];
    return (int)(UNIT_REGISTERS / (max_i64(registers, LEAST_REGISTERS) * tiling->group_size));
}

static void choose_tiles(Tiling *tiling) {
    const int16_t *values = tiling->variant.values;
    tiling->tile_rows = values[TILE_ROWS];
    tiling->tile_columns = values[TILE_COLUMNS];
    tiling->group_size = group_size(values);
    tiling->most_groups = INT64_MAX;
    tiling->enough_tiles = 2 * (int64_t)tiling->target->compute_units * resident_groups(tiling);
    tiling->finish_width =
        (int)min_i64(pack_of(tiling->product.shape.dtype), values[THREAD_COLUMNS]);
}

/* An asynchronous copy cannot turn a pack on its side, as the tiled family's panels would need. */
static int copy_width(const Tiling *tiling, const Operand *operand) {
    int pack = pack_of(tiling->product.shape.dtype);
    bool turns = tiling->variant.family == FAMILY_TILED && operand_runs_deep(operand);
    bool is_allowed = !(turns && tiling->variant.values[IS_ASYNC]);
    return is_allowed && operand_has_packs(&tiling->product, operand, pack) ? pack : 1;
}

static void print(Printer *printer, const Tiling *tiling) {
    Launch *launch = printer->launch;
    bk_dtype dtype = tiling->product.shape.dtype;
    launch_define(launch, "RESIDENT_GROUPS", "%d", resident_groups(tiling));
    launch_define(launch, "PACK", "%d", pack_of(dtype));
    launch_define(launch, "LEFT_WIDTH", "%d", copy_width(tiling, &tiling->product.left));
    launch_define(launch, "RIGHT_WIDTH", "%d", copy_width(tiling, &tiling->product.right));
    if (tiling->runs > 1 && !tiling->is_split) {
        int64_t totals = tiling->tiles * tiling->tile_rows * tiling->tile_columns;
        printer_words(
            printer, "sums", ARGUMENT_SCRATCH,
            schedule_scratch(&printer->step->schedule, (size_t)totals * dtype_size(dtype)));
    }
    bool is_tensor = tiling->variant.family == FAMILY_TENSOR;
    if (is_tensor)
        launch_define(launch, "HAS_LARGE_MMA", "%d", tiling->target->compute_capability >= HOPPER);
    launch_template(launch, is_tensor ? matmul_tensor_text : matmul_tiled_text);
    launch_template(launch, matmul_panels_text);
    launch_template(launch, matmul_gpu_text);
}

const ProductFamily tiled_family = {
    {"tiled", WORK_BIT(WORK_PRODUCT), tiled_parameters, COUNT, tiled_is_valid, NULL},
    tiled_suggest,
    choose_tiles,
    print};
const ProductFamily tensor_family = {
    {"tensor", WORK_BIT(WORK_PRODUCT), tensor_parameters, COUNT, tensor_is_valid, NULL},
    tensor_suggest,
    choose_tiles,
    print};
