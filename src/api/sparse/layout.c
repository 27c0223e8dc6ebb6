/* Lays compressed rows out in slices, as node.h and sparse.h describe, and multiplies by them. */
#include <string.h>

#include "api/ops/build.h"
#include "api/sparse/sparse.h"
#include "base/dtype.h"
#include "base/numbers.h"

/* Row i has the entries of `csr` from begin[i] up to end[i]. One that is too long counts
 * as empty. */
typedef struct {
    const Csr *csr;
    int64_t count;
    const int64_t *begin, *end;
} Rows;

static int64_t row_length(const Rows *rows, int64_t row) {
    int64_t length = row < rows->count ? rows->end[row] - rows->begin[row] : 0;
    return length > SPARSE_RUN ? 0 : length;
}

static int64_t slice_width(const Rows *rows, int64_t first) {
    int64_t width = 0;
    for (int lane = 0; lane < SPARSE_SLICE; lane++)
        width = max_i64(width, row_length(rows, first + lane));
    return width;
}

static bool is_banded(const Rows *rows, int64_t first, int64_t width) {
    for (int lane = 0; lane < SPARSE_SLICE; lane++) {
        if (row_length(rows, first + lane) != width)
            return false;
        for (int64_t k = 0; k < width; k++)
            if (rows->csr->column_of[rows->begin[first + lane] + k] - lane !=
                rows->csr->column_of[rows->begin[first] + k])
                return false;
    }
    return true;
}

/* Where a slice starts: a row of SPARSE_SLICES. */
typedef struct {
    int64_t values, columns;
} SliceStart;

static void measure_slices(const Rows *rows, int64_t count, SliceStart *starts) {
    starts[0] = (SliceStart){0};
    for (int64_t slice = 0; slice < count; slice++) {
        int64_t first = slice * SPARSE_SLICE;
        int64_t width = slice_width(rows, first);
        int64_t columns = is_banded(rows, first, width) ? width : width * SPARSE_SLICE;
        starts[slice + 1].values = starts[slice].values + width;
        starts[slice + 1].columns = starts[slice].columns + columns;
    }
}

static void write_columns(const Rows *rows, int64_t first, const SliceStart *start, int32_t *out) {
    const int32_t *column_of = rows->csr->column_of;
    int64_t width = start[1].values - start[0].values;
    if (start[1].columns - start[0].columns == width) {
        for (int64_t k = 0; k < width; k++)
            out[k] = (int32_t)(column_of[rows->begin[first] + k] - first);
        return;
    }
    for (int lane = 0; lane < SPARSE_SLICE; lane++) {
        int64_t length = row_length(rows, first + lane);
        for (int64_t k = 0; k < width; k++)
            out[k * SPARSE_SLICE + lane] =
                k < length ? column_of[rows->begin[first + lane] + k] : -1;
    }
}

static void write_values(const Rows *rows, int64_t first, const SliceStart *start, void *out) {
    const Csr *csr = rows->csr;
    size_t size = dtype_size(csr->dtype);
    int64_t origin = start[0].values * SPARSE_SLICE;
    memset((char *)out + (size_t)origin * size, 0,
           (size_t)(start[1].values * SPARSE_SLICE - origin) * size);
    for (int lane = 0; lane < SPARSE_SLICE; lane++) {
        int64_t length = row_length(rows, first + lane);
        for (int64_t k = 0; k < length; k++)
            copy_element(out, origin + k * SPARSE_SLICE + lane, csr->values,
                         rows->begin[first + lane] + k, size);
    }
}

static void build_layout(Call *call, const Rows *rows, Node *parts[LAYOUT_PARTS]) {
    int64_t count = divide_up(rows->count, SPARSE_SLICE);
    SliceStart *starts = call_allocate(call, count + 1, sizeof *starts);
    if (!starts)
        return;
    measure_slices(rows, count, starts);

    void *out = NULL;
    parts[SPARSE_SLICES] = build_data(call, BK_I64, &BK_SHAPE(count + 1, 2), &out);
    if (!call_failed(call))
        memcpy(out, starts, node_bytes(parts[SPARSE_SLICES]));

    parts[SPARSE_COLUMNS] = build_data(call, BK_I32, &BK_SHAPE(starts[count].columns), &out);
    for (int64_t slice = 0; slice < count && !call_failed(call); slice++)
        write_columns(rows, slice * SPARSE_SLICE, &starts[slice],
                      (int32_t *)out + starts[slice].columns);

    parts[SPARSE_VALUES] =
        build_data(call, rows->csr->dtype, &BK_SHAPE(starts[count].values * SPARSE_SLICE), &out);
    for (int64_t slice = 0; slice < count && !call_failed(call); slice++)
        write_values(rows, slice * SPARSE_SLICE, &starts[slice], out);
}

/* -1 for a row that is not long. */
static int bucket_of(const Csr *csr, int64_t row) {
    int64_t runs = divide_up(csr->row_starts[row + 1] - csr->row_starts[row], SPARSE_RUN);
    int bucket = -1;
    while (runs > INT64_C(1) << (bucket + 1))
        bucket++;
    return bucket;
}

typedef struct {
    int64_t rows, next_place, next_run;
} Bucket;

/* Returns the number of buckets up to the last that has rows. */
static int fill_buckets(const Csr *csr, Bucket buckets[MAX_BUCKETS + 1]) {
    int count = 0;
    for (int64_t row = 0; row < csr->rows; row++) {
        int bucket = bucket_of(csr, row);
        if (bucket >= 0)
            buckets[bucket].rows++;
        count = bucket < count ? count : bucket + 1;
    }
    for (int i = 0; i < count; i++) {
        buckets[i + 1].next_place = buckets[i].next_place + buckets[i].rows;
        buckets[i + 1].next_run = buckets[i].next_run + buckets[i].rows * bucket_runs(i);
    }
    return count;
}

/* Adds the inputs for long rows, if there are any, and returns how many inputs there are. */
static int build_long_rows(Call *call, const Csr *csr, Node **inputs) {
    Bucket buckets[MAX_BUCKETS + 1] = {0};
    int count = fill_buckets(csr, buckets);
    if (count == 0)
        return LAYOUT_PARTS;

    int64_t run_count = buckets[count].next_run;
    int64_t *begin = call_allocate(call, run_count, sizeof *begin);
    int64_t *end = call_allocate(call, run_count, sizeof *end);
    void *places = NULL;
    inputs[MATRIX_PLACES] = build_data(call, BK_I32, &BK_SHAPE(csr->rows), &places);
    for (int64_t row = 0; row < csr->rows && !call_failed(call); row++) {
        int bucket = bucket_of(csr, row);
        ((int32_t *)places)[row] = bucket < 0 ? -1 : (int32_t)buckets[bucket].next_place++;
        for (int64_t i = 0; bucket >= 0 && i < bucket_runs(bucket); i++) {
            int64_t run = buckets[bucket].next_run++;
            begin[run] = min_i64(csr->row_starts[row] + i * SPARSE_RUN, csr->row_starts[row + 1]);
            end[run] = min_i64(begin[run] + SPARSE_RUN, csr->row_starts[row + 1]);
        }
    }
    build_layout(call, &(Rows){csr, run_count, begin, end}, inputs + MATRIX_RUNS);
    for (int i = 0; i < count; i++)
        inputs[MATRIX_BUCKETS + i] = build_term(call, TERM(buckets[i].rows), BK_I64);
    return MATRIX_BUCKETS + count;
}

Node *build_sparse_matrix(Call *call, const Csr *csr) {
    if (call_failed(call))
        return NULL;
    Node *inputs[MATRIX_BUCKETS + MAX_BUCKETS];
    build_layout(call, &(Rows){csr, csr->rows, csr->row_starts, csr->row_starts + 1}, inputs);
    int count = build_long_rows(call, csr, inputs);
    /* Its shape is exempt from the limit on elements, which it does not hold. */
    Node *matrix = build_node(call, NODE_SPARSE_MATRIX, csr->dtype, &BK_SHAPE(0, 0), count, inputs);
    if (matrix) {
        matrix->shape = BK_SHAPE(csr->rows, csr->columns);
        matrix->count = csr->rows * csr->columns;
        matrix->attributes.sparse_matrix.entries = csr->row_starts[csr->rows] - csr->row_starts[0];
    }
    return matrix;
}

static Node *multiply_layout(Call *call, Node *const *parts, int64_t rows, Node *vector) {
    bk_shape shape = vector->shape;
    shape.dims[0] = rows;
    if (parts[SPARSE_VALUES]->count == 0 || vector->count == 0)
        return build_full(call, vector->dtype, &shape, TERM(0));
    Node *inputs[SPARSE_INPUT_COUNT] = {parts[SPARSE_SLICES], parts[SPARSE_COLUMNS],
                                        build_cast(call, parts[SPARSE_VALUES], vector->dtype),
                                        vector};
    return build_node(call, NODE_SPARSE_ROWS, vector->dtype, &shape, SPARSE_INPUT_COUNT, inputs);
}

static Node *multiply_long_rows(Call *call, Node *matrix, Node *vector) {
    int64_t run_count = 0;
    for (int i = 0; i < bucket_count(matrix); i++)
        run_count += bucket_rows(matrix, i) * bucket_runs(i);
    Node *runs = multiply_layout(call, matrix->inputs + MATRIX_RUNS, run_count, vector);

    Node *sums[MAX_BUCKETS];
    int count = 0;
    int64_t first = 0;
    for (int i = 0; i < bucket_count(matrix); i++) {
        bk_shape shape = BK_SHAPE(bucket_rows(matrix, i), bucket_runs(i));
        if (shape.dims[0] == 0)
            continue;
        int64_t end = first + shape_count(&shape);
        Node *bucket = build_slice_axis(call, runs, 0, BK_RANGE(first, end));
        if (vector->shape.rank == 2)
            shape.dims[shape.rank++] = vector->shape.dims[1];
        sums[count++] = build_fold(call, FOLD_SUM, build_reshape(call, bucket, &shape), 1U << 1);
        first = end;
    }
    return build_concatenate(call, 0, count, sums);
}

Node *build_sparse_product(Call *call, Node *matrix, Node *vector) {
    if (call_failed(call))
        return NULL;
    Node *product =
        multiply_layout(call, matrix->inputs + MATRIX_ROWS, matrix->shape.dims[0], vector);
    if (bucket_count(matrix) < 0)
        return product;
    return build_take(call, multiply_long_rows(call, matrix, vector), matrix->inputs[MATRIX_PLACES],
                      0, BK_BOUNDS_FILL, TERM(product));
}
