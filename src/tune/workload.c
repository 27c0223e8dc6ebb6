#include "tune/workload.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "plan/sweeps.h"

enum { BATCHES, ROWS, COLUMNS, DEPTH };
enum { MOST_ELEMENTS = INT32_MAX, DIAGONAL_SPACING = 61 };
enum { STENCIL_TRIPS = 24 }; /* which every depth of a sweep divides */

static bool is_sparse(const Work *work) {
    return work->kind == WORK_SPARSE || work->kind == WORK_SPARSE_SUM;
}

static double largest_array(const Work *work) {
    const int64_t *n = work->extents;
    double all = 1;
    for (int i = 0; i < work_rank(work); i++)
        all *= (double)n[i];
    if (work->kind != WORK_PRODUCT)
        return all;
    return all / (double)min_i64(n[ROWS], min_i64(n[COLUMNS], n[DEPTH]));
}

bool workload_check(const Work *work, bk_error *error) {
    char text[WORK_TEXT_SIZE];
    work_text(work, text);
    if (work->dtype == BK_BOOL || (is_sparse(work) && !dtype_is_float(work->dtype)))
        return FAIL(error, BK_ERROR_TYPE, "%s: there is no such kernel for this type", text);
    if (is_sparse(work) && work->extents[1] > work->extents[0])
        return FAIL(error, BK_ERROR_SHAPE, "%s: a square matrix has no rows that long", text);
    if (work->kind == WORK_STENCIL && largest_array(work) < LEAST_SWEPT_POINTS)
        return FAIL(error, BK_ERROR_SHAPE, "%s: a grid of fewer than %d points is not swept", text,
                    LEAST_SWEPT_POINTS);
    return largest_array(work) <= MOST_ELEMENTS ||
           FAIL(error, BK_ERROR_SHAPE, "%s: an array to tune with has at most 2^31 - 1 elements",
                text);
}

/* The first has many tiles and the second several blocks of terms. */
Work workload_ragged(const Work *work, int which) {
    static const int64_t extents[WORK_END][RAGGED_COUNT][WORK_EXTENTS] = {
        [WORK_PRODUCT] = {{1, 263, 269, 37}, {2, 9, 11, 4133}},
        [WORK_ROWS] = {{131, 301}, {3, 9001}},
        [WORK_COLUMNS] = {{77, 2311}, {4133, 67}},
        [WORK_SPARSE] = {{1237, 19}, {9001, 5}},
        [WORK_SPARSE_SUM] = {{1237, 19}, {9001, 5}},
    };
    /* By rank. Fewer points would not be swept. */
    static const int64_t grids[][RAGGED_COUNT][WORK_EXTENTS] = {
        {{70001}, {131111}}, {{263, 269}, {37, 2311}}, {{37, 43, 47}, {33, 35, 131}}};
    Work ragged = *work;
    if (work->kind == WORK_STENCIL) {
        memcpy(ragged.extents, grids[work_rank(work) - 1][which], sizeof ragged.extents);
        return ragged;
    }
    for (int i = 0; i < WORK_EXTENTS; i++) {
        bool is_vector = work->kind == WORK_PRODUCT && i != BATCHES && work->extents[i] == 1;
        ragged.extents[i] = is_vector ? 1 : extents[work->kind][which][i];
    }
    return ragged;
}

/* Floats are of both signs, so that the order of additions shows in their sums. */
static bk_array random_array(bk_context cx, bk_dtype dtype, bk_shape shape, uint64_t seed) {
    bk_array values = dtype_is_float(dtype)
                          ? bk_sub(bk_uniform(cx, bk_seed(seed), dtype, shape), 0.5)
                          : bk_cast(bk_random_bits(cx, bk_seed(seed), BK_U64, shape), dtype);
    bk_eval(values);
    return values;
}

static bk_array factor(bk_context cx, const Work *work, unsigned side, uint64_t seed) {
    const int64_t *n = work->extents;
    int64_t down = n[side == LEFT_TRANSPOSED ? ROWS : DEPTH];
    int64_t across = n[side == LEFT_TRANSPOSED ? DEPTH : COLUMNS];
    return random_array(cx, work->dtype,
                        work->transposed & side ? BK_SHAPE(n[BATCHES], across, down)
                                                : BK_SHAPE(n[BATCHES], down, across),
                        2 * seed + side);
}

/* A stencil's diagonals, but for gaps in the first rows, so that both layouts of a slice occur. */
static void fill_stencil(const Work *work, int64_t *starts, int32_t *columns, void *values) {
    int64_t rows = work->extents[0], width = work->extents[1], count = 0;
    int64_t spacing = max_i64(1, min_i64(DIAGONAL_SPACING, rows / (8 * width)));
    for (int64_t row = 0; row < rows; starts[++row] = count) {
        for (int64_t k = 0; k < width; k++) {
            int64_t column = row + (k - width / 2) * spacing;
            if (column < 0 || column >= rows || (row < 300 && (row + k) % 7 < row % 4))
                continue;
            double value = 1.0 / (double)(3 + (row + 5 * k) % 23);
            if (work->dtype == BK_F64)
                ((double *)values)[count] = value;
            else
                ((float *)values)[count] = (float)value;
            columns[count++] = (int32_t)column;
        }
    }
}

static bk_array stencil_matrix(bk_context cx, const Work *work) {
    int64_t rows = work->extents[0];
    size_t room = (size_t)(rows * work->extents[1]);
    int64_t *starts = calloc((size_t)rows + 1, sizeof *starts);
    int32_t *columns = malloc(room * sizeof *columns);
    void *values = malloc(room * dtype_size(work->dtype));
    bk_array matrix;
    if (starts && columns && values) {
        fill_stencil(work, starts, columns, values);
        matrix = bk_sparse_from_csr(cx, work->dtype, rows, rows, starts, columns, values);
    } else {
        matrix = bk_fail(cx, BK_ERROR_MEMORY, "out of host memory");
    }
    free(starts);
    free(columns);
    free(values);
    return matrix;
}

bk_array workload_matrix(bk_context cx, const Work *work, uint64_t seed) {
    if (work->kind == WORK_PRODUCT)
        return factor(cx, work, LEFT_TRANSPOSED, seed);
    return is_sparse(work) ? stencil_matrix(cx, work) : (bk_array){0};
}

bk_array workload_operand(bk_context cx, const Work *work, uint64_t seed) {
    if (work->kind == WORK_PRODUCT)
        return factor(cx, work, RIGHT_TRANSPOSED, seed);
    bk_shape shape = {.rank = is_sparse(work) ? 1 : work_rank(work)};
    memcpy(shape.dims, work->extents, (size_t)shape.rank * sizeof *shape.dims);
    return random_array(cx, work->dtype, shape, seed);
}

/* Jacobi's sweeps with a zero boundary. Integers are left to wrap. */
static bk_array relaxed(bk_array u, const Work *work) {
    int rank = work_rank(work);
    bk_scope scope = bk_enter(bk_context_of(u));
    for (int trip = 0; trip < STENCIL_TRIPS; trip++) {
        bk_array padded = bk_pad(u, BK_PAD_CONSTANT, 1);
        for (int neighbour = 0; neighbour < 2 * rank; neighbour++) {
            bk_range ranges[WORK_EXTENTS];
            for (int axis = 0; axis < rank; axis++) {
                int64_t start = axis == neighbour / 2 ? 2 * (neighbour % 2) : 1;
                ranges[axis] = BK_RANGE(start, start + work->extents[axis]);
            }
            u = bk_add(u, bk_slice_at(BK_HERE, padded, rank, ranges));
        }
        if (dtype_is_float(work->dtype))
            u = bk_mul(u, 1.0 / (2 * rank + 1));
        bk_keep(scope, u);
    }
    return bk_leave(scope, u);
}

int workload_apply(const Work *work, bk_array matrix, bk_array operand,
                   bk_array results[WORKLOAD_RESULTS]) {
    if (work->kind == WORK_STENCIL) {
        results[0] = relaxed(operand, work);
        return 1;
    }
    if (work->kind == WORK_ROWS || work->kind == WORK_COLUMNS) {
        results[0] = bk_sum(operand, work->kind == WORK_ROWS);
        return 1;
    }
    results[0] =
        bk_matmul(work->transposed & LEFT_TRANSPOSED ? bk_matrix_transpose(matrix) : matrix,
                  work->transposed & RIGHT_TRANSPOSED ? bk_matrix_transpose(operand) : operand);
    if (work->kind != WORK_SPARSE_SUM)
        return 1;
    results[1] = bk_dot(operand, results[0]);
    return 2;
}
