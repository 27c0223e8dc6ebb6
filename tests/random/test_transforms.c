/* From words to uniforms and normals, by docs/random.md's formulas in long double. */
#include <float.h>
#include <math.h>

#include "math/random.h"
#include "support/device_tests.h"

static void uniforms_are_the_top_bits_and_stay_below_one(void **state) {
    (void)state;
    f32 singles[2];
    random_pair_uniform_f32(0xff, UINT32_MAX, singles);
    assert_true(singles[0] == 0 && !signbit(singles[0]) && singles[1] == 1 - 0x1p-24F);
    f64 doubles[2];
    random_pair_uniform_f64(0x7ff, UINT64_MAX, doubles);
    assert_true(doubles[0] == 0 && !signbit(doubles[0]) && doubles[1] == 1 - 0x1p-53);
}

/* The distance from the exact point, as a multiple of the type's epsilon times the radius. */
static double normal_error(int width, u64 first, u64 second) {
    const long double quarter_turn = 1.57079632679489661923132169163975144L;
    long double u = 0, quarters = 0, epsilon = width == 32 ? FLT_EPSILON : DBL_EPSILON;
    f64 out[2];
    if (width == 32) {
        f32 singles[2];
        random_pair_normal_f32((u32)first, (u32)second, singles);
        out[0] = singles[0];
        out[1] = singles[1];
        u = (f32)((u32)first | 1) * 0x1p-32L;
        quarters = (i32)(second | 1) * 0x1p-31L;
    } else {
        random_pair_normal_f64(first, second, out);
        u = (f64)(first | 1) * 0x1p-64L;
        quarters = (long double)(i64)(second | 1) * 0x1p-63L;
    }
    long double radius = sqrtl(-2 * logl(u)) * (second & 1 ? -1 : 1);
    long double distance = hypotl(out[0] - radius * cosl(quarter_turn * quarters),
                                  out[1] - radius * sinl(quarter_turn * quarters));
    return distance == 0 ? 0 : (double)(distance / (fabsl(radius) * epsilon));
}

static void check_normal(int width, u64 first, u64 second, double *worst) {
    double error = normal_error(width, first, second);
    if (!(error <= 3))
        fail_with("f%d from %#lx and %#lx is off by %g", width, first, second, error);
    *worst = fmax(*worst, error);
}

/* Shifted words and their complements reach both ends of the radius's range. */
static void normals_are_accurate_and_finite(void **state) {
    (void)state;
    for (int width = 32; width <= 64; width += 32) {
        double worst = 0;
        u64 all = UINT64_MAX >> (64 - width);
        const u64 edges[] = {0, 1, 2, all / 4, all / 2, all / 2 + 1, all - 1, all};
        for (int i = 0; i < 64; i++)
            check_normal(width, edges[i / 8], edges[i % 8], &worst);
        for (u64 i = 0; i < (wants_large_tests() ? 1U << 22 : 1U << 16); i++) {
            RandomBlock block = random_block_philox(1, 0, i);
            u64 shifted = (block.low & all) >> i % (u64)width;
            check_normal(width, shifted, block.high, &worst);
            check_normal(width, ~shifted, block.high, &worst);
            check_normal(width, block.high, block.low, &worst);
        }
        print_message("f%d: at most %.2f epsilon of the radius\n", width, worst);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uniforms_are_the_top_bits_and_stay_below_one),
        cmocka_unit_test(normals_are_accurate_and_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
