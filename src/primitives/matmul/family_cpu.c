/* The packed family, for CPUs. matmul_packed.inc explains it. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "primitives/matmul/family.h"

enum {
    VECTOR_BYTES,
    REGISTER_ROWS,
    REGISTER_VECTORS,
    BLOCK_ROWS,
    BLOCK_COLUMNS,
    BLOCK_DEPTH,
    PACKS_LEFT
};

static const FamilyParameter parameters[] = {
    [VECTOR_BYTES] = PARAMETER("VECTOR_BYTES", 16, 32, 64),
    [REGISTER_ROWS] = PARAMETER("REGISTER_ROWS", 1, 4, 6, 8, 12),
    [REGISTER_VECTORS] = PARAMETER("REGISTER_VECTORS", 1, 2, 3, 4),
    [BLOCK_ROWS] = PARAMETER("BLOCK_ROWS", 96, 288, 576, 1152),
    [BLOCK_COLUMNS] = PARAMETER("BLOCK_COLUMNS", 128, 256, 512, 1024),
    [BLOCK_DEPTH] = PARAMETER("BLOCK_DEPTH", 128, 256, 512, 2048),
    [PACKS_LEFT] = PARAMETER("PACKS_LEFT", 0, 1),
};

enum {
    MOST_LANES = 16, /* OpenCL's limit */
    MOST_SLIVER_BYTES = 32 << 10,
    GROUPS_PER_UNIT = 2,
    LEAST_TILE_WORK = 1 << 20,
    LINE_BYTES = 64
};

static int lanes_of(int vector_bytes, bk_dtype dtype) {
    return (int)min_i64(vector_bytes / (int)dtype_size(dtype), MOST_LANES);
}

/* Only x86 without AVX-512 has as few as 16. A CPU-shaped kernel runs on the host's processor. */
static int register_count(const Target *target) {
#if defined(__x86_64__)
    return target->vector_bytes == 64 ? 32 : 16;
#else
    (void)target;
    return 32;
#endif
}

static bool fits_registers(const Target *target, int rows, int vectors) {
    return (rows + 1) * vectors + 1 <= register_count(target);
}

static bool is_valid(const int16_t *values, const Target *target, bk_dtype dtype) {
    int sliver_bytes =
        values[PACKS_LEFT] * values[REGISTER_ROWS] * values[BLOCK_DEPTH] * (int)dtype_size(dtype);
    return target->shape == SHAPE_CPU && values[VECTOR_BYTES] <= target->vector_bytes &&
           fits_registers(target, values[REGISTER_ROWS], values[REGISTER_VECTORS]) &&
           sliver_bytes <= MOST_SLIVER_BYTES;
}

/* The share of a tile's work that lies inside the result, over the time that loads add to it. */
static double merit(const ProductShape *shape, int rows, int vectors, int lanes) {
    double padded = (double)round_up(shape->rows, rows) *
                    (double)round_up(shape->columns, (int64_t)vectors * lanes);
    return 1 / (padded * (1 + (double)(rows + vectors) / (rows * vectors)));
}

static void suggest_registers(const Target *target, const ProductShape *shape, int16_t *values) {
    static const int16_t tiles[][2] = {{6, 4}, {8, 2}, {6, 2}, {4, 2}, {8, 1}, {1, 4}};
    int lanes = lanes_of(values[VECTOR_BYTES], shape->dtype);
    double best = 0;
    for (int i = 0; i < COUNT_OF(tiles); i++) {
        double worth = merit(shape, tiles[i][0], tiles[i][1], lanes);
        if (fits_registers(target, tiles[i][0], tiles[i][1]) && worth > best) {
            best = worth;
            values[REGISTER_ROWS] = tiles[i][0];
            values[REGISTER_VECTORS] = tiles[i][1];
        }
    }
}

static bool suggest(const Target *target, const ProductShape *shape, int16_t *values) {
    /* Processors with AVX-512 have the larger caches, in both bytes and ways. */
    bool has_large_caches = target->vector_bytes == 64;
    bool is_wide = dtype_size(shape->dtype) == 8,
         is_row_major = !(shape->transposed & LEFT_TRANSPOSED);
    values[VECTOR_BYTES] = (int16_t)target->vector_bytes;
    suggest_registers(target, shape, values);
    int64_t panel =
        (int64_t)values[REGISTER_VECTORS] * lanes_of(target->vector_bytes, shape->dtype);
    bool is_narrow = shape->columns <= panel;

    values[BLOCK_ROWS] = 576;
    values[BLOCK_COLUMNS] = is_wide && !has_large_caches ? 128 : 256;
    values[BLOCK_DEPTH] = (int16_t)(!is_narrow ? 256 : is_row_major ? 2048 : 128);
    values[PACKS_LEFT] = (int16_t)(!is_narrow && !(has_large_caches && is_row_major));
    return is_valid(values, target, shape->dtype);
}

/* The blocks are upper limits. Tiles are of one size, and smaller if threads would be left idle. */
static void choose_tiles(Tiling *tiling) {
    const ProductShape *shape = &tiling->product.shape;
    const int16_t *values = tiling->variant.values;
    int panel = values[REGISTER_VECTORS] * lanes_of(values[VECTOR_BYTES], shape->dtype);
    int units = tiling->target->compute_units;
    int64_t down = divide_up(shape->rows, values[BLOCK_ROWS]);
    int64_t across = divide_up(shape->columns, values[BLOCK_COLUMNS]);
    int64_t layers = shape->batches * max_i64(shape->depth / FOLD_BLOCK, 1);
    for (;;) {
        tiling->tile_rows = round_up(divide_up(shape->rows, down), values[REGISTER_ROWS]);
        tiling->tile_columns = round_up(divide_up(shape->columns, across), panel);
        int64_t items = layers * down * across;
        int64_t work = tiling->tile_rows * tiling->tile_columns * min_i64(shape->depth, FOLD_BLOCK);
        if (items % units == 0 || items >= 4 * (int64_t)units ||
            work < 2 * (int64_t)LEAST_TILE_WORK)
            break;
        if (tiling->tile_rows >= tiling->tile_columns || tiling->tile_columns == panel)
            down++;
        else
            across++;
    }
    tiling->group_size = 1;
    tiling->most_groups = (int64_t)units * GROUPS_PER_UNIT;
    tiling->enough_tiles = units;
}

static void print(Printer *printer, const Tiling *tiling) {
    const ProductShape *shape = &tiling->product.shape;
    const int16_t *values = tiling->variant.values;
    Launch *launch = printer->launch;
    int lanes = lanes_of(values[VECTOR_BYTES], shape->dtype);
    launch_define(launch, "LANES", "%d", lanes);
    if (tiling->target->dialect == DIALECT_OPENCL)
        launch_define(launch, "OPENCL_VECTOR", "%s%d",
                      dtype_infos[dtype_wrapping_type(shape->dtype)].opencl, lanes);

    /* Each group has a packed block, the tile's totals and, if it takes several runs,
     * their sums. */
    int64_t size = (int64_t)dtype_size(shape->dtype);
    int64_t depth = min_i64(shape->depth, values[BLOCK_DEPTH]);
    int64_t rows = depth + tiling->tile_rows * (tiling->runs > 1 ? 2 : 1);
    int64_t room = round_up(rows * tiling->tile_columns, LINE_BYTES);
    printer_number(printer, "tile_rows", BK_I32, tiling->tile_rows);
    printer_number(printer, "tile_columns", BK_I32, tiling->tile_columns);
    printer_number(printer, "item_count", BK_I64,
                   tiling->tiles * (tiling->is_split ? tiling->runs : 1));
    printer_number(printer, "group_room", BK_I64, room);
    printer_words(
        printer, "workspace", ARGUMENT_SCRATCH,
        schedule_scratch(&printer->step->schedule, (size_t)(launch->groups * room * size)));
    launch_template(launch, matmul_vectors_text);
    launch_template(launch, matmul_packed_text);
}

const ProductFamily packed_family = {
    {"packed", WORK_BIT(WORK_PRODUCT), parameters, COUNT_OF(parameters), is_valid, NULL},
    suggest,
    choose_tiles,
    print};
