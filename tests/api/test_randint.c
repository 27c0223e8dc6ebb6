/* Bounded integers, against 128-bit arithmetic on the same bits. */
#include "support/support.h"

__extension__ typedef unsigned __int128 Wide;

enum { COUNT = 1001 };

static void check_range(bk_context cx, int64_t low, int64_t high) {
    bk_key key = bk_seed(42);
    uint64_t words[2 * COUNT];
    assert_int_equal(
        bk_read(bk_random_bits(cx, key, BK_U64, BK_SHAPE(2 * COUNT)), words, sizeof words), BK_OK);
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t expected[COUNT];
    for (int i = 0; i < COUNT; i++) {
        Wide scaled = span <= UINT64_C(1) << 32
                          ? (Wide)words[i] * span
                          : (Wide)words[2 * i] * span + ((Wide)words[2 * i + 1] * span >> 64);
        expected[i] = (uint64_t)low + (uint64_t)(scaled >> 64);
    }
    assert_data(bk_randint(cx, key, BK_I64, BK_SHAPE(7, COUNT / 7), low, high), expected,
                sizeof expected);
    assert_data(bk_randint(cx, bk_skip(key, 3), BK_I64, BK_SHAPE(5), low, high), expected + 3,
                5 * sizeof *expected);
}

static void draws_scale_their_bits(bk_context cx) {
    check_range(cx, 5, 6);
    check_range(cx, -3, 4);
    check_range(cx, 0, INT64_C(1) << 32);
    check_range(cx, -1, INT64_C(1) << 32);
    check_range(cx, INT64_MIN, INT64_MAX / 3);
    check_range(cx, INT64_MIN, INT64_MAX);
}

static void a_range_may_be_all_of_a_type(bk_context cx) {
    bk_key key = bk_seed(42);
    bk_array words = bk_random_bits(cx, key, BK_U64, BK_SHAPE(9, 2));
    bk_array high = bk_slice(words, BK_ALL, BK_AT(0));
    assert_same_array(bk_randint(cx, key, BK_U64, BK_SHAPE(9), 0, 0x1p64), high);
    assert_same_array(bk_randint(cx, key, BK_I64, BK_SHAPE(9), INT64_MIN, 0x1p63),
                      bk_add(bk_cast(high, BK_I64), INT64_MIN));
    assert_elements(bk_randint(cx, key, BK_U64, BK_SHAPE(1), UINT64_MAX - 1, UINT64_MAX), uint64_t,
                    UINT64_MAX - 1);
    assert_same_array(bk_formula_in(cx, "randint(42, 0, 2**64, n, u64)", 9), high);
    assert_same_array(bk_formula_in(cx, "randint(42, 0, 18446744073709551616, n, u64)", 9), high);
    assert_same_array(bk_formula_in(cx, "randint(42, 0, 2**64 - 1, n, u64)", 9),
                      bk_randint(cx, key, BK_U64, BK_SHAPE(9), 0, UINT64_MAX));
    bk_randint(cx, key, BK_U64, BK_SHAPE(9), 0, 0x1p65);
    assert_error(cx, BK_ERROR_ARGUMENT, "a whole number from -2^63 to 2^64");
    bk_randint(cx, key, BK_U64, BK_SHAPE(9), 0, 2.5);
    assert_error(cx, BK_ERROR_ARGUMENT, "a whole number");
}

static void narrow_types_reach_both_ends(bk_context cx) {
    bk_array bytes = bk_randint(cx, bk_seed(7), BK_U8, BK_SHAPE(10000), 0, 256);
    assert_elements(bk_min(bytes), uint8_t, 0);
    assert_elements(bk_max(bytes), uint8_t, 255);
    bk_array signs = bk_randint(cx, bk_seed(7), BK_I32, BK_SHAPE(100), -1, 2);
    assert_elements(bk_min(signs), int32_t, -1);
    assert_elements(bk_max(signs), int32_t, 1);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(draws_scale_their_bits),
        ON_REF(a_range_may_be_all_of_a_type),
        ON_REF(narrow_types_reach_both_ends),
    };
    return run_device_tests(tests);
}
