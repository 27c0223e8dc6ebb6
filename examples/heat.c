/* Heat spreading through a plate whose edges are kept cold: a five-point stencil. */
#include "example.h"

static const char ring_and_bar[] = "x = arange(n, f32) / n; y = x[:, None];"
                                   "ring = abs(hypot(x - 0.35, y - 0.4) - 0.2) < 0.04;"
                                   "bar = abs(x - 0.85) < 0.05 && y > 0.5;"
                                   "f32(ring || bar)";

static bk_array diffuse(bk_context cx, bk_array u, double k, int steps) {
    bk_scope s = bk_enter(cx);
    for (int step = 0; step < steps; step++) {
        u = bk_formula("p = pad(u, 1);"
                       "u + k * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4*u)",
                       u, k);
        bk_keep(s, u);
    }
    return bk_leave(s, u);
}

/* How much of the standing wave sin(a x) sin(b y) the plate holds. */
static double amplitude(bk_array u, double a, double b) {
    int64_t n = bk_extent(u, 0);
    float *cells = copy_to_host(u);
    double sum = 0;
    for (int64_t y = 0; y < n; y++)
        for (int64_t x = 0; x < n; x++)
            sum += cells[y * n + x] * sin(a * (double)(x + 1)) * sin(b * (double)(y + 1));
    free(cells);
    return sum;
}

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "cells a side", 64, 192);
    const double k = 0.1875;
    const int steps = 100;
    bk_context cx = bk_open(NULL);
    bk_array start = bk_formula_in(cx, ring_and_bar, n);
    bk_array end = diffuse(cx, start, k, steps);
    write_picture("heat.pgm", end);

    /* Each step scales each standing wave by a known factor. */
    double a = 7 * acos(-1) / (double)(n + 1), b = 2 * acos(-1) / (double)(n + 1);
    check("decay of a wave", amplitude(end, a, b) / amplitude(start, a, b),
          pow(1 - k * (4 - 2 * cos(a) - 2 * cos(b)), steps), 1e-5);
    return finish(cx, end);
}
