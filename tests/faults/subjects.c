#include "subjects.h"

enum { UNKNOWNS = 40, ITERATIONS = 3 };

static bk_array tridiagonal(bk_context cx) {
    int32_t rows[3 * UNKNOWNS], columns[3 * UNKNOWNS];
    double values[3 * UNKNOWNS];
    int count = 0;
    for (int row = 0; row < UNKNOWNS; row++) {
        for (int column = row - (row > 0); column <= row + (row < UNKNOWNS - 1); column++) {
            rows[count] = row;
            columns[count] = column;
            values[count++] = row == column ? 2 + row / 7.0 : -1;
        }
    }
    return bk_sparse_from_triplets(cx, BK_F64, UNKNOWNS, UNKNOWNS, count, rows, columns, values);
}

uint64_t small_cg(bk_context cx) {
    double b[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++)
        b[i] = 1.0 / (1 + i);
    bk_cg_options options = bk_cg_defaults();
    options.max_iterations = ITERATIONS;
    options.tolerance = 0;
    bk_scope scope = bk_enter(cx);
    uint64_t hash =
        bk_hash(bk_cg(tridiagonal(cx), bk_from(cx, BK_F64, BK_SHAPE(UNKNOWNS), b), &options, NULL));
    bk_discard(scope);
    return hash;
}

uint64_t medley(bk_context cx) {
    bk_scope outer = bk_enter(cx);
    bk_array x = bk_formula_in(cx, "uniform(1, n, f32)", 96);
    bk_scope loop = bk_enter(cx);
    for (int step = 0; step < 20; step++) {
        x = bk_formula("x * 0.75 + k", x, 1.0 / (5 + step));
        bk_keep(loop, x);
    }
    x = bk_formula("i = argsort(x); m = reshape(cumsum(x[i]), 8, 12);"
                   "scatter_add(ravel(m @ m.T), i % 64, x) + sum(x[x > 0.2])",
                   x);
    uint64_t hash = bk_hash(x);
    bk_discard(outer);
    return hash;
}
