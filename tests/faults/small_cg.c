#include "small_cg.h"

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

uint64_t small_cg_hash(bk_context cx) {
    double b[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++)
        b[i] = 1.0 / (1 + i);
    bk_cg_options options = bk_cg_defaults();
    options.max_iterations = ITERATIONS;
    bk_scope scope = bk_enter(cx);
    uint64_t hash =
        bk_hash(bk_cg(tridiagonal(cx), bk_from(cx, BK_F64, BK_SHAPE(UNKNOWNS), b), &options, NULL));
    bk_discard(scope);
    return hash;
}

uint64_t small_cg_expected(void) {
    bk_context cx = bk_open("ref");
    uint64_t hash = small_cg_hash(cx);
    bk_close(cx);
    return hash;
}
