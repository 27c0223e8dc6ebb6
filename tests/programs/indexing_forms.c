/* Gathers, scatters and their kin. */
#include "programs/forms.h"

#include <inttypes.h>

static const char *const bounds_names[] = {"BK_BOUNDS_ERROR", "BK_BOUNDS_CLAMP", "BK_BOUNDS_WRAP",
                                           "BK_BOUNDS_FILL"};
static const char *const combine_names[] = {"BK_REPLACE", "BK_ACCUMULATE"};

/* Only filling has an answer for an empty axis. */
static bk_bounds draw_bounds(Run *run, int64_t count) {
    int bounds = dice_below(run->dice, COUNT_OF(bounds_names));
    return count > 0 ? (bk_bounds)bounds : BK_BOUNDS_FILL;
}

/* In range where a bad index is an error. Otherwise somewhat beyond, or anything at all. */
static Value draw_indices(Run *run, int slot, bk_shape shape, int64_t extent, bk_bounds bounds) {
    static const bk_dtype types[] = {BK_I32, BK_I32, BK_I64, BK_I64, BK_U32, BK_U64, BK_U8};
    bk_dtype dtype = DICE_PICK(run->dice, types);
    bool is_checked = bounds == BK_BOUNDS_ERROR;
    if (dice_chance(run->dice, 40) && !is_checked)
        return draw_operand(run, slot, dtype, shape);
    int64_t margin = is_checked ? 0 : 2 + extent / 8;
    int64_t top = dice_chance(run->values, 20) ? min_i64(extent, 3) : extent;
    int64_t low = -margin, high = top - 1 + margin;
    int seed = dice_below(run->values, 1000);
    return value_of(sample_integers(run->cx, dtype, shape, low, high, (uint64_t)seed),
                    code("sample_integers(cx, %s, %s, %" PRId64 ", %" PRId64 ", %d)",
                         code_of_dtype(dtype).text, code_of_shape(&shape).text, low, high, seed));
}

/* Elements of an array, chosen in one of the three ways that gathers and scatters share. */
typedef struct {
    bk_bounds bounds;
    int axis, count;
    Value indices[2];
    bk_array arrays[2];
    bk_shape shape; /* of what is chosen */
} Selection;

static int64_t count_without(const bk_shape *shape, AxisSet axes) {
    bk_shape rest = shape_without(shape, axes);
    return shape_count(&rest);
}

/* Index arrays of a new shape replace `count` axes from `axis` on. */
static Selection select_axes(Run *run, const Value *x, int axis, int count) {
    Selection chosen = {draw_bounds(run, x->count), axis, count, .shape = {0}};
    int64_t others = count_without(&x->shape, ((1U << count) - 1) << axis);
    bk_shape shape = draw_shape(run->dice, max_i64(run_limit(run) / max_i64(others, 1), 1));
    shape.rank = (int)min_i64(shape.rank, BK_MAX_RANK - x->shape.rank + count);
    for (int i = 0; i < count; i++) {
        bk_shape own = i == 0 ? shape : draw_thinner(run->dice, shape);
        chosen.indices[i] = draw_indices(run, 1 + i, own, x->shape.dims[axis + i], chosen.bounds);
        chosen.arrays[i] = chosen.indices[i].array;
    }
    for (int i = 0; i < axis; i++)
        chosen.shape.dims[chosen.shape.rank++] = x->shape.dims[i];
    for (int i = 0; i < shape.rank; i++)
        chosen.shape.dims[chosen.shape.rank++] = shape.dims[i];
    for (int i = axis + count; i < x->shape.rank; i++)
        chosen.shape.dims[chosen.shape.rank++] = x->shape.dims[i];
    return chosen;
}

static Selection select_one_axis(Run *run, const Value *x) {
    return select_axes(run, x, dice_below(run->dice, x->shape.rank), 1);
}

static Selection select_leading_axes(Run *run, const Value *x) {
    return select_axes(run, x, 0, x->shape.rank > 1 ? 2 : 1);
}

static Selection select_along_axis(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank);
    Selection chosen = {draw_bounds(run, x->count), axis, 1, .shape = x->shape};
    if (dice_chance(run->dice, 50))
        chosen.shape.dims[axis] = draw_factor(run, count_without(&x->shape, 1U << axis));
    chosen.indices[0] = draw_indices(run, 1, chosen.shape, x->shape.dims[axis], chosen.bounds);
    chosen.arrays[0] = chosen.indices[0].array;
    return chosen;
}

static bk_array take(Run *run, const Value *x) {
    bool is_along = dice_chance(run->dice, 40);
    Selection at = is_along ? select_along_axis(run, x) : select_one_axis(run, x);
    Value fill = draw_scalar(run, x->dtype);
    SAY_CALL(run, "bk_take%s_with(%s, %s, %d, %s, %s)", is_along ? "_along_axis" : "", x->code.text,
             at.indices[0].code.text, at.axis, bounds_names[at.bounds], fill.code.text);
    return (is_along ? bk_take_along_axis_at : bk_take_at)(BK_HERE, x->array, at.arrays[0], at.axis,
                                                           at.bounds, &fill.operand);
}

static bk_array gather(Run *run, const Value *x) {
    Selection at = select_leading_axes(run, x);
    Value fill = draw_scalar(run, x->dtype);
    SAY_CALL(run, "bk_gather_with(%s, %s, %s, %s)", x->code.text, bounds_names[at.bounds],
             fill.code.text, code_of_values(at.count, at.indices).text);
    return bk_gather_at(BK_HERE, x->array, at.bounds, &fill.operand, at.count, at.arrays);
}

static bk_array put(Run *run, const Value *x) {
    bool is_along = dice_chance(run->dice, 40);
    bk_combine combine = dice_chance(run->dice, 50) ? BK_REPLACE : BK_ACCUMULATE;
    Selection at = is_along ? select_along_axis(run, x) : select_one_axis(run, x);
    Value values = draw_filling(run, 3, x->dtype, at.shape);
    SAY_CALL(run, "bk_put%s_with(%s, %s, %s, %d, %s, %s)", is_along ? "_along_axis" : "",
             x->code.text, values.code.text, at.indices[0].code.text, at.axis,
             combine_names[combine], bounds_names[at.bounds]);
    return (is_along ? bk_put_along_axis_at : bk_put_at)(BK_HERE, x->array, &values.operand,
                                                         at.arrays[0], at.axis, combine, at.bounds);
}

static bk_array scatter(Run *run, const Value *x) {
    bk_combine combine = dice_chance(run->dice, 50) ? BK_REPLACE : BK_ACCUMULATE;
    Selection at = select_leading_axes(run, x);
    Value values = draw_filling(run, 3, x->dtype, at.shape);
    SAY_CALL(run, "bk_scatter_with(%s, %s, %s, %s, %s)", x->code.text, values.code.text,
             combine_names[combine], bounds_names[at.bounds],
             code_of_values(at.count, at.indices).text);
    return bk_scatter_at(BK_HERE, x->array, &values.operand, combine, at.bounds, at.count,
                         at.arrays);
}

static bk_array bincount(Run *run, const Value *x) {
    int64_t bins = draw_factor(run, 1);
    bk_bounds bounds = draw_bounds(run, bins);
    Value indices = draw_indices(run, 1, x->shape, bins, bounds);
    Value one = {.operand = BK_OPERAND(1), .code = {"1"}};
    const Value *weights = dice_chance(run->dice, 70) ? x : &one;
    SAY_CALL(run, "bk_bincount_with(%s, %s, %" PRId64 ", %s)", indices.code.text,
             weights->code.text, bins, bounds_names[bounds]);
    return bk_bincount_with(indices.array, weights->operand, bins, bounds);
}

static bk_array compact(Run *run, const Value *x) {
    if (dice_chance(run->dice, 25)) {
        SAY_CALL(run, "bk_nonzero(%s)", x->code.text);
        return bk_nonzero(x->array);
    }
    bk_shape shape = x->shape;
    shape.rank = 1 + dice_below(run->dice, shape.rank);
    Value mask = draw_operand(run, 1, BK_BOOL, shape);
    SAY_CALL(run, "bk_compact(%s, %s)", x->code.text, mask.code.text);
    return bk_compact(x->array, mask.array);
}

const Form indexing_forms[] = {
    {"take", take, ROLE_ALONG_AXES, 32, 0},
    {"gather", gather, ROLE_ALONG_AXES, 14, 0},
    {"put", put, ROLE_ALONG_AXES, 9, 3},
    {"scatter", scatter, ROLE_ALONG_AXES, 7, 3},
    {"bincount", bincount, ROLE_OPERATION, 4, 3},
    {"compact", compact, ROLE_ALONG_AXES, 5, 3},
    {0},
};
