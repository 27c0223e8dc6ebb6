/* What follows from the rows of the element types, against the values that C gives. */
#include <float.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/promotion.h"
#include "support/framework.h"

static void ranges_follow_from_the_rows(void **state) {
    (void)state;
    static const struct {
        bk_dtype dtype;
        int max_exponent;
        uint64_t one, least, greatest;
    } types[] = {
        {BK_BOOL, 1, 1, 0, 1},
        {BK_U8, 8, 1, 0, UINT8_MAX},
        {BK_I32, 31, 1, (uint32_t)INT32_MIN, INT32_MAX},
        {BK_U32, 32, 1, 0, UINT32_MAX},
        {BK_I64, 63, 1, (uint64_t)INT64_MIN, INT64_MAX},
        {BK_U64, 64, 1, 0, UINT64_MAX},
        {BK_F32, FLT_MAX_EXP, 0x3f800000, 0xff800000, 0x7f800000},
        {BK_F64, DBL_MAX_EXP, 0x3ff0000000000000, 0xfff0000000000000, 0x7ff0000000000000},
    };
    for (int i = 0; i < COUNT_OF(types); i++) {
        assert_int_equal(dtype_max_exponent(types[i].dtype), types[i].max_exponent);
        assert_int_equal(dtype_one_bits(types[i].dtype), types[i].one);
        assert_int_equal(dtype_least_bits(types[i].dtype), types[i].least);
        assert_int_equal(dtype_greatest_bits(types[i].dtype), types[i].greatest);
    }
}

static void each_row_agrees_with_itself(void **state) {
    (void)state;
    for (bk_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++) {
        bk_dtype bits = dtype_bits_type(dtype);
        assert_int_equal(dtype_infos[bits].type_class, CLASS_UNSIGNED);
        assert_int_equal(dtype_size(bits), dtype_size(dtype));
        if (dtype_is_integer(dtype))
            assert_int_equal(dtype_digits(dtype) + dtype_is_signed(dtype), 8 * dtype_size(dtype));
    }
}

/* The manual's rule: the last type in this order, unless signs are mixed. */
static void every_set_of_types_promotes_as_the_manual_says(void **state) {
    (void)state;
    static const bk_dtype order[] = {BK_BOOL, BK_U8,  BK_I32, BK_U32,
                                     BK_I64,  BK_U64, BK_F32, BK_F64};
    for (unsigned chosen = 1; chosen < 1U << COUNT_OF(order); chosen++) {
        TypeSet types = 0;
        bk_dtype expected = BK_BOOL;
        for (int i = 0; i < COUNT_OF(order); i++) {
            if (chosen >> i & 1) {
                types |= type_set_of(order[i]);
                expected = order[i];
            }
        }
        if (types & (type_set_of(BK_I32) | type_set_of(BK_I64)))
            expected = expected == BK_U32 ? BK_I64 : expected == BK_U64 ? BK_F64 : expected;
        assert_int_equal(promote_types(types), expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_follow_from_the_rows),
        cmocka_unit_test(each_row_agrees_with_itself),
        cmocka_unit_test(every_set_of_types_promotes_as_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
