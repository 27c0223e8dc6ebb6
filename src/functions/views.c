/* Views that take one step for each axis. */
#include "functions/composite.h"

bk_array bk_flip_axes_at(const char *site, bk_array x, int count, const int *axes) {
    Composite call = composite_of(site, "flip_axes", BK_LIST(bk_array, x));
    x = composite_copy(call, x);
    count = axes ? count : bk_rank(x);
    if (axes && !composite_check_list(call, count, axes, "axes"))
        x = composite_poison(call);
    for (int i = 0; i < count; i++)
        x = bk_flip(x, axes ? axes[i] : i);
    return composite_finish(call, x);
}

static bk_array pad_sides(Composite call, bk_array x, bk_array constants, int count,
                          const int64_t *widths) {
    int rank = bk_rank(x);
    if (!composite_check_list(call, count, widths, "widths"))
        return composite_poison(call);
    if (count != 1 && count != 2 * rank)
        return REFUSE(call, BK_ERROR_ARGUMENT, "the number of widths is %d, not 1 or %d", count,
                      2 * rank);
    constants = bk_broadcast(constants, BK_SHAPE(rank, 2));
    x = composite_copy(call, x);
    for (int side = 0; side < 2 * rank; side++) {
        int64_t one_width[2 * BK_MAX_RANK] = {0};
        one_width[side] = widths[count == 1 ? 0 : side];
        bk_array constant = bk_slice(constants, BK_AT(side / 2), BK_AT(side % 2));
        x = bk_pad_at(call.site, x, BK_PAD_CONSTANT, BK_OPERAND_REF(constant), 2 * rank, one_width);
    }
    return x;
}

bk_array bk_pad_sides_at(const char *site, bk_array x, bk_array constants, int count,
                         const int64_t *widths) {
    Composite call = composite_of(site, "pad_sides", BK_LIST(bk_array, x, constants));
    return composite_finish(call, pad_sides(call, x, constants, count, widths));
}
