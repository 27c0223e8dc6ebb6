#include "twins.h"

float pi_in_c(bk_context cx, int64_t points) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_uniform(cx, bk_fold_in(bk_seed(7), 0), BK_F32, BK_SHAPE(points));
    bk_array y = bk_uniform(cx, bk_fold_in(bk_seed(7), 1), BK_F32, BK_SHAPE(points));
    double pi = bk_value(bk_formula("4 * sum(f32(sqrt(x*x + y*y) <= 1)) / n", x, y, points));
    bk_discard(scope);
    return (float)pi;
}

int cg_in_c(bk_context cx, bk_array A, bk_array b, float tolerance, int limit, float *solution) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_zeros_like(b), r = b, p = b, rr = bk_dot(r, r);
    int count = 0;
    for (; count < limit && bk_value(rr) > tolerance * tolerance; count++) {
        bk_array Ap = bk_matmul(A, p), alpha = bk_div(rr, bk_dot(p, Ap)), old = rr;
        x = bk_add(x, bk_mul(alpha, p));
        r = bk_sub(r, bk_mul(alpha, Ap));
        rr = bk_dot(r, r);
        p = bk_add(r, bk_mul(bk_div(rr, old), p));
        bk_keep(scope, x, r, p, rr);
    }
    bk_read(x, solution, (size_t)bk_size(x) * sizeof *solution);
    bk_discard(scope);
    return count;
}
