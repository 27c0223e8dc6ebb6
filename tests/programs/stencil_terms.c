/* The expressions of a random scheme of stencils. */
#include "programs/stencil.h"

#include <inttypes.h>

#include "programs/forcing.h"

Value scheme_name(Scheme *scheme, bk_array array, Code expression) {
    say(scheme->run, "    bk_array t%d = %s;\n", scheme->temporaries, expression.text);
    return value_of(array, code("t%d", scheme->temporaries++));
}

Value scheme_variable(const Scheme *scheme, int index) {
    return value_of(scheme->arrays[index], code("s[%d]", index));
}

void whole_ranges(bk_range ranges[BK_MAX_RANK]) {
    for (int axis = 0; axis < BK_MAX_RANK; axis++)
        ranges[axis] = BK_ALL;
}

static Code code_of_ranges(int count, const bk_range *ranges) {
    Code list = {""};
    for (const bk_range *range = ranges; range < ranges + count; range++)
        code_add(&list, range->kind == BK_RANGE_INDEX ? code("BK_AT(%" PRId64 ")", range->start)
                        : range->start == BK_END
                            ? code("BK_ALL")
                            : code("BK_STEP(%" PRId64 ", %" PRId64 ", %" PRId64 ")", range->start,
                                   range->stop, range->step));
    return list;
}

Value scheme_slice(Scheme *scheme, const Value *x, const bk_range *ranges) {
    int rank = x->shape.rank;
    return scheme_name(scheme, bk_slice_at(BK_HERE, x->array, rank, ranges),
                       code("bk_slice(%s, %s)", x->code.text, code_of_ranges(rank, ranges).text));
}

Value scheme_set_slice(Scheme *scheme, const Value *x, const Value *value, const bk_range *ranges) {
    int rank = x->shape.rank;
    return scheme_name(scheme, bk_set_slice_at(BK_HERE, x->array, &value->operand, rank, ranges),
                       code("bk_set_slice(%s, %s, %s)", x->code.text, value->code.text,
                            code_of_ranges(rank, ranges).text));
}

static Value slice_axis(Scheme *scheme, const Value *x, int axis, bk_range range) {
    bk_range ranges[BK_MAX_RANK];
    whole_ranges(ranges);
    ranges[axis] = range;
    return scheme_slice(scheme, x, ranges);
}

bk_shape coarsened(bk_shape grid) {
    for (int axis = 0; axis < grid.rank; axis++)
        if (grid.dims[axis] / 2 >= SHORTEST_MESH_AXIS + 4)
            grid.dims[axis] /= 2;
    return grid;
}

static Value apply(Scheme *scheme, const char *op, const Value *a, const Value *b) {
    return scheme_name(scheme, bk_apply(op, a->operand, b->operand),
                       code("bk_apply(\"%s\", %s, %s)", op, a->code.text, b->code.text));
}

static Value number(double value) {
    return (Value){.operand = BK_OPERAND(value), .code = code("%#.17g", value)};
}

Value draw_mixture(Scheme *scheme, const Value *a, const Value *b) {
    static const char *const ops[] = {"add", "add", "add", "sub", "sub", "sub", "minimum"};
    if (a->dtype == BK_BOOL)
        return apply(scheme, dice_chance(&scheme->dice, 85) ? "logical_xor" : "logical_or", a, b);
    Value mixture = apply(scheme, DICE_PICK(&scheme->dice, ops), a, b);
    if (!dtype_is_float(a->dtype) || dice_chance(&scheme->dice, 40))
        return mixture;
    Value weight = number(0.3 + 0.4 * dice_fraction(&scheme->values));
    return apply(scheme, "mul", &mixture, &weight);
}

Value draw_amplitude(Scheme *scheme, bk_dtype dtype) {
    if (dice_chance(&scheme->dice, 35)) {
        Value counter = scheme_variable(scheme, STENCIL_COUNTER);
        return value_cast(&counter, dtype);
    }
    int phase = dice_below(&scheme->values, 50), period = dtype == BK_BOOL ? 2 : 101;
    int amplitude = (scheme->trip + phase) % period;
    return scheme_name(
        scheme, bk_scalar(scheme->run->cx, dtype, amplitude),
        code("bk_scalar(cx, %s, (trip + %d) %% %d)", code_of_dtype(dtype).text, phase, period));
}

/* Its ghost cells come from its own ends, or from the far ones. */
static Value concatenated(Scheme *scheme, const Value *x, int axis, const int64_t widths[2]) {
    int64_t extent = x->shape.dims[axis];
    bool is_periodic = dice_chance(&scheme->dice, 50);
    Value pieces[3];
    bk_array arrays[3];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        int64_t start = side == is_periodic ? 0 : extent - widths[side];
        if (widths[side] > 0)
            pieces[count++] = slice_axis(scheme, x, axis, BK_RANGE(start, start + widths[side]));
        if (side == 0)
            pieces[count++] = *x;
    }
    for (int i = 0; i < count; i++)
        arrays[i] = pieces[i].array;
    return scheme_name(scheme, bk_concatenate_at(BK_HERE, axis, count, arrays),
                       code("bk_concatenate(%d, %s)", axis, code_of_values(count, pieces).text));
}

/* `widths` has two for each axis. */
static Value widened(Scheme *scheme, const Value *x, const int64_t *widths) {
    static const bk_pad_mode modes[] = {BK_PAD_CONSTANT, BK_PAD_CONSTANT, BK_PAD_EDGE,
                                        BK_PAD_REFLECT, BK_PAD_WRAP};
    int count = 2 * x->shape.rank;
    Value wide = *x;
    if (dice_chance(&scheme->dice, 20)) {
        for (int side = 0; side < count; side += 2)
            if (widths[side] + widths[side + 1] > 0)
                wide = concatenated(scheme, &wide, side / 2, widths + side);
        return wide;
    }
    bk_pad_mode mode = DICE_PICK(&scheme->dice, modes);
    int fill = mode == BK_PAD_CONSTANT && dice_chance(&scheme->dice, 40);
    Code list = {""};
    for (int i = 0; i < count; i++)
        code_add(&list, code("%" PRId64, widths[i]));
    return scheme_name(scheme,
                       bk_pad_at(BK_HERE, x->array, mode, BK_OPERAND_REF(fill), count, widths),
                       fill ? code("bk_pad_with(%s, 1, %s)", x->code.text, list.text)
                            : code("bk_pad(%s, %d, %s)", x->code.text, (int)mode, list.text));
}

static Value restricted(Scheme *scheme, const Value *x, int axis) {
    int64_t stop = x->shape.dims[axis] / 2 * 2;
    Value even = slice_axis(scheme, x, axis, BK_STEP(0, stop, 2));
    Value odd = slice_axis(scheme, x, axis, BK_STEP(1, stop, 2));
    return dice_chance(&scheme->dice, 70) ? draw_mixture(scheme, &even, &odd) : odd;
}

static Value prolonged(Scheme *scheme, const Value *x, int axis) {
    bk_shape shape = x->shape;
    shape.dims[axis] *= 2;
    Value fine = scheme_name(
        scheme, bk_zeros(scheme->run->cx, x->dtype, shape),
        code("bk_zeros(cx, %s, %s)", code_of_dtype(x->dtype).text, code_of_shape(&shape).text));
    bk_range ranges[BK_MAX_RANK];
    whole_ranges(ranges);
    for (int parity = dice_below(&scheme->dice, 2); parity < 2; parity++) {
        ranges[axis] = BK_STEP(parity, shape.dims[axis], 2);
        fine = scheme_set_slice(scheme, &fine, x, ranges);
    }
    return fine;
}

static Value staggered(Scheme *scheme, const Value *x, int axis, int64_t extent) {
    int64_t excess = x->shape.dims[axis] - extent, widths[2 * BK_MAX_RANK] = {0};
    if (excess > 0) {
        Value low = slice_axis(scheme, x, axis, BK_RANGE(0, extent));
        Value high = slice_axis(scheme, x, axis, BK_RANGE(excess, excess + extent));
        return draw_mixture(scheme, &high, &low);
    }
    int64_t *own = widths + axis + axis;
    own[0] = dice_between(&scheme->dice, 0, -excess);
    own[1] = -excess - own[0];
    return widened(scheme, x, widths);
}

static Value regridded(Scheme *scheme, Value x, const bk_shape *grid) {
    for (int axis = 0; axis < x.shape.rank; axis++) {
        int64_t extent = grid->dims[axis];
        if (2 * x.shape.dims[axis] > 3 * extent)
            x = restricted(scheme, &x, axis);
        else if (3 * x.shape.dims[axis] < 2 * extent)
            x = prolonged(scheme, &x, axis);
        if (x.shape.dims[axis] != extent)
            x = staggered(scheme, &x, axis, extent);
    }
    return x;
}

Value draw_plane(Scheme *scheme, bk_dtype dtype, const bk_shape *grid) {
    int index = dice_below(&scheme->dice, scheme->field_count), axis = scheme->fields[index].axis;
    Value x = scheme_variable(scheme, index);
    if (axis != UNSTACKED && dice_chance(&scheme->dice, 50))
        x = slice_axis(scheme, &x, axis, BK_AT(dice_below(&scheme->dice, (int)x.shape.dims[axis])));
    else if (axis != UNSTACKED)
        x = scheme_name(scheme, bk_sum(x.array, axis), code("bk_sum(%s, %d)", x.code.text, axis));
    return regridded(scheme, value_cast(&x, dtype), grid);
}

static Value rolled(Scheme *scheme, const Value *x) {
    static const int shifts[] = {1, 1, 1, -1, -1, -1, 2, -2, 3, -5};
    int axis = dice_below(&scheme->dice, x->shape.rank), shift = DICE_PICK(&scheme->dice, shifts);
    return scheme_name(scheme, bk_roll(x->array, shift, axis),
                       code("bk_roll(%s, %d, %d)", x->code.text, shift, axis));
}

static Value windows_of_pad(Scheme *scheme, const Value *x) {
    Dice *dice = &scheme->dice;
    int64_t widths[2 * BK_MAX_RANK] = {0};
    bool is_even = dice_chance(dice, 50);
    for (int i = 0; i < 2 * x->shape.rank; i++)
        widths[i] = is_even ? 1 : dice_below(dice, 3);
    Value wide = widened(scheme, x, widths), total = *x;
    for (int windows = 1 + dice_below(dice, 2); windows > 0; windows--) {
        bk_range ranges[BK_MAX_RANK];
        whole_ranges(ranges);
        for (int axis = 0; axis < x->shape.rank; axis++) {
            int64_t start = dice_between(dice, 0, wide.shape.dims[axis] - x->shape.dims[axis]);
            ranges[axis] = BK_RANGE(start, start + x->shape.dims[axis]);
        }
        Value window = scheme_slice(scheme, &wide, ranges);
        total = draw_mixture(scheme, &total, &window);
    }
    return total;
}

static Value with_neighbours(Scheme *scheme, const Value *x) {
    if (dice_chance(&scheme->dice, 60))
        return windows_of_pad(scheme, x);
    Value neighbour = rolled(scheme, x);
    if (dice_chance(&scheme->dice, 30))
        neighbour = rolled(scheme, &neighbour);
    return draw_mixture(scheme, x, &neighbour);
}

static Value noise(Scheme *scheme, const bk_shape *grid) {
    int seed = dice_below(&scheme->values, 1000);
    bk_key key = bk_fold_in(bk_seed((uint64_t)seed), scheme->trip);
    return scheme_name(scheme, bk_normal(scheme->run->cx, key, BK_F32, *grid),
                       code("bk_normal(cx, bk_fold_in(bk_seed(%d), trip), BK_F32, %s)", seed,
                            code_of_shape(grid).text));
}

/* It broadcasts to the grid, and is of any type. */
static Value draw_term(Scheme *scheme, bk_dtype dtype, const bk_shape *grid) {
    int ticket = dice_below(&scheme->dice, 100);
    if (ticket < 10)
        return noise(scheme, grid);
    if (ticket < 22)
        return draw_amplitude(scheme, dtype);
    if (ticket < 30) {
        int64_t extent = grid->dims[grid->rank - 1];
        return scheme_name(scheme, bk_iota(scheme->run->cx, BK_I32, extent),
                           code("bk_iota(cx, BK_I32, %" PRId64 ")", extent));
    }
    if (ticket < 42 && shape_equal(grid, &scheme->mesh))
        return scheme_variable(scheme, STENCIL_PROFILE);
    if (ticket < 50) {
        bk_shape coarse = coarsened(scheme->mesh);
        Value plane = draw_plane(scheme, dtype, &coarse);
        return regridded(scheme, with_neighbours(scheme, &plane), grid);
    }
    Value x = ticket < 75 ? regridded(scheme, scheme_variable(scheme, STENCIL_COEFFICIENTS), grid)
                          : draw_plane(scheme, dtype, grid);
    return dice_chance(&scheme->dice, 40) ? with_neighbours(scheme, &x) : x;
}

Value draw_stencil(Scheme *scheme, bk_dtype dtype, const bk_shape *grid) {
    Value x = draw_plane(scheme, dtype, grid);
    bool spreads_first = dice_chance(&scheme->dice, 60);
    if (spreads_first)
        x = with_neighbours(scheme, &x);
    if (dice_chance(&scheme->dice, 65)) {
        Value term = draw_term(scheme, dtype, grid);
        term = value_cast(&term, dtype);
        x = draw_mixture(scheme, &x, &term);
    }
    return spreads_first ? x : with_neighbours(scheme, &x);
}
