/* The functions that rearrange and pick elements. */
#include "api/formula/functions.h"
#include "api/formula/operations.h"

#include "beck/array.h"
#include "beck/linalg.h"
#include "beck/scatter.h"

enum { RESHAPE, BROADCAST };

static Value call_reshape(Evaluation *run, int variant, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    bk_shape shape =
        value_is_given(&arguments[1]) ? value_to_shape(run, &arguments[1]) : BK_SHAPE(-1);
    return value_of_array(variant == RESHAPE ? bk_reshape_at(NULL, x, &shape)
                                             : bk_broadcast_at(NULL, x, &shape));
}

static Value call_expand_dims(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    return value_of_array(bk_expand_dims_at(NULL, x, value_to_axis(run, &arguments[1])));
}

static Value call_transpose(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    if (!value_is_given(&arguments[1]))
        return value_of_array(bk_transpose_at(NULL, x));
    int axes[BK_MAX_RANK];
    int count = value_to_axes(run, &arguments[1], axes);
    return value_of_array(bk_permute_at(NULL, x, count, axes));
}

static Value call_flip(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    int axes[BK_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    int count =
        value_is_given(&arguments[1]) ? value_to_axes(run, &arguments[1], axes) : bk_rank(x);
    for (int i = 0; i < count; i++)
        x = bk_flip_at(NULL, x, axes[i]);
    return value_of_array(x);
}

static Value call_roll(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    bk_shape shape = bk_shape_of(x);
    int64_t shift = value_to_integer(run, &arguments[1]);
    int axis = axis_or_flatten(run, &arguments[2], &x);
    return value_of_array(bk_reshape_at(NULL, bk_roll_at(NULL, x, shift, axis), &shape));
}

/* NumPy's forms: one width, one pair for every axis, or a pair for each. Returns their number. */
static int pad_widths(Evaluation *run, const Value *value, int rank, int64_t *widths) {
    if (value->kind != VALUE_LIST) {
        widths[0] = value_to_integer(run, value);
        return 1;
    }
    bool is_nested = value->list.count > 0 && value->list.items[0].kind == VALUE_LIST;
    const Value *pairs = is_nested ? value->list.items : value;
    int pair_count = is_nested ? value->list.count : 1;
    for (int axis = 0; axis < rank; axis++) {
        bool fits = pair_count == 1 || pair_count == rank;
        const Value *pair = &pairs[fits && pair_count > 1 ? axis : 0];
        if (!fits || pair->kind != VALUE_LIST || pair->list.count != 2) {
            evaluation_fail(run, value->at, BK_ERROR_ARGUMENT,
                            "expected a width, a pair (before, after), or a pair for each axis");
            return 0;
        }
        for (int side = 0; side < 2; side++)
            widths[2 * axis + side] = value_to_integer(run, &pair->list.items[side]);
    }
    return 2 * rank;
}

/* NumPy's pair of constants, before and after, or a pair for each axis. Later axes take corners. */
static bk_array pad_sides(bk_array x, bk_array constants, int count, const int64_t *widths) {
    int rank = bk_rank(x);
    constants = bk_broadcast_at(NULL, constants, &BK_SHAPE(rank, 2));
    for (int side = 0; side < 2 * rank; side++) {
        int64_t one_width[2 * BK_MAX_RANK] = {0};
        one_width[side] = widths[count == 1 ? 0 : side];
        bk_array constant =
            bk_slice_at(NULL, constants, BK_LIST(bk_range, BK_AT(side / 2), BK_AT(side % 2)));
        x = bk_pad_at(NULL, x, BK_PAD_CONSTANT, BK_OPERAND_REF(constant), 2 * rank, one_width);
    }
    return x;
}

static Value call_pad(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    static const char *const modes[] = {[BK_PAD_CONSTANT] = "constant",
                                        [BK_PAD_EDGE] = "edge",
                                        [BK_PAD_REFLECT] = "reflect",
                                        [BK_PAD_WRAP] = "wrap",
                                        NULL};
    bk_array x = value_to_array(run, &arguments[0]);
    int64_t widths[2 * BK_MAX_RANK] = {0};
    int count = pad_widths(run, &arguments[1], bk_rank(x), widths);
    bk_pad_mode mode = (bk_pad_mode)value_to_choice(run, &arguments[2], modes);
    bk_operand value =
        value_is_given(&arguments[3]) ? value_to_operand(run, &arguments[3]) : BK_OPERAND(0);
    if (mode == BK_PAD_CONSTANT && value.kind == BK_OPERAND_ARRAY && bk_rank(value.as.array) > 0)
        return value_of_array(pad_sides(x, value.as.array, count, widths));
    return value_of_array(bk_pad_at(NULL, x, mode, &value, count, widths));
}

enum { CONCATENATE, STACK };

static Value call_join(Evaluation *run, int variant, const Value *arguments) {
    const Value *pieces = &arguments[0];
    if (pieces->kind != VALUE_LIST)
        return evaluation_expect(run, pieces, "a list of arrays, such as (a, b)");
    int count = pieces->list.count;
    bk_array *arrays = ARENA_NEW(run->arena, bk_array, count);
    const Value *along = &arguments[1];
    bool flattens = variant == CONCATENATE && along->kind == VALUE_NONE && !along->is_left_out;
    for (int i = 0; i < count; i++) {
        arrays[i] = value_to_array(run, &pieces->list.items[i]);
        if (flattens)
            arrays[i] = bk_reshape_at(NULL, arrays[i], &BK_SHAPE(-1));
    }
    int axis = value_is_given(along) ? value_to_axis(run, along) : 0;
    if (count == 0)
        return evaluation_fail(run, pieces->at, BK_ERROR_ARGUMENT, "there is nothing to join");
    return value_of_array(variant == STACK ? bk_stack_at(NULL, axis, count, arrays)
                                           : bk_concatenate_at(NULL, axis, count, arrays));
}

static Value call_diagonal(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    return value_of_array(bk_diagonal_at(NULL, value_to_array_or_sparse(run, arguments)));
}

static bk_bounds bounds_from(Evaluation *run, const Value *mode) {
    static const char *const modes[] = {[BK_BOUNDS_ERROR] = "raise",
                                        [BK_BOUNDS_CLAMP] = "clip",
                                        [BK_BOUNDS_WRAP] = "wrap",
                                        [BK_BOUNDS_FILL] = "fill",
                                        NULL};
    return (bk_bounds)value_to_choice(run, mode, modes);
}

enum { WHOLE_SLICES, ALONG_AXIS };

static Value call_take(Evaluation *run, int variant, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]), indices = value_to_array(run, &arguments[1]);
    int axis = axis_or_flatten(run, &arguments[2], &x);
    bk_bounds bounds = bounds_from(run, &arguments[3]);
    bk_operand fill =
        value_is_given(&arguments[4]) ? value_to_operand(run, &arguments[4]) : BK_OPERAND(0);
    const char *site = bounds == BK_BOUNDS_ERROR ? evaluation_lasting_site(run) : NULL;
    return value_of_array(variant == ALONG_AXIS
                              ? bk_take_along_axis_at(site, x, indices, axis, bounds, &fill)
                              : bk_take_at(site, x, indices, axis, bounds, &fill));
}

static Value call_scatter(Evaluation *run, int combine, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]), indices = value_to_array(run, &arguments[1]);
    bk_operand values = value_to_operand(run, &arguments[2]);
    int axis = value_is_given(&arguments[3]) ? value_to_axis(run, &arguments[3]) : 0;
    bk_bounds bounds = bounds_from(run, &arguments[4]);
    const char *site = bounds == BK_BOUNDS_ERROR ? evaluation_lasting_site(run) : NULL;
    return value_of_array(bk_put_at(site, x, &values, indices, axis, (bk_combine)combine, bounds));
}

static Value call_flatnonzero(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    return value_of_array(bk_nonzero_at(NULL, value_to_array(run, arguments)));
}

/* A tuple of the positions along each axis. */
static Value call_nonzero(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, arguments);
    bk_shape shape = bk_shape_of(x);
    if (shape.rank == 0)
        return evaluation_expect(run, arguments, "an array with an axis");
    Value positions[BK_MAX_RANK];
    positions[shape.rank - 1] = value_of_array(bk_nonzero_at(NULL, x));
    for (int axis = shape.rank - 1; axis > 0; axis--) {
        Value extent = value_of_integer(shape.dims[axis]);
        positions[axis - 1] = OPERATE(run, floor_div, positions[axis], extent);
        positions[axis] = OPERATE(run, mod, positions[axis], extent);
    }
    for (int axis = 0; axis < shape.rank; axis++)
        positions[axis].at = run->at;
    return value_collect(run, positions, shape.rank, true);
}

/* clang-format off */
const Function shaping_functions[] = {
    {"reshape",         call_reshape,     RESHAPE,       2, {"x", "*shape"}},
    {"ravel",           call_reshape,     RESHAPE,       1, {"x"}},
    {"broadcast_to",    call_reshape,     BROADCAST,     2, {"x", "*shape"}},
    {"expand_dims",     call_expand_dims, 0,             2, {"x", "#axis"}},
    {"transpose",       call_transpose,   0,             1, {"x", "*axes"}},
    {"flip",            call_flip,        0,             1, {"x", "*axis"}},
    {"roll",            call_roll,        0,             2, {"x", "#shift", "#axis"}},
    {"pad",             call_pad,         0,             2, {"x", "#pad_width", "mode", "constant_values"}},
    {"concatenate",     call_join,        CONCATENATE,   1, {"+arrays", "#axis"}},
    {"stack",           call_join,        STACK,         1, {"+arrays", "#axis"}},
    {"diagonal",        call_diagonal,    0,             1, {"x"}},
    {"take",            call_take,        WHOLE_SLICES,  2, {"x", "#indices", "#axis", "mode", "fill_value"}},
    {"take_along_axis", call_take,        ALONG_AXIS,    3, {"x", "#indices", "#axis", "mode", "fill_value"}},
    {"scatter",         call_scatter,     BK_REPLACE,    3, {"x", "#indices", "values", "#axis", "mode"}},
    {"scatter_add",     call_scatter,     BK_ACCUMULATE, 3, {"x", "#indices", "values", "#axis", "mode"}},
    {"flatnonzero",     call_flatnonzero, 0,             1, {"#x"}},
    {"nonzero",         call_nonzero,     0,             1, {"#x"}},
    {0},
};
/* clang-format on */
