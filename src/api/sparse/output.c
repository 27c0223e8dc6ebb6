/* Reads a sparse matrix's entries back out of its layouts. */
#include <string.h>

#include "api/ops/build.h"
#include "api/sparse/sparse.h"
#include "base/dtype.h"
#include "base/numbers.h"

#include "beck/linalg.h"

/* Gets every entry, by row and then by column. The value is values[index]. */
typedef void Visitor(void *state, int64_t row, int32_t column, const void *values, int64_t index);

typedef struct {
    Visitor *visit;
    void *state;
} Walk;

/* Reports row `stored` of a layout as entries of `row`. */
static void walk_run(const Walk *walk, const void *const *parts, int64_t stored, int64_t row) {
    const int64_t *start = (const int64_t *)parts[SPARSE_SLICES] + stored / SPARSE_SLICE * 2;
    const int32_t *columns = (const int32_t *)parts[SPARSE_COLUMNS] + start[1];
    int64_t lane = stored % SPARSE_SLICE;
    int64_t width = start[2] - start[0];
    bool is_banded = start[3] - start[1] == width;
    for (int64_t k = 0; k < width; k++) {
        int64_t column = is_banded ? columns[k] + stored : columns[k * SPARSE_SLICE + lane];
        if (column >= 0)
            walk->visit(walk->state, row, (int32_t)column, parts[SPARSE_VALUES],
                        (start[0] + k) * SPARSE_SLICE + lane);
    }
}

static void walk_long_row(const Walk *walk, const Node *matrix, const void *const *inputs,
                          int64_t row) {
    int64_t place = ((const int32_t *)inputs[MATRIX_PLACES])[row];
    if (place < 0)
        return;
    int64_t first = 0;
    int bucket = 0;
    for (; place >= bucket_rows(matrix, bucket); bucket++) {
        place -= bucket_rows(matrix, bucket);
        first += bucket_rows(matrix, bucket) * bucket_runs(bucket);
    }
    first += place * bucket_runs(bucket);
    for (int64_t run = first; run < first + bucket_runs(bucket); run++)
        walk_run(walk, inputs + MATRIX_RUNS, run, row);
}

static bool check_whole(Call *call, const Node *matrix) {
    if (matrix->spread == SPREAD_SHARDED)
        call_fail(call, BK_ERROR_ARGUMENT, "this is not supported on a sharded sparse matrix");
    return !call_failed(call);
}

static void walk_entries(Call *call, const Node *matrix, Visitor *visit, void *state) {
    const void *inputs[MATRIX_BUCKETS];
    bool has_long_rows = bucket_count(matrix) > 0;
    if (!call_fetch_many(call, has_long_rows ? MATRIX_BUCKETS : LAYOUT_PARTS, matrix->inputs,
                         inputs))
        return;
    Walk walk = {visit, state};
    for (int64_t row = 0; row < matrix->shape.dims[0]; row++) {
        walk_run(&walk, inputs + MATRIX_ROWS, row, row);
        if (has_long_rows)
            walk_long_row(&walk, matrix, inputs, row);
    }
}

typedef struct {
    void *elements;
    size_t size;
    int64_t columns;
} Dense;

static void put_in_matrix(void *state, int64_t row, int32_t column, const void *values,
                          int64_t index) {
    const Dense *dense = state;
    copy_element(dense->elements, row * dense->columns + column, values, index, dense->size);
}

static void put_in_diagonal(void *state, int64_t row, int32_t column, const void *values,
                            int64_t index) {
    const Dense *dense = state;
    if (row == column)
        copy_element(dense->elements, row, values, index, dense->size);
}

static Node *build_dense(Call *call, const Node *matrix, const bk_shape *shape, Visitor *put) {
    if (!check_whole(call, matrix))
        return NULL;
    Dense dense = {.size = dtype_size(matrix->dtype), .columns = matrix->shape.dims[1]};
    Node *node = build_data(call, matrix->dtype, shape, &dense.elements);
    if (node && node->count > 0) {
        memset(dense.elements, 0, node_bytes(node));
        walk_entries(call, matrix, put, &dense);
    }
    return call_failed(call) ? NULL : node;
}

Node *build_sparse_diagonal(Call *call, Node *matrix) {
    if (matrix->spread == SPREAD_SHARDED && matrix->inputs[SHARDED_DIAGONAL]->kind == NODE_SHARD)
        return matrix->inputs[SHARDED_DIAGONAL];
    int64_t length = min_i64(matrix->shape.dims[0], matrix->shape.dims[1]);
    return build_dense(call, matrix, &BK_SHAPE(length), put_in_diagonal);
}

bk_array bk_to_dense_at(const char *site, bk_array matrix) {
    Call call;
    call_begin(&call, site, "to_dense");
    Node *node = call_array_or_sparse(&call, matrix);
    if (node && node->kind == NODE_SPARSE_MATRIX)
        node = build_dense(&call, node, &node->shape, put_in_matrix);
    return call_finish(&call, node);
}

typedef struct {
    int64_t *row_starts;
    int32_t *column_of;
    void *values;
    size_t size;
    int64_t count;
} CsrWriter;

static void put_in_csr(void *state, int64_t row, int32_t column, const void *values,
                       int64_t index) {
    CsrWriter *writer = state;
    writer->column_of[writer->count] = column;
    copy_element(writer->values, writer->count++, values, index, writer->size);
    writer->row_starts[row + 1] = writer->count;
}

void call_read_csr(Call *call, const Node *matrix, int64_t *row_starts, int32_t *column_of,
                   void *values) {
    CsrWriter writer = {.values = values, .size = dtype_size(matrix->dtype)};
    writer.row_starts = row_starts;
    writer.column_of = column_of;
    if (matrix->kind != NODE_SPARSE_MATRIX) {
        call_fail(call, BK_ERROR_TYPE, "the array is not a sparse matrix");
    } else if (matrix->attributes.sparse_matrix.entries > 0) {
        call_check_pointer(call, writer.column_of, "the list of columns");
        call_check_pointer(call, writer.values, "the list of values");
    }
    if (!check_whole(call, matrix) ||
        !call_check_pointer(call, writer.row_starts, "the list of row starts"))
        return;
    int64_t rows = matrix->shape.dims[0];
    memset(writer.row_starts, 0, (size_t)(rows + 1) * sizeof(int64_t));
    walk_entries(call, matrix, put_in_csr, &writer);
    for (int64_t row = 0; row < rows; row++) /* An empty row ends where it starts. */
        writer.row_starts[row + 1] = max_i64(writer.row_starts[row + 1], writer.row_starts[row]);
}

bk_status bk_read_csr_at(const char *site, bk_array matrix, int64_t *row_starts, int32_t *column_of,
                         void *values) {
    Call call;
    call_begin(&call, site, "read_csr");
    const Node *node = call_array_or_sparse(&call, matrix);
    if (node)
        call_read_csr(&call, node, row_starts, column_of, values);
    return call_end(&call);
}
