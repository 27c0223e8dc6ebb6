/* Arrays that are made from positions. */
#include <math.h>

#include "base/dtype.h"
#include "base/wide.h"
#include "functions/composite.h"

static bk_array refuse_long_range(Composite call) {
    return REFUSE(call, BK_ERROR_ARGUMENT, "this range has too many elements");
}

static bk_array integer_range(Composite call, Wide start, Wide stop, Wide step) {
    bool is_empty = step > 0 ? stop <= start : stop >= start;
    Wide count = is_empty ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    if (count > INT64_MAX)
        return refuse_long_range(call);
    Wide last = start + (count - 1) * step;
    bool is_unsigned = !is_empty && (start > INT64_MAX || last > INT64_MAX);
    if (is_unsigned && (start < 0 || last < 0))
        return REFUSE(call, BK_ERROR_ARGUMENT, "neither i64 nor u64 holds all of this range");

    /* The arithmetic wraps, so only the low 64 bits of these count. */
    bk_operand stride = wide_to_operand(is_unsigned ? (Wide)(uint64_t)step : (int64_t)step);
    bk_operand first = wide_to_operand(is_unsigned ? start : (int64_t)start);
    bk_array range = bk_iota(call.cx, is_unsigned ? BK_U64 : BK_I64, (int64_t)count);
    if (step != 1)
        range = bk_mul(range, stride);
    return start != 0 ? bk_add(range, first) : range;
}

/* A range is worked out in this unit, in which its length is finite if its ends are. */
static double unit_for(double start, double stop) {
    return isinf(stop - start) ? 2 : 1;
}

static bk_array from_units(Composite call, bk_array offsets, double start, double unit) {
    bk_array points = bk_add(offsets, start / unit);
    return unit == 1 ? points : bk_mul(points, unit);
}

static bk_array real_range(Composite call, double start, double stop, double step) {
    double unit = unit_for(start, stop), length = stop / unit - start / unit;
    double count = ceil(length / step * unit);
    if (!(count < 0x1p63))
        return refuse_long_range(call);
    if (count == 0 && length != 0 && !signbit(count)) /* a step that dwarfs the length */
        return bk_add(bk_iota(call.cx, BK_F64, 1), start);
    bk_array positions = bk_iota(call.cx, BK_F64, count > 0 ? (int64_t)count : 0);
    return from_units(call, bk_mul(positions, step / unit), start, unit);
}

/* A C scalar, both ways. */
typedef struct {
    bool is_float;
    double real;
    Wide whole;
} Number;

static bool number_from(const bk_operand *operand, Number *number) {
    if (!operand)
        return false;
    *number = (Number){.is_float = operand->kind == BK_OPERAND_FLOAT};
    bool is_whole = wide_of_whole(*operand, &number->whole);
    number->real = number->is_float ? operand->as.f : (double)number->whole;
    return is_whole || number->is_float;
}

static bk_array range(Composite call, const bk_operand *start, const bk_operand *stop,
                      const bk_operand *step) {
    Number first, end, stride;
    if (!number_from(start, &first) || !number_from(stop, &end) || !number_from(step, &stride))
        return REFUSE(call, BK_ERROR_ARGUMENT, "the start, stop and step must be C scalars");
    if (stride.real == 0)
        return REFUSE(call, BK_ERROR_ARGUMENT, "the step is 0");
    if (first.is_float || stride.is_float || (end.is_float && end.real != 0x1p64))
        return real_range(call, first.real, end.real, stride.real);
    return integer_range(call, first.whole, end.whole, stride.whole);
}

bk_array bk_arange_at(const char *site, bk_context cx, const bk_operand *start,
                      const bk_operand *stop, const bk_operand *step) {
    Composite call = composite_in(site, "arange", cx);
    return composite_finish(call, range(call, start, stop, step));
}

bk_array bk_linspace_at(const char *site, bk_context cx, bk_dtype dtype, double start, double stop,
                        int64_t count, bool endpoint) {
    Composite call = composite_in(site, "linspace", cx);
    bk_array positions = bk_iota(cx, BK_F64, count);
    double last = count > 1 ? (double)(count - endpoint) : 1;
    double unit = unit_for(start, stop), length = stop / unit - start / unit, step = length / last;
    bool step_underflows = step == 0 && length != 0;
    bk_array offsets =
        step_underflows ? bk_mul(bk_div(positions, last), length) : bk_mul(positions, step);
    bk_array points =
        bk_select(bk_eq(positions, last), stop, from_units(call, offsets, start, unit));
    bool floors = bk_dtype_name(dtype) && dtype_is_integer(dtype);
    return composite_finish(call, bk_cast(floors ? bk_floor(points) : points, dtype));
}

bk_array bk_eye_at(const char *site, bk_context cx, bk_dtype dtype, int64_t rows, int64_t columns) {
    Composite call = composite_in(site, "eye", cx);
    bk_array row = bk_expand_dims(bk_iota(cx, BK_I64, rows), 1);
    return composite_finish(call, bk_cast(bk_eq(row, bk_iota(cx, BK_I64, columns)), dtype));
}
