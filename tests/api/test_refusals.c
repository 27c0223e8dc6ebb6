/* Bad arguments get an error that names the cause. */
#include <math.h>

#include "support/support.h"

#define assert_refused(call, status, words) \
    ((void)(call), assert_error(cx, BK_ERROR_##status, words))

static void bad_shapes_and_data(bk_context cx) {
    const int64_t big = INT64_C(1) << 40;
    assert_refused(bk_zeros(cx, BK_F32, BK_SHAPE(2, -1)), SHAPE, "negative extent");
    assert_refused(bk_zeros(cx, BK_F32, ((bk_shape){.rank = 9})), SHAPE, "rank 9");
    assert_refused(bk_zeros(cx, BK_F32, BK_SHAPE(big, big)), SHAPE, "2^56");
    assert_refused(bk_zeros(cx, BK_F32, BK_SHAPE(0, big, big)), SHAPE, "2^56");
    assert_refused(bk_iota(cx, BK_I32, -1), SHAPE, "negative extent");
    assert_refused(bk_iota(cx, (bk_dtype)8, 1), TYPE, "no element type");
    assert_refused(bk_from(cx, BK_U8, BK_SHAPE(1), NULL), ARGUMENT, "the data is NULL");
    assert_refused(bk_from_at(NULL, cx, BK_U8, NULL, ""), ARGUMENT, "the shape is NULL");
    assert_refused(bk_from(cx, BK_F64, BK_SHAPE(big, 1024), ""), MEMORY, "from");

    bk_array row = bk_iota(cx, BK_F32, big);
    bk_array column = bk_expand_dims(row, 1);
    assert_refused(bk_add(row, column), SHAPE, "2^56");
    assert_refused(bk_matmul(column, bk_transpose(column)), SHAPE, "2^56");
    assert_refused(bk_take(bk_transpose(column), bk_cast(column, BK_I64), 0), SHAPE, "2^56");
}

static void bad_reads(bk_context cx) {
    bk_array x = bk_iota(cx, BK_I32, 3);
    int64_t out[3];
    assert_refused(bk_read(x, out, sizeof out), ARGUMENT, "12 bytes, but its destination has 24");
    assert_refused(bk_read(x, NULL, 12), ARGUMENT, "the destination is NULL");
    assert_refused(bk_value(x), SHAPE, "exactly one element");
    assert_refused(bk_extent(x, -2), SHAPE, "no axis -2");
}

static void scalars_that_do_not_fit(bk_context cx) {
    bk_array bytes = bk_iota(cx, BK_U8, 3);
    assert_refused(bk_add(bytes, 256), TYPE, "the scalar 256 does not fit u8");
    assert_refused(bk_mul(bytes, -1), TYPE, "the scalar -1 does not fit u8");
    assert_refused(bk_scalar(cx, BK_I32, INT64_MIN), TYPE, "-9223372036854775808 does not fit");
    assert_refused(bk_scalar(cx, BK_I64, UINT64_MAX), TYPE, "18446744073709551615 does not fit");
    assert_refused(bk_scalar(cx, BK_BOOL, 2), TYPE, "does not fit bool");
    assert_refused(bk_scalar(cx, BK_I32, 0.5), TYPE, "not a whole number");
    assert_refused(bk_scalar(cx, BK_I64, 0x1p63), TYPE, "fits i64");
    assert_refused(bk_pad_with(bytes, NAN, 1), TYPE, "not a whole number");
}

static void bad_operations(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 3);
    assert_refused(bk_apply("frobnicate", x), ARGUMENT, "no operation called \"frobnicate\"");
    assert_refused(bk_apply("add", x), ARGUMENT, "is 1, not 2");
    assert_refused(bk_apply("add", 1, 2, 3, 4, x), ARGUMENT, "is 5, not 2");
    assert_refused(bk_bit_and(x, 1), TYPE, "takes integers");
    assert_refused(bk_ldexp(x, x), TYPE, "exponent must be an integer");
    assert_refused(bk_bitcast(x, BK_F64), TYPE, "differ in size");
    assert_refused(bk_bitcast(bk_cast(x, BK_U8), BK_BOOL), TYPE, "use bk_cast");
    assert_false(bk_is_valid(bk_add(1, 2))); /* There is no context to hold this error. */
}

static void bad_views(bk_context cx) {
    bk_array x = bk_ones(cx, BK_F32, BK_SHAPE(2, 3));
    bk_array full_rank = bk_reshape(x, BK_SHAPE(1, 1, 1, 1, 1, 1, 2, 3));
    bk_array none = bk_iota(cx, BK_F32, 0);
    assert_refused(bk_reshape(x, BK_SHAPE(4, -1)), SHAPE, "do not fit the shape (4, -1)");
    assert_refused(bk_reshape(x, BK_SHAPE(-1, -1)), SHAPE, "negative extent");
    assert_refused(bk_reshape(none, BK_SHAPE(0, -1)), SHAPE, "do not fit");
    assert_refused(bk_broadcast(x, BK_SHAPE(1, 3)), SHAPE, "does not broadcast to (1, 3)");
    assert_refused(bk_permute(x, 0), SHAPE, "is 1, not 2");
    assert_refused(bk_permute(x, 1, -1), SHAPE, "axis 1 is listed twice");
    assert_refused(bk_expand_dims(full_rank, 0), SHAPE, "more than 8 axes");
    assert_refused(bk_slice(full_rank, BK_NEW_AXIS), SHAPE, "more than 8 axes");
    assert_refused(bk_slice(x, BK_ALL, BK_AT(3)), INDEX, "index 3 is outside axis 1");
    assert_refused(bk_slice(x, BK_ALL, BK_ALL, BK_ALL), SHAPE, "more subscripts than axes");
    assert_refused(bk_slice(x, BK_STEP(0, 1, 0)), ARGUMENT, "step on axis 0 is zero");
    assert_refused(bk_set_slice(x, x, BK_AT(0)), SHAPE, "does not broadcast to (3)");
    assert_refused(bk_pad(x, BK_PAD_EDGE, 1, 2), ARGUMENT, "is 2, not 1 or 4");
    assert_refused(bk_pad(x, BK_PAD_EDGE, -1), ARGUMENT, "the width -1");
    assert_refused(bk_pad(x, BK_PAD_EDGE, INT64_MAX), ARGUMENT, "outside 0 to 2^56");
    assert_refused(bk_pad(x, (bk_pad_mode)4, 1), ARGUMENT, "no way to pad");
    assert_refused(bk_pad(none, BK_PAD_WRAP, 1), INDEX, "an empty array");
    assert_refused(bk_concatenate(0, x, bk_transpose(x)), SHAPE, "array 1 has the shape (3, 2)");
    assert_refused(bk_concatenate(1, x, none), SHAPE, "array 1 has the shape (0)");
    assert_refused(bk_stack(0, x, x, none), SHAPE, "array 2 has the shape (0), not (2, 3)");
}

static void bad_gathers(bk_context cx) {
    bk_array x = bk_ones(cx, BK_F32, BK_SHAPE(2, 3));
    bk_array at = bk_iota(cx, BK_I32, 2);
    assert_refused(bk_take(x, x, 0), TYPE, "indices must be integers, not f32");
    assert_refused(bk_take(x, bk_gt(at, 0), 0), TYPE, "not bool");
    assert_refused(bk_take_with(x, at, 0, (bk_bounds)4, 0), ARGUMENT, "no rule for bounds");
    assert_refused(bk_take_with(x, at, 0, BK_BOUNDS_FILL, at), SHAPE, "does not broadcast");
    assert_refused(bk_take(bk_iota(cx, BK_F32, 0), at, 0), INDEX, "an empty array");
    assert_refused(bk_take(x, bk_reshape(at, BK_SHAPE(1, 1, 1, 1, 1, 1, 1, 2)), 0), SHAPE,
                   "8 axes");
    assert_refused(bk_take_along_axis(x, at, 0), SHAPE, "the array's rank");
    assert_refused(bk_take_along_axis(x, bk_expand_dims(at, 0), 0), SHAPE, "the other axes");
    assert_refused(bk_gather(x, at, at, at), SHAPE, "more index arrays than axes");
    assert_refused(bk_gather(x, at, bk_iota(cx, BK_I32, 3)), SHAPE, "do not broadcast");
}

static void bad_reductions_and_products(bk_context cx) {
    bk_array x = bk_ones(cx, BK_F32, BK_SHAPE(2, 3));
    assert_refused(bk_sum(x, 2), SHAPE, "no axis 2");
    assert_refused(bk_sum(x, 0, -2), SHAPE, "listed twice");
    assert_refused(bk_reduce_all((bk_reduction)40, x), ARGUMENT, "no reduction");
    assert_refused(bk_argmax(bk_iota(cx, BK_F64, 0)), SHAPE, "argmax of f64 (0): there are no");
    assert_refused(bk_dot(x, bk_transpose(x)), SHAPE, "the shapes differ");
    assert_refused(bk_matmul(x, x), SHAPE, "the inner extents differ: 3 and 2");
    assert_refused(bk_matmul(x, bk_sum(x)), SHAPE, "rank 0");
    assert_refused(bk_diagonal(bk_flatten(x)), SHAPE, "not a matrix");
}

static void bad_draws(bk_context cx) {
    bk_key key = bk_seed(1);
    bk_shape shape = BK_SHAPE(4);
    assert_refused(bk_uniform(cx, key, BK_I32, shape), TYPE, "f32 or f64, not i32");
    assert_refused(bk_random_bits(cx, key, BK_U8, shape), TYPE, "u32 or u64, not u8");
    assert_refused(bk_normal(cx, bk_key_for((bk_generator)2, 1), BK_F32, shape), ARGUMENT,
                   "no generator");
    assert_refused(bk_randint(cx, key, BK_F32, shape, 0, 2), TYPE, "not an integer type");
    assert_refused(bk_randint(cx, key, BK_I32, shape, 3, 3), ARGUMENT, "from 3 up to 3");
    assert_refused(bk_randint(cx, key, BK_U8, shape, 0, 257), TYPE, "256 does not fit u8");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(bad_shapes_and_data),
        ON_REF(bad_reads),
        ON_REF(scalars_that_do_not_fit),
        ON_REF(bad_operations),
        ON_REF(bad_views),
        ON_REF(bad_gathers),
        ON_REF(bad_reductions_and_products),
        ON_REF(bad_draws),
    };
    return run_device_tests(tests);
}
