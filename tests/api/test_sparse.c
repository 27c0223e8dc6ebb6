/* Sparse matrices. tests/oracle checks the order in which long rows are summed. */
#include <math.h>
#include <stdlib.h>

#include "support/support.h"

enum { ROWS = 200, COLUMNS = 1500, MOST_ENTRIES = 20000 };

typedef struct {
    int64_t row_starts[ROWS + 1];
    int32_t row_of[MOST_ENTRIES], column_of[MOST_ENTRIES];
    double values[MOST_ENTRIES];
    double dense[ROWS][COLUMNS];
} Sample;

/* Banded slices, ragged and empty ones, and long rows of several sizes. */
static int32_t sample_length(int32_t row) {
    static const int32_t long_rows[] = {129, 1100, 128, 300, 256, 257};
    if (row >= 194)
        return long_rows[row - 194];
    return row < 64 ? 3 : row < 96 ? 0 : row % 7;
}

static Sample *make_sample(void) {
    Sample *sample = must_allocate(1, sizeof *sample);
    int64_t count = 0;
    for (int32_t row = 0; row < ROWS; row++) {
        for (int32_t k = 0; k < sample_length(row); k++, count++) {
            int32_t column = row < 64 ? row + 5 * k : row % 11 + k;
            sample->row_of[count] = row;
            sample->column_of[count] = column;
            sample->dense[row][column] = sample->values[count] = (double)(count % 13 - 6);
        }
        sample->row_starts[row + 1] = count;
    }
    return sample;
}

static bk_array matrix_of(bk_context cx, const Sample *sample) {
    return bk_sparse_from_csr(cx, BK_F64, ROWS, COLUMNS, sample->row_starts, sample->column_of,
                              sample->values);
}

static void assert_holds(bk_array matrix, const Sample *sample) {
    Sample *copy = must_allocate(1, sizeof *copy);
    assert_int_equal(bk_sparse_entries(matrix), sample->row_starts[ROWS]);
    assert_int_equal(bk_read_csr(matrix, copy->row_starts, copy->column_of, copy->values), BK_OK);
    assert_memory_equal(copy->row_starts, sample->row_starts, sizeof copy->row_starts);
    assert_memory_equal(copy->column_of, sample->column_of, sizeof copy->column_of);
    assert_memory_equal(copy->values, sample->values, sizeof copy->values);
    free(copy);
}

static void entries_come_back_out(bk_context cx) {
    Sample *sample = make_sample();
    bk_array matrix = matrix_of(cx, sample);
    assert_true(bk_is_sparse(matrix));
    assert_shape(matrix, BK_SHAPE(ROWS, COLUMNS));
    assert_holds(matrix, sample);
    assert_data(bk_to_dense(matrix), sample->dense, sizeof sample->dense);
    assert_same_array(bk_diagonal(matrix), bk_diagonal(bk_to_dense(matrix)));
    free(sample);
}

static void products_equal_the_dense_ones(bk_context cx) {
    need_f64();
    Sample *sample = make_sample();
    double expected[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            expected[row] += sample->dense[row][column] * column;
    assert_data(bk_matmul(matrix_of(cx, sample), bk_iota(cx, BK_I32, COLUMNS)), expected,
                sizeof expected);
    free(sample);
}

static void triplets_may_come_in_any_order(bk_context cx) {
    Sample *sample = make_sample();
    Sample *mixed = must_allocate(1, sizeof *mixed);
    int64_t count = sample->row_starts[ROWS];
    for (int64_t i = 0; i < 2 * count; i++) { /* Each entry comes twice, as halves. */
        int64_t entry = i * 7919 % count;
        mixed->row_of[i] = sample->row_of[entry];
        mixed->column_of[i] = sample->column_of[entry];
        mixed->values[i] = sample->values[entry] / 2;
    }
    assert_holds(bk_sparse_from_triplets(cx, BK_F64, ROWS, COLUMNS, 2 * count, mixed->row_of,
                                         mixed->column_of, mixed->values),
                 sample);
    free(mixed);
    free(sample);
}

static void duplicates_add_in_the_order_given(bk_context cx) {
    const int64_t starts[] = {0, 4, 7};
    const int32_t columns[] = {1, 1, 0, 1, 0, 0, 0};
    const float values[] = {1e8F, 1, 5, -1e8F, 1e8F, -1e8F, 1};
    bk_array matrix = bk_sparse_from_csr(cx, BK_F32, 2, 2, starts, columns, values);
    assert_int_equal(bk_sparse_entries(matrix), 3);
    assert_elements(bk_to_dense(matrix), float, 5, 0, 1, 0);
    assert_elements(bk_matmul(matrix, bk_full(cx, BK_F64, BK_SHAPE(2), 0.1)), double, 0.5, 0.1);
}

static void padding_never_meets_the_vector(bk_context cx) {
    bk_array matrix = bk_sparse_from_triplets(cx, BK_F32, 3, 3, 3, BK_ITEMS(int32_t, 0, 0, 1),
                                              BK_ITEMS(int32_t, 0, 2, 1), BK_ITEMS(float, 1, 1, 2));
    bk_array vector = bk_from(cx, BK_F32, BK_SHAPE(3), BK_ITEMS(float, NAN, 4, INFINITY));
    assert_elements(bk_matmul(matrix, vector), float, NAN, 8, 0);
}

static void matrices_may_be_empty_or_vast(bk_context cx) {
    bk_array thin = bk_sparse_from_triplets(cx, BK_F32, 2, 0, 0, NULL, NULL, NULL);
    assert_elements(bk_matmul(thin, bk_iota(cx, BK_F32, 0)), float, 0, 0);
    assert_shape(bk_to_dense(thin), BK_SHAPE(2, 0));
    int64_t starts[] = {9, 9, 9};
    assert_int_equal(bk_read_csr(thin, starts, NULL, NULL), BK_OK);
    assert_int_equal(starts[2], 0);
    bk_array flat = bk_sparse_from_csr(cx, BK_F32, 0, 2, starts, NULL, NULL);
    assert_shape(bk_matmul(flat, bk_iota(cx, BK_F32, 2)), BK_SHAPE(0));

    int32_t last = INT32_MAX - 1;
    bk_array wide = bk_sparse_from_triplets(cx, BK_F32, 2, INT32_MAX, 1, BK_ITEMS(int32_t, 1),
                                            &last, BK_ITEMS(float, 3));
    int32_t column = 0;
    float value = 0;
    assert_int_equal(bk_read_csr(wide, starts, &column, &value), BK_OK);
    assert_true(column == last && value == 3);
}

/* Row 0 is as long as asked, and the others have two entries on a band. */
static uint64_t bytes_of_arrow(bk_context cx, int32_t size, int32_t first_length) {
    int64_t *starts = must_allocate((size_t)size + 1, sizeof *starts);
    int32_t *columns = must_allocate(3 * (size_t)size, sizeof *columns);
    double *values = must_allocate(3 * (size_t)size, sizeof *values);
    for (int32_t row = 0; row < size; row++) {
        starts[row + 1] = starts[row];
        for (int32_t k = 0; k < (row == 0 ? first_length : 2); k++)
            columns[starts[row + 1]++] = row == 0 ? k : row - 1 + k;
    }
    bk_array matrix = bk_sparse_from_csr(cx, BK_F64, size, size, starts, columns, values);
    uint64_t bytes = stats_of(cx).live_bytes;
    bk_release(matrix);
    free(values);
    free(columns);
    free(starts);
    return bytes;
}

static void layouts_waste_little(bk_context cx) {
    enum { SIZE = 1 << 16 };
    assert_in_range(bytes_of_arrow(cx, SIZE, 1), 16 * SIZE, 18 * SIZE);
    assert_in_range(bytes_of_arrow(cx, SIZE, SIZE), 24 * SIZE, 36 * SIZE);
    assert_int_equal(stats_of(cx).live_bytes, 0);
}

static void bad_entries_are_refused(bk_context cx) {
    const int32_t indices[] = {0, 2};
    const double values[] = {1, 2};
    bk_sparse_from_triplets(cx, BK_F64, 2, 3, 2, indices, indices, values);
    assert_error(cx, BK_ERROR_INDEX, "entry 1 is in row 2, but the matrix has 2");
    bk_sparse_from_csr(cx, BK_F64, 1, 2, BK_ITEMS(int64_t, 0, 2), indices, values);
    assert_error(cx, BK_ERROR_INDEX, "entry 1 is in column 2");
    bk_sparse_from_csr(cx, BK_F64, 2, 3, BK_ITEMS(int64_t, 0, 2, 1), indices, values);
    assert_error(cx, BK_ERROR_ARGUMENT, "row 1 ends before it starts");
    bk_sparse_from_csr(cx, BK_F64, 1, 3, BK_ITEMS(int64_t, 1, 2), indices, values);
    assert_error(cx, BK_ERROR_ARGUMENT, "row 0 starts at 1");
    bk_sparse_from_triplets(cx, BK_F64, 3, 3, 2, indices, indices, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "the list of values is NULL");
    bk_sparse_from_triplets(cx, BK_I32, 3, 3, 2, indices, indices, values);
    assert_error(cx, BK_ERROR_TYPE, "f32 or f64, not i32");
    bk_sparse_from_triplets(cx, BK_F64, INT64_C(1) << 31, 3, 2, indices, indices, values);
    assert_error(cx, BK_ERROR_SHAPE, "2^31 - 1");
}

static void only_products_take_a_sparse_matrix(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array matrix = bk_sparse_from_triplets(cx, BK_F32, 2, 2, 0, NULL, NULL, NULL);
    bk_keep(scope, matrix);
    assert_int_equal(bk_eval(matrix), BK_OK);
    bk_neg(matrix);
    assert_error(cx, BK_ERROR_TYPE, "neg of sparse f32 (2, 2): a sparse matrix is not allowed");
    bk_matmul(bk_iota(cx, BK_F32, 2), matrix);
    assert_error(cx, BK_ERROR_TYPE, "only the left operand may be sparse");
    bk_sparse_entries(bk_to_dense(matrix));
    assert_error(cx, BK_ERROR_TYPE, "not a sparse matrix");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(entries_come_back_out),
        ON_EACH_KIND(products_equal_the_dense_ones),
        ON_REF(triplets_may_come_in_any_order),
        ON_REF(duplicates_add_in_the_order_given),
        ON_EACH_KIND(padding_never_meets_the_vector),
        ON_REF(matrices_may_be_empty_or_vast),
        ON_REF(layouts_waste_little),
        ON_REF(bad_entries_are_refused),
        ON_REF(only_products_take_a_sparse_matrix),
    };
    return run_device_tests(tests);
}
