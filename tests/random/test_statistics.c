/* Draws look like independent samples of their distributions. Seeds are fixed, and each bound is
 * one that chance passes less than once in 100,000 times. */
#include <math.h>
#include <stdlib.h>

#include "support/checks.h"
#include "support/device_tests.h"

enum { SIDE = 32, CELLS = SIDE * SIDE };

static int64_t sample_size(void) {
    return wants_large_tests() ? 1 << 24 : 1 << 18;
}

static double *read_doubles(bk_array x) {
    double *values = must_allocate((size_t)bk_size(x), sizeof *values);
    assert_int_equal(bk_read(bk_cast(x, BK_F64), values, (size_t)bk_size(x) * sizeof *values),
                     BK_OK);
    return values;
}

static void expect_by_chance(const char *what, double deviation, double variance) {
    if (!(fabs(deviation) < 5 * sqrt(variance)))
        fail_with("%s is %g standard deviations out", what, deviation / sqrt(variance));
}

/* Pearson's test that pairs fill the unit square evenly, and not too evenly. */
static void expect_independent(const double *x, const double *y, int64_t count, int64_t stride) {
    double tallies[CELLS] = {0}, expected = (double)count / CELLS, statistic = 0;
    for (int64_t i = 0; i < count * stride; i += stride) {
        assert_true(x[i] >= 0 && x[i] < 1 && y[i] >= 0 && y[i] < 1);
        tallies[(int)(x[i] * SIDE) * SIDE + (int)(y[i] * SIDE)]++;
    }
    for (int cell = 0; cell < CELLS; cell++)
        statistic += (tallies[cell] - expected) * (tallies[cell] - expected) / expected;
    expect_by_chance("chi-squared", statistic - (CELLS - 1), 2 * (CELLS - 1));
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Neighbours within a pair, a group and the next group, then Kolmogorov's test. Frees `x`. */
static void expect_uniform(double *x, int64_t count) {
    for (int64_t lag = 1; lag <= 4; lag++)
        expect_independent(x, x + lag, count / (2 * lag), 2 * lag);
    qsort(x, (size_t)count, sizeof *x, ascending);
    double gap = 0;
    for (int64_t i = 0; i < count; i++)
        gap = fmax(gap, fabs(x[i] - ((double)i + 0.5) / (double)count));
    assert_true(gap * sqrt((double)count) < 2.5);
    free(x);
}

static void uniforms_are_uniform(bk_context cx) {
    int64_t count = sample_size();
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++)
        for (bk_dtype type = BK_F32; type <= BK_F64; type++)
            expect_uniform(
                read_doubles(bk_uniform(cx, bk_key_for(generator, 1), type, BK_SHAPE(count))),
                count);
}

static void check_normals(double *x, int64_t count) {
    /* Of the powers 1 to 4 of a standard normal. */
    const double means[] = {0, 1, 0, 3}, variances[] = {1, 2, 15, 96};
    double n = (double)count, sums[4] = {0}, outliers = 0, tail = erfc(3.5 / sqrt(2));
    for (int64_t i = 0; i < count; i++) {
        for (int k = 0; k < 4; k++)
            sums[k] += pow(x[i], k + 1);
        outliers += fabs(x[i]) > 3.5;
        x[i] = erfc(-x[i] / sqrt(2)) / 2;
    }
    for (int k = 0; k < 4; k++)
        expect_by_chance("a moment", sums[k] / n - means[k], variances[k] / n);
    expect_by_chance("the tail", outliers - n * tail, n * tail);
    expect_uniform(x, count);
}

static void normals_are_normal(bk_context cx) {
    int64_t count = sample_size();
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++)
        for (bk_dtype type = BK_F32; type <= BK_F64; type++)
            check_normals(
                read_doubles(bk_normal(cx, bk_key_for(generator, 2), type, BK_SHAPE(count))),
                count);
}

static void f64_normals_are_finite_and_distinct(bk_context cx) {
    enum { COUNT = 50000 };
    need_f64();
    double *x = read_doubles(bk_normal(cx, bk_seed(3), BK_F64, BK_SHAPE(COUNT)));
    qsort(x, COUNT, sizeof *x, ascending);
    assert_true(isfinite(x[0]) && isfinite(x[COUNT - 1]));
    for (int i = 1; i < COUNT; i++)
        assert_true(x[i - 1] < x[i]);
    free(x);
}

static void related_keys_are_independent(bk_context cx) {
    enum { KEY_COUNT = 6 };
    int64_t count = sample_size() / 4;
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        bk_key key = bk_key_for(generator, 0), zero = bk_fold_in(key, 0), one = bk_fold_in(key, 1);
        const bk_key keys[KEY_COUNT] = {key, bk_key_for(generator, 1), zero,
                                        one, bk_fold_in(zero, 1),      bk_fold_in(one, 0)};
        double *draws[KEY_COUNT];
        for (int i = 0; i < KEY_COUNT; i++) {
            draws[i] = read_doubles(bk_uniform(cx, keys[i], BK_F32, BK_SHAPE(count)));
            for (int earlier = 0; earlier < i; earlier++)
                expect_independent(draws[earlier], draws[i], count, 1);
        }
        for (int i = 0; i < KEY_COUNT; i++)
            free(draws[i]);
    }
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(uniforms_are_uniform),
        ON_REF(normals_are_normal),
        ON_CONFIGS(f64_normals_are_finite_and_distinct, CONFIGS_REF | CONFIGS_KINDS),
        ON_REF(related_keys_are_independent),
    };
    return run_device_tests(tests);
}
