/* NumPy's elementwise functions that are not just an op of the table. */
#include "base/wide.h"
#include "functions/composite.h"

bk_array bk_square_at(const char *site, bk_array x) {
    return bk_apply_at(site, "mul", BK_OPERANDS(x, x));
}

bk_array bk_clip_at(const char *site, bk_array x, const bk_operand *low, const bk_operand *high) {
    Composite call = composite_of(site, "clip", BK_LIST(bk_array, x));
    x = low ? bk_maximum(x, *low) : composite_copy(call, x);
    return composite_finish(call, high ? bk_minimum(x, *high) : x);
}

bk_array bk_bitwise_count_at(const char *site, bk_array x) {
    Composite call = composite_of(site, "bitwise_count", BK_LIST(bk_array, x));
    return composite_finish(call, bk_popcount(bk_abs(x)));
}

static bk_operand is_up_to(Composite call, bk_operand count, int last) {
    Wide whole;
    if (wide_of_whole(count, &whole))
        return bk_operand_of_bool(whole >= 0 && whole <= last);
    return BK_OPERAND(bk_and(bk_ge(count, 0), bk_le(count, last)));
}

/* The sign in every bit. `x` may be narrower than the result, whose highest bit is `last`. */
static bk_operand sign_bits(Composite call, bk_operand x, int last) {
    Wide whole;
    if (wide_of_whole(x, &whole))
        return BK_OPERAND(whole < 0 ? -1 : 0);
    return BK_OPERAND(bk_shift_right(bk_shift_right(x, last), 1));
}

static bk_array shift(const char *site, bool is_left, const bk_operand *x,
                      const bk_operand *count) {
    const char *op = is_left ? "shift_left" : "shift_right";
    if (!x || !count) /* which the op reports, in the context of the other if it can */
        return bk_apply_at(site, op, x || count, x ? x : count);
    bk_array shifted = bk_apply_at(site, op, BK_OPERANDS(*x, *count));
    if (!bk_is_valid(shifted))
        return shifted;
    Composite call = composite_of(site, op, 1, &shifted);
    int last = 8 * (int)bk_dtype_size(bk_dtype_of(shifted)) - 1;
    bk_operand emptied = is_left ? BK_OPERAND(0) : sign_bits(call, *x, last);
    bk_array result = bk_select(is_up_to(call, *count, last), shifted, emptied);
    bk_release(shifted);
    return composite_finish(call, result);
}

bk_array bk_left_shift_at(const char *site, const bk_operand *x, const bk_operand *count) {
    return shift(site, true, x, count);
}

bk_array bk_right_shift_at(const char *site, const bk_operand *x, const bk_operand *count) {
    return shift(site, false, x, count);
}
