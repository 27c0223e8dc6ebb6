/* Steps that rearrange. */
#include "programs/forms.h"

#include <inttypes.h>

/* Merges neighbouring axes, or deals the factors of the count out afresh. */
static bk_array reshape(Run *run, const Value *x) {
    bk_shape shape = x->shape;
    if (shape.rank > 1 && dice_chance(run->dice, 40)) {
        int axis = dice_below(run->dice, shape.rank - 1);
        shape.dims[axis + 1] *= shape.dims[axis];
        shape = shape_without(&shape, 1U << axis);
    } else {
        shape = BK_SHAPE(1, 1, 1, 1);
        shape.rank = 1 + dice_below(run->dice, 4);
        int64_t left = x->count;
        for (int64_t factor = 2; factor * factor <= left; factor++)
            for (; left % factor == 0; left /= factor)
                shape.dims[dice_below(run->dice, shape.rank)] *= factor;
        shape.dims[dice_below(run->dice, shape.rank)] *= left;
    }
    SAY_CALL(run, "bk_reshape(%s, %s)", x->code.text, code_of_shape(&shape).text);
    return bk_reshape(x->array, shape);
}

static bk_array expand_dims(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank + 1);
    SAY_CALL(run, "bk_expand_dims(%s, %d)", x->code.text, axis);
    return bk_expand_dims(x->array, axis);
}

static bk_array broadcast(Run *run, const Value *x) {
    int added = x->shape.rank < BK_MAX_RANK && dice_chance(run->dice, 70);
    bk_shape shape = {x->shape.rank + added, {1}};
    for (int axis = 0; axis < x->shape.rank; axis++)
        shape.dims[added + axis] = x->shape.dims[axis];
    for (int axis = shape.rank - 1; axis >= 0; axis--)
        if (shape.dims[axis] == 1)
            shape.dims[axis] = draw_factor(run, shape_count(&shape));
    SAY_CALL(run, "bk_broadcast(%s, %s)", x->code.text, code_of_shape(&shape).text);
    return bk_broadcast(x->array, shape);
}

static bk_array permute(Run *run, const Value *x) {
    if (x->shape.rank < 3 || dice_chance(run->dice, 25)) {
        SAY_CALL(run, "bk_transpose(%s)", x->code.text);
        return bk_transpose(x->array);
    }
    int axes[BK_MAX_RANK];
    draw_order(run->dice, x->shape.rank, axes);
    SAY_CALL(run, "bk_permute(%s, %s)", x->code.text, code_of_ints(x->shape.rank, axes).text);
    return bk_permute_at(BK_HERE, x->array, x->shape.rank, axes);
}

static Code code_of_end(int64_t end) {
    return end == BK_END ? code("BK_END") : code("%" PRId64, end);
}

static Code code_of_range(const bk_range *range) {
    if (range->kind == BK_RANGE_INDEX)
        return code("BK_AT(%" PRId64 ")", range->start);
    if (range->start == BK_END && range->stop == BK_END && range->step == 1)
        return code("BK_ALL");
    return code("BK_STEP(%s, %s, %" PRId64 ")", code_of_end(range->start).text,
                code_of_end(range->stop).text, range->step);
}

/* Mostly trims a little from each end, as a stencil does. */
static bk_range draw_range(Dice *dice, int64_t extent) {
    static const int64_t steps[] = {1, 1, 1, 1, 1, 1, 2, 3, -1, -1, -2, 7};
    if (dice_chance(dice, 30))
        return BK_ALL;
    if (dice_chance(dice, 15) && extent > 0)
        return BK_AT(dice_between(dice, -extent, extent - 1));
    int64_t reach = dice_chance(dice, 70) ? min_i64(2, extent / 2) : extent / 2;
    int64_t head = dice_between(dice, 0, reach), tail = dice_between(dice, 0, reach);
    int64_t step = DICE_PICK(dice, steps);
    if (step > 0)
        return BK_STEP(head, tail > 0 ? -tail : BK_END, step);
    return BK_STEP(-1 - tail, head > 0 ? head - 1 : BK_END, step);
}

static Code draw_ranges(Run *run, const bk_shape *shape, bk_range ranges[BK_MAX_RANK]) {
    Code list = {""};
    for (int axis = 0; axis < shape->rank; axis++) {
        ranges[axis] = draw_range(run->dice, shape->dims[axis]);
        code_add(&list, code_of_range(&ranges[axis]));
    }
    return list;
}

static bk_array slice(Run *run, const Value *x) {
    bk_range ranges[BK_MAX_RANK];
    Code list = draw_ranges(run, &x->shape, ranges);
    SAY_CALL(run, "bk_slice(%s, %s)", x->code.text, list.text);
    return spelt_slice(run, x->array, x->shape.rank, ranges);
}

/* The value is often another part of `x`, which a store in place would overwrite. */
static bk_array set_slice(Run *run, const Value *x) {
    bk_range ranges[BK_MAX_RANK];
    Code list = draw_ranges(run, &x->shape, ranges);
    int rank = x->shape.rank, axis = dice_below(run->dice, rank);
    bool overlaps = dice_chance(run->dice, 30);
    bk_array source = overlaps ? bk_roll(x->array, 1, axis) : x->array;
    Value value = value_of(bk_slice_at(BK_HERE, source, rank, ranges),
                           code("bk_slice(bk_roll(%s, 1, %d), %s)", x->code.text, axis, list.text));
    if (!overlaps) {
        bk_release(value.array);
        value = draw_filling(run, 1, x->dtype, value.shape);
    }
    SAY_CALL(run, "bk_set_slice(%s, %s, %s)", x->code.text, value.code.text, list.text);
    return spelt_set_slice(run, x->array, &value.operand, rank, ranges);
}

static bk_array flip(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank);
    SAY_CALL(run, "bk_flip(%s, %d)", x->code.text, axis);
    return spelt_flip(run, x->array, axis);
}

static bk_array roll(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank);
    int64_t reach = dice_chance(run->dice, 50) ? 2 : 2 * x->shape.dims[axis];
    int64_t shift = dice_between(run->values, -reach, reach);
    SAY_CALL(run, "bk_roll(%s, %" PRId64 ", %d)", x->code.text, shift, axis);
    return spelt_roll(run, x->array, shift, axis);
}

static bk_array pad(Run *run, const Value *x) {
    static const char *const names[] = {"CONSTANT", "EDGE", "REFLECT", "WRAP"};
    int mode = x->count > 0 ? dice_below(run->dice, COUNT_OF(names)) : BK_PAD_CONSTANT;
    int64_t widths[2 * BK_MAX_RANK];
    bk_shape shape = x->shape;
    Code list = {""};
    for (int side = 0; side < 2 * shape.rank; side++) {
        int64_t width = dice_between(run->dice, 0, dice_chance(run->dice, 85) ? 2 : 11);
        bk_shape wider = shape;
        wider.dims[side / 2] += width;
        bool fits = shape_count(&wider) <= 2 * run_limit(run);
        widths[side] = fits ? width : 0;
        shape = fits ? wider : shape;
        code_add(&list, code("%" PRId64, widths[side]));
    }
    Value value = draw_scalar(run, x->dtype);
    if (mode == BK_PAD_CONSTANT)
        SAY_CALL(run, "bk_pad_with(%s, %s, %s)", x->code.text, value.code.text, list.text);
    else
        SAY_CALL(run, "bk_pad(%s, BK_PAD_%s, %s)", x->code.text, names[mode], list.text);
    return bk_pad_at(BK_HERE, x->array, (bk_pad_mode)mode, &value.operand, 2 * shape.rank, widths);
}

static bk_array join(Run *run, const Value *x) {
    bool stacks = x->shape.rank == 0 || dice_chance(run->dice, 25);
    int axis = dice_below(run->dice, x->shape.rank + stacks);
    int count = (int)dice_between(run->dice, 2, MAX_OPERANDS - 1);
    int place = dice_below(run->dice, count);
    if (x->count > run_limit(run))
        return NO_ARRAY;
    Value pieces[MAX_OPERANDS];
    bk_array arrays[MAX_OPERANDS];
    for (int i = 0; i < count; i++) {
        bk_shape shape = x->shape;
        if (!stacks && dice_chance(run->dice, 50))
            shape.dims[axis] = dice_between(run->dice, 0, min_i64(shape.dims[axis] + 1, 5));
        pieces[i] = i == place ? *x : draw_operand(run, 1 + i, x->dtype, shape);
        arrays[i] = pieces[i].array;
    }
    SAY_CALL(run, "bk_%s(%d, %s)", stacks ? "stack" : "concatenate", axis,
             code_of_values(count, pieces).text);
    return (stacks ? bk_stack_at : bk_concatenate_at)(BK_HERE, axis, count, arrays);
}

const Form view_forms[] = {
    {"reshape", reshape, ROLE_OPERATION, 35, 0},
    {"expand_dims", expand_dims, ROLE_OPERATION, 8, 0},
    {"broadcast", broadcast, ROLE_OPERATION, 22, 0},
    {"permute", permute, ROLE_OPERATION, 35, 0},
    {"slice", slice, ROLE_ALONG_AXES, 45, 0},
    {"set_slice", set_slice, ROLE_ALONG_AXES, 30, 0},
    {"flip", flip, ROLE_ALONG_AXES, 14, 0},
    {"roll", roll, ROLE_ALONG_AXES, 20, 0},
    {"pad", pad, ROLE_ALONG_AXES, 28, 0},
    {"join", join, ROLE_OPERATION, 26, 0},
    {0},
};
