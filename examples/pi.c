/* Pi from random points in a square. They are counted as they are drawn, and never stored. */
#include "example.h"

int main(int argc, char **argv) {
    int64_t n = size_argument(argc, argv, "points", 100, 1 << 20);
    bk_context cx = bk_open(NULL);

    bk_key key = bk_seed(1);
    bk_array x = bk_uniform(cx, bk_fold_in(key, 0), BK_F32, BK_SHAPE(n));
    bk_array y = bk_uniform(cx, bk_fold_in(key, 1), BK_F32, BK_SHAPE(n));
    bk_array inside = bk_formula("sum(sqrt(x*x + y*y) <= 1)", x, y);

    double pi = acos(-1), standard_error = sqrt(pi * (4 - pi) / (double)n);
    check("pi", 4 * bk_value(inside) / (double)n, pi, 4 * standard_error);
    bk_stats stats;
    bk_get_stats(cx, &stats);
    printf("peak bytes %" PRIu64 "\n", stats.peak_bytes);
    return finish(cx, inside);
}
