/* Conjugate gradient on a dense matrix, as a plain C loop. */
#include "example.h"

static bk_array cg(bk_context cx, bk_array A, bk_array b, double tolerance, int limit) {
    bk_scope s = bk_enter(cx);
    bk_array x = bk_zeros_like(b), r = b, p = b, rr = bk_dot(r, r);
    for (int i = 0; i < limit && bk_true(bk_gt(rr, tolerance * tolerance)); i++) {
        bk_array Ap = bk_matmul(A, p), alpha = bk_div(rr, bk_dot(p, Ap)), old = rr;
        x = bk_formula("x + alpha * p", x, alpha, p);
        r = bk_formula("r - alpha * Ap", r, alpha, Ap);
        rr = bk_dot(r, r);
        p = bk_formula("r + rr / old * p", r, rr, old, p);
        bk_keep(s, x, r, p, rr); /* releases everything else made in s */
    }
    return bk_leave(s, x);
}

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "unknowns", 3, 256);
    const double rho = 0.75;
    bk_context cx = bk_open(NULL);

    bk_array A = bk_formula("pow(rho, abs(i[:, None] - i))", rho, bk_iota(cx, BK_F64, n));
    bk_array x = cg(cx, A, bk_ones(cx, BK_F64, BK_SHAPE(n)), 1e-11, 1000);

    /* This matrix has a tridiagonal inverse, so the solution is known. */
    double *found = copy_to_host(x), error = 0;
    for (int64_t i = 0; i < n; i++)
        error += fabs(found[i] - (i == 0 || i == n - 1 ? 1 : 1 - rho) / (1 + rho));
    check("mean error", error / (double)n, 0, 1e-10);
    free(found);
    return finish(cx, x);
}
