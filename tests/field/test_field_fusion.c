/* Faults of fusion, of the plan cache and of buffer reuse. */
#include "support/support.h"

#include <stdlib.h>

#define FROM(cx, dtype, type, shape, ...) bk_from(cx, dtype, shape, ((const type[]){__VA_ARGS__}))
#define FLOATS(cx, shape, ...) bk_from(cx, BK_F32, shape, ((const float[]){__VA_ARGS__}))

/* The first use of a kernel is verified and never works in place. */
enum { ROUNDS = 3 };

static void the_cache_key_has_the_wiring(bk_context cx) {
    bk_array a = FLOATS(cx, BK_SHAPE(2), 4, 4), b = FLOATS(cx, BK_SHAPE(2), 1, 1);
    bk_array c = FLOATS(cx, BK_SHAPE(2), 2, 2);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        bk_scope scope = bk_enter(cx);
        bk_array p = bk_add(a, b), q = bk_add(a, c);
        bk_array result = bk_leave(scope, bk_sub(bk_mul(p, q), round % 2 == 0 ? q : p));
        float right = round % 2 == 0 ? 24 : 25;
        assert_elements(result, float, right, right);
    }
}

static void the_cache_key_has_the_types(bk_context cx) {
    bk_array wide = FROM(cx, BK_I32, int32_t, BK_SHAPE(2), 3, 4);
    bk_array narrow = FROM(cx, BK_U8, uint8_t, BK_SHAPE(2), 3, 4);
    assert_elements(bk_add(bk_cast(wide, BK_F32), 1), float, 4, 5);
    assert_elements(bk_add(bk_cast(narrow, BK_F32), 1), float, 4, 5);
}

static bk_array cut_if(bool cuts, bk_array x) {
    if (cuts)
        bk_hash(x);
    return x;
}

/* Fused, it invites a compiler to contract, to skip the rounding of a cast and to reassociate. */
static bk_array tempting_program(bk_context cx, bool cuts) {
    bk_array a = sample_array(cx, BK_F32, BK_SHAPE(3, 1500), SAMPLE_MODERATE, 1);
    bk_array b = sample_array(cx, BK_F32, BK_SHAPE(1500), SAMPLE_MODERATE, 2);
    bk_array x = cut_if(cuts, bk_mul(a, b));
    x = cut_if(cuts, bk_sub(x, a));
    x = cut_if(cuts, bk_cast(x, BK_F64));
    x = cut_if(cuts, bk_div(x, 3));
    x = cut_if(cuts, bk_cast(x, BK_F32));
    x = cut_if(cuts, bk_mul(x, b));
    return bk_sum(x, 1);
}

static void cutting_the_graph_changes_no_bit(bk_context cx) {
    assert_same_array(tempting_program(cx, false), tempting_program(cx, true));
}

/* Each of these takes the only handle to its operand, so that the buffer is free for reuse. */
static bk_array plus_transpose(bk_array a) {
    bk_scope scope = bk_enter(bk_context_of(a));
    bk_array sum = bk_add(a, bk_transpose(a));
    bk_release(a);
    return bk_leave(scope, sum);
}

static bk_array shifted_up(bk_array x) {
    bk_scope scope = bk_enter(bk_context_of(x));
    bk_array shifted = bk_set_slice(x, bk_slice(x, BK_RANGE(0, -1)), BK_RANGE(1, BK_END));
    bk_release(x);
    return bk_leave(scope, shifted);
}

static void a_store_does_not_overlap_its_reads(bk_context cx) {
    for (int round = 0; round < ROUNDS; round++) {
        assert_elements(plus_transpose(FLOATS(cx, BK_SHAPE(2, 2), 1, 2, 3, 4)), float, 2, 5, 5, 8);
        assert_elements(shifted_up(FLOATS(cx, BK_SHAPE(4), 1, 2, 3, 4)), float, 1, 1, 2, 3);
    }
}

static void nor_does_a_store_of_ten_million(bk_context cx) {
    /* Oclgrind, which sets this, would take hours. */
    const int32_t side = getenv("OCLGRIND_DATA_RACES") ? 67 : 3163, count = side * side;
    int32_t *numbers = must_allocate((size_t)count, 3 * sizeof *numbers);
    int32_t *sums = numbers + count, *shifted = sums + count;
    for (int32_t i = 0; i < count; i++) {
        numbers[i] = i;
        sums[i] = i + i % side * side + i / side;
        shifted[i] = i > 0 ? i - 1 : 0;
    }
    for (int round = 0; round < 2; round++) {
        bk_scope scope = bk_enter(cx);
        size_t bytes = (size_t)count * sizeof *numbers;
        assert_data(plus_transpose(bk_from(cx, BK_I32, BK_SHAPE(side, side), numbers)), sums,
                    bytes);
        assert_data(shifted_up(bk_from(cx, BK_I32, BK_SHAPE(count), numbers)), shifted, bytes);
        bk_discard(scope);
    }
    free(numbers);
}

static void a_write_does_not_leak_into_an_older_value(bk_context cx) {
    for (int round = 0; round < ROUNDS; round++) {
        float host[] = {1, 2, 3};
        bk_array a = bk_from(cx, BK_F32, BK_SHAPE(3), host), doubled = bk_mul(a, 2);
        host[0] = host[1] = host[2] = -1;
        bk_array changed = bk_set_slice(a, 9, BK_AT(1));
        bk_release(a);
        assert_elements(changed, float, 1, 9, 3);
        assert_elements(doubled, float, 2, 4, 6);
    }
}

static void fused_outputs_keep_their_shapes(bk_context cx) {
    bk_array u = FLOATS(cx, BK_SHAPE(3), 1, 2, 3), m = FLOATS(cx, BK_SHAPE(2, 3), 1, 2, 3, 4, 5, 6);
    bk_array vector = bk_add(u, 1), matrix = bk_mul(m, u);
    bk_eval(vector, matrix);
    assert_shape(vector, BK_SHAPE(3));
    assert_shape(matrix, BK_SHAPE(2, 3));
    assert_elements(vector, float, 2, 3, 4);
    assert_elements(matrix, float, 1, 4, 9, 4, 10, 18);
}

static void black_scholes_is_one_kernel(bk_context cx) {
    const double rate = 0.05, volatility = 0.2;
    bk_array spot = FLOATS(cx, BK_SHAPE(2), 100, 42), strike = FLOATS(cx, BK_SHAPE(2), 100, 40);
    bk_array years = FLOATS(cx, BK_SHAPE(2), 1, 0.5F);
    bk_array spread = bk_mul(bk_sqrt(years), volatility);
    bk_array drift = bk_mul(years, rate + volatility * volatility / 2);
    bk_array d1 = bk_div(bk_add(bk_apply("log", bk_div(spot, strike)), drift), spread);
    bk_array d2 = bk_sub(d1, spread);
    bk_array discounted = bk_mul(strike, bk_apply("exp", bk_mul(years, -rate)));
    bk_array call = bk_sub(bk_mul(spot, bk_apply("normal_cdf", d1)),
                           bk_mul(discounted, bk_apply("normal_cdf", d2)));
    bk_array put = bk_add(bk_sub(call, spot), discounted);

    float calls[2], puts[2];
    bk_read_many(2, ((bk_array[]){call, put}),
                 ((bk_destination[]){{calls, sizeof calls}, {puts, sizeof puts}}));
    assert_no_error(cx);
    assert_int_equal(stats_of(cx).launches, 1);
    assert_float_equal(calls[0], 10.450584F, 1e-4F);
    assert_float_equal(puts[0], 5.573526F, 1e-4F);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(the_cache_key_has_the_wiring, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(the_cache_key_has_the_types, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(cutting_the_graph_changes_no_bit, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_store_does_not_overlap_its_reads,
                   CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(nor_does_a_store_of_ten_million, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_write_does_not_leak_into_an_older_value,
                   CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(fused_outputs_keep_their_shapes, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(black_scholes_is_one_kernel, CONFIGS_THREADS | CONFIGS_KINDS),
    };
    return run_device_tests(tests);
}
