/* The interpreter's exact ops, casts and bit casts, against independent oracles. */
#include <math.h>
#include <string.h>

#include "base/dtype.h"
#include "oracles.h"
#include "ref/elementwise.h"
#include "support/framework.h"

static double double_at(const HostArray *array, int64_t i) {
    return dtype_is_float(array->dtype) ? float_at(array, i) : (double)integer_at(array, i);
}

static void expect_op(Op op, bk_dtype type, const Cases *cases, int64_t i, HostArray *expected) {
    const HostArray *a = cases->operands, *b = a + (cases->arity > 1), *c = a + cases->arity - 1;
    if (!dtype_is_float(type)) {
        set_integer(expected, i,
                    integer_oracle(op, type, integer_at(a, i), integer_at(b, i), integer_at(c, i)));
        return;
    }
    double value = float_oracle(op, type, double_at(a, i), double_at(b, i), double_at(c, i));
    if (dtype_is_float(expected->dtype))
        set_float(expected, i, value);
    else
        set_integer(expected, i, (Wide)value);
}

static void check_op(Op op, bk_dtype type) {
    Cases cases = cases_for_op(op, type);
    HostArray actual = results_for(&cases, op_result_type(op, type));
    HostArray expected = results_for(&cases, actual.dtype);
    ref_apply(op, type, cases.data, actual.data, cases.count);
    for (int64_t i = 0; i < cases.count; i++)
        expect_op(op, type, &cases, i, &expected);
    expect_same_results(op_infos[op].name, &cases, &actual, &expected);
    cases_free(&cases);
}

static void ops_match_their_oracles(void **state) {
    (void)state;
    for (int op = 0; op < EXACT_OP_COUNT; op++)
        for (bk_dtype type = 0; type < (bk_dtype)DTYPE_COUNT; type++)
            if (op_is_defined_for((Op)op, type))
                check_op((Op)op, type);
}

static void expect_cast(const HostArray *source, int64_t i, HostArray *expected) {
    bool from_float = dtype_is_float(source->dtype);
    long double value = from_float ? float_at(source, i) : (long double)integer_at(source, i);
    if (expected->dtype == BK_BOOL)
        set_integer(expected, i, value != 0);
    else if (dtype_is_float(expected->dtype))
        set_float(expected, i, nearest_float(expected->dtype, value));
    else if (!from_float)
        set_integer(expected, i, integer_at(source, i));
    else if (isnan(value))
        set_integer(expected, i, 0);
    else
        set_integer(expected, i,
                    saturated(expected->dtype, (Wide)fminl(fmaxl(value, -1e30), 1e30)));
}

static void casts_wrap_round_or_saturate(void **state) {
    (void)state;
    for (bk_dtype from = 0; from < (bk_dtype)DTYPE_COUNT; from++) {
        Cases cases = cases_for_cast(from);
        for (bk_dtype to = 0; to < (bk_dtype)DTYPE_COUNT; to++) {
            HostArray actual = results_for(&cases, to), expected = results_for(&cases, to);
            ref_cast(from, to, cases.data[0], actual.data, cases.count);
            for (int64_t i = 0; i < cases.count; i++)
                expect_cast(cases.operands, i, &expected);
            expect_same_results("a cast", &cases, &actual, &expected);
        }
        cases_free(&cases);
    }
}

static void check_bitcast(bk_dtype from, bk_dtype to) {
    Cases cases = cases_for_cast(from);
    HostArray actual = results_for(&cases, to), expected = results_for(&cases, to);
    ref_bitcast(from, to, cases.data[0], actual.data, cases.count);
    memcpy(expected.data, cases.data[0], (size_t)cases.count * dtype_size(to));
    for (int64_t i = 0; i < cases.count; i++)
        if (isnan(double_at(cases.operands, i)))
            set_integer(&expected, i, from == BK_F32 ? 0x7fc00000 : 0x7ff8000000000000);
    expect_same_results("a bit cast", &cases, &actual, &expected);
    cases_free(&cases);
}

static void bit_casts_keep_all_but_a_nans_bits(void **state) {
    (void)state;
    for (bk_dtype from = BK_U8; from < (bk_dtype)DTYPE_COUNT; from++)
        for (bk_dtype to = BK_U8; to < (bk_dtype)DTYPE_COUNT; to++)
            if (dtype_size(from) == dtype_size(to))
                check_bitcast(from, to);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ops_match_their_oracles),
        cmocka_unit_test(casts_wrap_round_or_saturate),
        cmocka_unit_test(bit_casts_keep_all_but_a_nans_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
