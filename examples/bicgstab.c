/*
 * Convection and diffusion on the unit square, -u_xx - u_yy + wind u_x = f, by BiCGSTAB with no
 * matrix. The value of u is given on three sides, and no heat crosses the fourth, where y = 1.
 */
#include "example.h"

static const double wind = 10;

/* Central differences within a grid that includes the sides. Past y = 1 it is its mirror image. */
static bk_array stencil(bk_array grid) {
    return bk_formula("g = pad(grid, ((0, 1), (0, 0)), 'reflect'); n = len(grid) - 1;"
                      "left = g[1:-1, :-2]; right = g[1:-1, 2:];"
                      "n*n * (4 * g[1:-1, 1:-1] - left - right - g[:-2, 1:-1] - g[2:, 1:-1])"
                      "+ wind * n/2 * (right - left)",
                      grid, wind);
}

/* The operator on the unknowns alone, with zeros on the three sides. */
static bk_array apply(bk_array u) {
    return stencil(bk_pad(u, BK_PAD_CONSTANT, 1, 0, 1, 1));
}

static bk_array bicgstab(bk_context cx, bk_array b, double tolerance, int limit) {
    bk_scope s = bk_enter(cx);
    bk_array x = bk_zeros_like(b), r = b, p = b, rho = bk_dot(b, r);
    double goal = tolerance * bk_value(bk_norm(b));
    for (int i = 0; i < limit && bk_value(bk_norm(r)) > goal; i++) {
        bk_array v = apply(p), alpha = bk_div(rho, bk_dot(b, v)), old = rho;
        bk_array h = bk_formula("r - alpha * v", r, alpha, v);
        bk_array t = apply(h), omega = bk_div(bk_dot(t, h), bk_dot(t, t));
        x = bk_formula("x + alpha * p + omega * h", x, alpha, p, omega, h);
        r = bk_formula("h - omega * t", h, omega, t);
        rho = bk_dot(b, r);
        p = bk_formula("r + rho / old * alpha * (p / omega - v)", r, rho, old, alpha, p, omega, v);
        bk_keep(s, x, r, p, rho);
    }
    return bk_leave(s, x);
}

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "cells a side", 8, 32);
    bk_context cx = bk_open(NULL);

    /* Central differences make no error on a quadratic, so the solver must find this one. */
    bk_array exact, sides, f;
    bk_formula_into(BK_RESULTS(&exact, &sides, &f),
                    "(i, wind) -> x = i / (len(i) - 1); depth = square(1 - x[:, None]);"
                    "u = 1 + x*x + x * depth;"
                    "sides = u; sides[1:, 1:-1] = 0;"
                    "f = -2 - 2*x + wind * (2*x + depth);"
                    "u[1:, 1:-1], sides, f[1:, 1:-1]",
                    bk_iota(cx, BK_F64, n + 1), wind);

    bk_array u = bicgstab(cx, bk_sub(f, stencil(sides)), 1e-12, 100000);
    check("greatest error", bk_value(bk_formula("max(abs(u - exact))", u, exact)), 0, 1e-7);
    return finish(cx, u);
}
