#include "solve/checks.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Assembly in f32, or a file with few digits, rounds a(i, j) and a(j, i) apart. They may differ by
 * this share of sqrt(a(i, i) a(j, j)), which bounds both in a positive definite matrix. The
 * residual is that of the matrix as given, so a gap cannot make a solve claim too much. */
static const double asymmetry = 1024 * FLT_EPSILON;

#define REFUSE(cx, ...) (bk_fail(cx, __VA_ARGS__), false)
#define POSITION "row %" PRId64 ", column %" PRId64

double epsilon_of(bk_dtype dtype) {
    return dtype == BK_F32 ? FLT_EPSILON : DBL_EPSILON;
}

bool check_square(bk_array matrix) {
    bk_context cx = bk_context_of(matrix);
    bk_shape shape = bk_shape_of(matrix);
    if (shape.rank != 2)
        return REFUSE(cx, BK_ERROR_SHAPE, "the matrix is not square: it should have 2 axes, not %d",
                      shape.rank);
    return shape.dims[0] == shape.dims[1] ||
           REFUSE(cx, BK_ERROR_SHAPE, "the matrix is not square: it is %" PRId64 " x %" PRId64,
                  shape.dims[0], shape.dims[1]);
}

bool check_vector(bk_array x, const char *name, int64_t length) {
    bk_context cx = bk_context_of(x);
    bk_shape shape = bk_shape_of(x);
    if (shape.rank != 1 && shape.rank != 2)
        return REFUSE(cx, BK_ERROR_SHAPE, "%s should be a vector, but it has %d axes", name,
                      shape.rank);
    if (shape.rank == 2 && shape.dims[0] != 1 && shape.dims[1] != 1)
        return REFUSE(cx, BK_ERROR_SHAPE, "%s should be a vector, but it is %" PRId64 " x %" PRId64,
                      name, shape.dims[0], shape.dims[1]);
    return length < 0 || bk_size(x) == length ||
           REFUSE(cx, BK_ERROR_SHAPE,
                  "%s has %" PRId64 " elements, but the matrix has %" PRId64 " rows", name,
                  bk_size(x), length);
}

/* Messages count rows and columns from 1, as Matrix Market does. */
static bool refuse_element(bk_context cx, const char *name, const char *what, int64_t row,
                           int64_t column) {
    if (column < 0)
        return REFUSE(cx, BK_ERROR_ARGUMENT, "%s holds %s in row %" PRId64 " (counting from 1)",
                      name, what, row + 1);
    return REFUSE(cx, BK_ERROR_ARGUMENT, "%s holds %s at " POSITION " (counting from 1)", name,
                  what, row + 1, column + 1);
}

static bool refuse_value(bk_context cx, const char *name, double value, int64_t row,
                         int64_t column) {
    return refuse_element(cx, name, isnan(value) ? "a NaN" : "an infinity", row, column);
}

static bool refuse_asymmetry(bk_context cx, int64_t row, int64_t column, double value,
                             double mirror) {
    return REFUSE(cx, BK_ERROR_ARGUMENT,
                  "the matrix is not symmetric: " POSITION " holds %.15g, but " POSITION
                  " holds %.15g (counting from 1)",
                  row + 1, column + 1, value, column + 1, row + 1, mirror);
}

static bool refuse_diagonal(bk_context cx, int64_t row, double value) {
    return REFUSE(cx, BK_ERROR_NUMERICAL,
                  "the matrix is not positive definite: its diagonal holds %.15g in row %" PRId64
                  " (counting from 1)",
                  value, row + 1);
}

/* A dense matrix is checked where it lies, by array operations. */

/* The row-major position of the first true element, or -1. */
static int64_t first_true(bk_array mask) {
    return bk_true(bk_any(mask)) ? bk_integer(bk_argmax(mask)) : -1;
}

static double element_at(bk_array x, int64_t position) {
    return bk_value(bk_slice(bk_flatten(x), BK_AT(position)));
}

bool check_finite(bk_array x, const char *name) {
    bk_context cx = bk_context_of(x);
    int64_t at = first_true(bk_not(bk_isfinite(x)));
    if (at < 0)
        return bk_check(cx) == BK_OK;
    if (bk_rank(x) == 1)
        return refuse_value(cx, name, element_at(x, at), at, -1);
    return refuse_value(cx, name, element_at(x, at), at / bk_extent(x, 1), at % bk_extent(x, 1));
}

bool check_diagonal(bk_array diagonal) {
    bk_context cx = bk_context_of(diagonal);
    int64_t at = first_true(bk_not(bk_gt(diagonal, 0)));
    return at < 0 ? bk_check(cx) == BK_OK : refuse_diagonal(cx, at, element_at(diagonal, at));
}

static bool check_dense_symmetry(bk_array matrix) {
    bk_context cx = bk_context_of(matrix);
    bk_array root = bk_sqrt(bk_abs(bk_diagonal(matrix)));
    bk_array slack = bk_mul(root, asymmetry);
    bk_array gap = bk_abs(bk_sub(matrix, bk_transpose(matrix)));
    int64_t at = first_true(bk_gt(gap, bk_mul(bk_expand_dims(slack, 1), root)));
    if (at < 0)
        return bk_check(cx) == BK_OK;
    int64_t n = bk_extent(matrix, 0), row = at / n, column = at % n;
    return refuse_asymmetry(cx, row, column, element_at(matrix, at),
                            element_at(matrix, column * n + row));
}

/* A sparse one is checked on the host, in compressed rows. */

typedef struct {
    bk_context cx;
    bk_dtype dtype;
    int64_t rows;
    int64_t *starts;
    int32_t *column_of;
    void *values;
} Rows;

static double stored(const Rows *matrix, int64_t entry) {
    return matrix->dtype == BK_F32 ? ((const float *)matrix->values)[entry]
                                   : ((const double *)matrix->values)[entry];
}

static double look_up(const Rows *matrix, int64_t row, int64_t column) {
    for (int64_t low = matrix->starts[row], high = matrix->starts[row + 1]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (matrix->column_of[middle] == column)
            return stored(matrix, middle);
        if (matrix->column_of[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

static bool check_row_finite(const Rows *matrix, int64_t row) {
    for (int64_t i = matrix->starts[row]; i < matrix->starts[row + 1]; i++)
        if (!isfinite(stored(matrix, i)))
            return refuse_value(matrix->cx, "the matrix", stored(matrix, i), row,
                                matrix->column_of[i]);
    return true;
}

static double root_of_diagonal(const Rows *matrix, int64_t row) {
    return sqrt(fabs(look_up(matrix, row, row)));
}

static bool check_row_symmetry(const Rows *matrix, int64_t row) {
    for (int64_t i = matrix->starts[row]; i < matrix->starts[row + 1]; i++) {
        int64_t column = matrix->column_of[i];
        double value = stored(matrix, i), mirror = look_up(matrix, column, row);
        if (value != mirror && fabs(value - mirror) > asymmetry * root_of_diagonal(matrix, row) *
                                                          root_of_diagonal(matrix, column))
            return refuse_asymmetry(matrix->cx, row, column, value, mirror);
    }
    return true;
}

static bool check_row_diagonal(const Rows *matrix, int64_t row) {
    double value = look_up(matrix, row, row);
    return value > 0 || refuse_diagonal(matrix->cx, row, value);
}

static bool every_row(const Rows *matrix, bool (*check)(const Rows *matrix, int64_t row)) {
    for (int64_t row = 0; row < matrix->rows; row++)
        if (!check(matrix, row))
            return false;
    return true;
}

static bool check_sparse(bk_array matrix) {
    Rows rows = {
        .cx = bk_context_of(matrix), .dtype = bk_dtype_of(matrix), .rows = bk_extent(matrix, 0)};
    size_t room = (size_t)bk_sparse_entries(matrix) + 1;
    rows.starts = calloc((size_t)rows.rows + 1, sizeof *rows.starts);
    rows.column_of = calloc(room, sizeof *rows.column_of);
    rows.values = calloc(room, bk_dtype_size(rows.dtype));
    bool sound = ((rows.starts && rows.column_of && rows.values) ||
                  REFUSE(rows.cx, BK_ERROR_MEMORY, "out of host memory")) &&
                 bk_read_csr(matrix, rows.starts, rows.column_of, rows.values) == BK_OK &&
                 every_row(&rows, check_row_finite) && every_row(&rows, check_row_symmetry) &&
                 every_row(&rows, check_row_diagonal);
    free(rows.starts);
    free(rows.column_of);
    free(rows.values);
    return sound;
}

/* No rank has both an entry of a sharded matrix and its mirror, so that is checked by
 * its action. */

static bool check_rows_finite(bk_array matrix, bk_array zeros) {
    bk_context cx = bk_context_of(matrix);
    int64_t row = first_true(bk_isnan(bk_matmul(matrix, zeros)));
    return row < 0 ? bk_check(cx) == BK_OK
                   : refuse_element(cx, "the matrix", "a NaN or an infinity", row, -1);
}

/* Scaled to a unit diagonal, each pair of entries adds a random multiple of its gap to u'Av
 * - v'Au. */
static bool check_symmetric_action(bk_array matrix, bk_array diagonal) {
    bk_context cx = bk_context_of(matrix);
    bk_dtype dtype = bk_dtype_of(matrix);
    bk_array root = bk_sqrt(diagonal);
    bk_array u = bk_div(bk_uniform(cx, bk_seed(1), dtype, bk_shape_of(root)), root);
    bk_array v = bk_div(bk_uniform(cx, bk_seed(2), dtype, bk_shape_of(root)), root);
    bk_array gaps = bk_sub(bk_mul(u, bk_matmul(matrix, v)), bk_mul(v, bk_matmul(matrix, u)));
    double gap = fabs(bk_value(bk_sum(gaps)));
    double entries = (double)(bk_is_sparse(matrix) ? bk_sparse_entries(matrix) : bk_size(matrix));
    if (gap > asymmetry * sqrt(entries))
        return REFUSE(
            cx, BK_ERROR_ARGUMENT,
            "the matrix is not symmetric: u'Av and v'Au differ by %.3g for random u and v", gap);
    return bk_check(cx) == BK_OK;
}

static bool check_sharded(bk_array matrix) {
    bk_array diagonal = bk_diagonal(matrix);
    return check_rows_finite(matrix, bk_zeros_like(diagonal)) && check_diagonal(diagonal) &&
           check_symmetric_action(matrix, diagonal);
}

static bool check_dense(bk_array matrix) {
    return check_finite(matrix, "the matrix") && check_dense_symmetry(matrix) &&
           check_diagonal(bk_diagonal(matrix));
}

bool check_entries(bk_array matrix) {
    bk_scope scope = bk_enter(bk_context_of(matrix));
    bool sound = bk_is_sharded(matrix)  ? check_sharded(matrix)
                 : bk_is_sparse(matrix) ? check_sparse(matrix)
                                        : check_dense(matrix);
    bk_discard(scope);
    return sound;
}
