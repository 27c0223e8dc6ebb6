#include "bench/poisson.h"

#include <stdlib.h>

enum { STENCIL = 5 };

static void fill_rows(int64_t side, bk_rows own, int64_t *starts, int32_t *column_of,
                      double *values) {
    int64_t count = 0;
    for (int64_t row = own.first; row < own.end; row++) {
        int64_t i = row / side, j = row % side;
        const int64_t offsets[STENCIL] = {-side, -1, 0, 1, side};
        const bool inside[STENCIL] = {i > 0, j > 0, true, j < side - 1, i < side - 1};
        for (int k = 0; k < STENCIL; k++)
            if (inside[k]) {
                column_of[count] = (int32_t)(row + offsets[k]);
                values[count++] = offsets[k] ? -1 : 4;
            }
        starts[row - own.first + 1] = count;
    }
}

bk_array poisson_matrix(bk_context cx, int64_t side) {
    bk_rows own = bk_own_rows(cx, side * side);
    int64_t rows = own.end - own.first;
    int64_t *starts = calloc((size_t)rows + 1, sizeof *starts);
    int32_t *column_of = calloc((size_t)rows + 1, STENCIL * sizeof *column_of);
    double *values = calloc((size_t)rows + 1, STENCIL * sizeof *values);
    if (starts && column_of && values)
        fill_rows(side, own, starts, column_of, values);
    else
        bk_fail(cx, BK_ERROR_MEMORY, "out of host memory");
    bk_array part = bk_sparse_from_csr(cx, BK_F64, rows, side * side, starts, column_of, values);
    free(starts);
    free(column_of);
    free(values);
    bk_array matrix = bk_from_shards(part, side * side);
    bk_release(part);
    return matrix;
}
