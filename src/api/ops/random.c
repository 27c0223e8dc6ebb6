/* Draws of random numbers. */
#include "api/ops/build.h"
#include "api/ops/keys.h"
#include "base/dtype.h"
#include "base/wide.h"

static bool check_draw(Call *call, bk_distribution distribution, bk_dtype dtype) {
    if (!call_check_dtype(call, dtype))
        return false;
    if ((unsigned)distribution > BK_NORMAL)
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no distribution", (int)distribution);
    else if (distribution == BK_BITS && dtype != BK_U32 && dtype != BK_U64)
        call_fail(call, BK_ERROR_TYPE, "random bits are u32 or u64, not %s", bk_dtype_name(dtype));
    else if (distribution != BK_BITS && !dtype_is_float(dtype))
        call_fail(call, BK_ERROR_TYPE, "this distribution is of f32 or f64, not %s",
                  bk_dtype_name(dtype));
    return !call_failed(call);
}

Node *build_random(Call *call, const bk_key *key, bk_distribution distribution, bk_dtype dtype,
                   const bk_shape *shape) {
    Key nodes = call_key(call, key);
    return check_draw(call, distribution, dtype)
               ? build_draw(call, &nodes, distribution, dtype, shape)
               : NULL;
}

/* The whole part of `span` times a fraction of 128 bits, whose first word is the high one. */
static Node *draw_below_wide(Call *call, bk_key key, const bk_shape *shape, Wide span) {
    key.offset *= 2;
    Node *words = build_random(call, &key, BK_BITS, BK_U64, &BK_SHAPE(shape_count(shape), 2));
    Node *high = build_slice_axis(call, words, 1, BK_AT(0));
    if (span > UINT64_MAX)
        return build_reshape(call, high, shape);
    uint64_t factor = (uint64_t)span;
    Node *low = build_slice_axis(call, words, 1, BK_AT(1));
    Node *middle = APPLY(call, mul, high, factor);
    Node *carry = APPLY(call, lt, APPLY(call, mad_hi, low, factor, middle), middle);
    return build_reshape(call, APPLY(call, mad_hi, high, factor, carry), shape);
}

static Wide call_bound(Call *call, const bk_operand *bound) {
    Term term = call_operand(call, bound);
    Wide value = 0;
    if (!wide_of_whole(term.scalar, &value) || !wide_fits(value - (value > 0)))
        call_fail(call, BK_ERROR_ARGUMENT, "a bound must be a whole number from -2^63 to 2^64");
    return value;
}

static Node *build_randint(Call *call, const bk_key *key, bk_dtype dtype, const bk_shape *shape,
                           Wide low, Wide high) {
    if (!call_check_pointer(call, key, "the key") || !call_check_dtype(call, dtype) ||
        !call_check_shape(call, shape))
        return NULL;
    if (dtype_is_float(dtype))
        return call_fail(call, BK_ERROR_TYPE, "%s is not an integer type", bk_dtype_name(dtype));
    if (low >= high)
        return call_fail(call, BK_ERROR_ARGUMENT, "there are no integers from %s up to %s",
                         wide_text(low).text, wide_text(high).text);
    build_term(call, term_of_scalar(wide_to_operand(low)), dtype); /* Both ends must fit. */
    build_term(call, term_of_scalar(wide_to_operand(high - 1)), dtype);

    Wide span = high - low;
    Node *draw =
        span <= UINT64_C(1) << 32
            ? APPLY(call, mul_hi, build_random(call, key, BK_BITS, BK_U64, shape), (uint64_t)span)
            : draw_below_wide(call, *key, shape, span);
    return build_cast(call, APPLY(call, add, draw, (uint64_t)low), dtype);
}

bk_array bk_random_at(const char *site, bk_context cx, const bk_key *key,
                      bk_distribution distribution, bk_dtype dtype, const bk_shape *shape) {
    Call call;
    call_begin(&call, site, "random");
    call_context(&call, cx);
    Node *draw = build_random(&call, key, distribution, dtype, shape);
    return call_finish(&call, build_sharded(&call, draw));
}

bk_array bk_randint_between_at(const char *site, bk_context cx, const bk_key *key, bk_dtype dtype,
                               const bk_shape *shape, const bk_operand *low,
                               const bk_operand *high) {
    Call call;
    call_begin(&call, site, "randint");
    call_context(&call, cx);
    Wide first = call_bound(&call, low), end = call_bound(&call, high);
    Node *draw = build_randint(&call, key, dtype, shape, first, end);
    return call_finish(&call, build_sharded(&call, draw));
}
