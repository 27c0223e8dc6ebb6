/* Rearrangements. They copy nothing themselves: each fuses into whatever consumes it. */
#ifndef BECK_VIEWS_H
#define BECK_VIEWS_H

#include "beck/types.h"

/* The same elements in another shape. One extent may be -1, to be inferred. */
#define bk_reshape(x, shape) bk_reshape_at(BK_HERE, x, BK_ITEMS(bk_shape, shape))
#define bk_flatten(x) bk_reshape(x, BK_SHAPE(-1))
BK_API bk_array bk_reshape_at(const char *site, bk_array x, const bk_shape *shape);

/* NumPy's axis=None, for a scan, sort, quantile, take, roll or concatenation: it works along the
 * flattened array. A roll gives the shape back. */
#define BK_FLAT INT32_MIN

/* Inserts an axis of extent 1, which becomes axis number `axis` of the result. */
#define bk_expand_dims(x, axis) bk_expand_dims_at(BK_HERE, x, axis)
BK_API bk_array bk_expand_dims_at(const char *site, bk_array x, int axis);

/* Repeats `x` along new leading axes and along its axes of extent 1. */
#define bk_broadcast(x, shape) bk_broadcast_at(BK_HERE, x, BK_ITEMS(bk_shape, shape))
BK_API bk_array bk_broadcast_at(const char *site, bk_array x, const bk_shape *shape);

/* Reverses the order of the axes. */
#define bk_transpose(x) bk_transpose_at(BK_HERE, x)
BK_API bk_array bk_transpose_at(const char *site, bk_array x);
/* Axis i of the result is the i-th listed axis of `x`. */
#define bk_permute(x, ...) bk_permute_at(BK_HERE, x, BK_LIST(int, __VA_ARGS__))
BK_API bk_array bk_permute_at(const char *site, bk_array x, int count, const int *axes);

/* One subscript of a slice, with Python's meaning: negative positions count from the end, and
 * ranges are clipped to the axis. */
typedef enum bk_range_kind {
    BK_RANGE_SPAN,
    BK_RANGE_INDEX,
    BK_RANGE_NEW_AXIS,
    BK_RANGE_ELLIPSIS, /* this and the next are for bk_subscript alone */
    BK_RANGE_ARRAY
} bk_range_kind;

/* Made by the macros below. */
typedef struct bk_range {
    bk_range_kind kind;
    int64_t start, stop, step;
} bk_range;

/* What those macros share. */
static inline bk_range bk_make_range(bk_range_kind kind, int64_t start, int64_t stop,
                                     int64_t step) {
    bk_range range = {kind, start, stop, step};
    return range;
}

#define BK_END INT64_MIN /* a start or stop left out */
#define BK_STEP(start, stop, step) bk_make_range(BK_RANGE_SPAN, start, stop, step)
#define BK_RANGE(start, stop) BK_STEP(start, stop, 1)
#define BK_ALL BK_RANGE(BK_END, BK_END)
#define BK_AT(index) bk_make_range(BK_RANGE_INDEX, index, 0, 0) /* drops the axis */
#define BK_NEW_AXIS bk_make_range(BK_RANGE_NEW_AXIS, 0, 0, 0)

/* x[1:-1, 3] is bk_slice(x, BK_RANGE(1, -1), BK_AT(3)). Axes without a subscript stay whole. */
#define bk_slice(x, ...) bk_slice_at(BK_HERE, x, BK_LIST(bk_range, __VA_ARGS__))
BK_API bk_array bk_slice_at(const char *site, bk_array x, int count, const bk_range *ranges);

/* `x` with a slice replaced by `value`, which broadcasts. In place when `x` is needed no more. */
#define bk_set_slice(x, value, ...) \
    bk_set_slice_at(BK_HERE, x, BK_OPERAND_REF(value), BK_LIST(bk_range, __VA_ARGS__))
BK_API bk_array bk_set_slice_at(const char *site, bk_array x, const bk_operand *value, int count,
                                const bk_range *ranges);

/* Reverses an axis. */
#define bk_flip(x, axis) bk_flip_at(BK_HERE, x, axis)
BK_API bk_array bk_flip_at(const char *site, bk_array x, int axis);
/* Moves elements `shift` places up an axis; those that fall off the end return at the start. */
#define bk_roll(x, shift, axis) bk_roll_at(BK_HERE, x, shift, axis)
BK_API bk_array bk_roll_at(const char *site, bk_array x, int64_t shift, int axis);

/* NumPy's modes of the same names. */
typedef enum bk_pad_mode { BK_PAD_CONSTANT, BK_PAD_EDGE, BK_PAD_REFLECT, BK_PAD_WRAP } bk_pad_mode;

/* Widens `x`. The widths are one for every side, or `before, after` for each axis in turn. */
#define bk_pad(x, mode, ...) \
    bk_pad_at(BK_HERE, x, mode, BK_OPERAND_REF(0), BK_LIST(int64_t, __VA_ARGS__))
/* Pads with a constant other than zero. */
#define bk_pad_with(x, value, ...) \
    bk_pad_at(BK_HERE, x, BK_PAD_CONSTANT, BK_OPERAND_REF(value), BK_LIST(int64_t, __VA_ARGS__))
BK_API bk_array bk_pad_at(const char *site, bk_array x, bk_pad_mode mode, const bk_operand *value,
                          int count, const int64_t *widths);

/* Joins arrays along an axis they have, or along a new one. */
#define bk_concatenate(axis, ...) bk_concatenate_at(BK_HERE, axis, BK_LIST(bk_array, __VA_ARGS__))
#define bk_stack(axis, ...) bk_stack_at(BK_HERE, axis, BK_LIST(bk_array, __VA_ARGS__))
BK_API bk_array bk_concatenate_at(const char *site, int axis, int count, const bk_array *arrays);
BK_API bk_array bk_stack_at(const char *site, int axis, int count, const bk_array *arrays);

#endif
