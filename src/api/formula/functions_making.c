/* The functions that make arrays, convert them, and ask about them. */
#include <math.h>

#include "api/formula/functions.h"
#include "api/formula/operations.h"
#include "api/formula/origin.h"
#include "base/dtype.h"
#include "graph/promotion.h"
#include "graph/shape.h"

#include "beck/array.h"
#include "beck/random.h"

/* To convert a quotient to an integer type is to say that it should truncate. */
static Value call_cast(Evaluation *run, int dtype, const Value *arguments) {
    if (dtype_is_float((bk_dtype)dtype))
        origin_refuse_quotient(run, arguments);
    return value_of_array(bk_cast_at(NULL, value_to_array(run, arguments), (bk_dtype)dtype));
}

static Value as_array(Evaluation *run, const Value *value) {
    Value array = value_of_array(value_to_array(run, value));
    array.origin = value->origin;
    return array;
}

static Value call_array(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    if (!value_is_given(&arguments[1]))
        return as_array(run, arguments);
    return call_cast(run, (int)value_to_dtype(run, &arguments[1], BK_F64), arguments);
}

static Value call_bitcast(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    return value_of_array(bk_bitcast_at(NULL, x, value_to_dtype(run, &arguments[1], BK_F64)));
}

static Value call_filled(Evaluation *run, int value, const Value *arguments) {
    bk_shape shape = value_to_shape(run, &arguments[0]);
    bk_dtype dtype = value_to_dtype(run, &arguments[1], BK_F64);
    return value_of_array(bk_full_at(NULL, run->cx, dtype, &shape, BK_OPERAND_REF(value)));
}

static Value call_full(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_shape shape = value_to_shape(run, &arguments[0]);
    bk_operand value = value_to_operand(run, &arguments[1]);
    bk_dtype own =
        value.kind == BK_OPERAND_ARRAY ? bk_dtype_of(value.as.array) : scalar_type(&value);
    bk_dtype dtype = value_to_dtype(run, &arguments[2], own);
    return value_of_array(bk_full_at(NULL, run->cx, dtype, &shape, &value));
}

static Value call_full_like(Evaluation *run, int otherwise, const Value *arguments) {
    bk_array x = value_to_array(run, &arguments[0]);
    bk_operand value = value_is_given(&arguments[1]) ? value_to_operand(run, &arguments[1])
                                                     : bk_operand_of_signed(otherwise);
    return value_of_array(bk_full_like_at(NULL, x, &value));
}

static Value iota(Evaluation *run, bk_dtype dtype, int64_t count) {
    return value_of_array(bk_iota_at(NULL, run->cx, dtype, count));
}

static Value as_dtype(Evaluation *run, Value x, const Value *dtype) {
    return call_array(run, 0, (const Value[]){x, *dtype});
}

static bool is_integer_type(const Value *dtype) {
    return dtype->kind == VALUE_TYPE && dtype_is_integer(dtype->dtype);
}

static Value refuse_long_range(Evaluation *run) {
    return evaluation_fail(run, run->at, BK_ERROR_ARGUMENT, "this range has too many elements");
}

/* Of i64, or of u64 if an element needs that. */
static Value integer_range(Evaluation *run, Wide start, Wide stop, Wide step) {
    bool is_empty = step > 0 ? stop <= start : stop >= start;
    Wide count = is_empty ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    if (count > MAX_ELEMENTS)
        return refuse_long_range(run);
    Wide last = start + (count - 1) * step;
    bool is_unsigned = !is_empty && (start > INT64_MAX || last > INT64_MAX);
    if (!is_empty &&
        (!wide_fits(start) || !wide_fits(last) || (is_unsigned && (start < 0 || last < 0))))
        return evaluation_overflow(run, run->at);

    /* The arithmetic wraps, so only the low 64 bits of these count. */
    Value stride = value_of_whole(is_unsigned ? (Wide)(uint64_t)step : (int64_t)step);
    Value first = value_of_whole(is_unsigned ? start : (int64_t)start);
    Value range = iota(run, is_unsigned ? BK_U64 : BK_I64, (int64_t)count);
    if (step != 1)
        range = OPERATE(run, mul, range, stride);
    return start != 0 ? OPERATE(run, add, range, first) : range;
}

/* A range is worked out in this unit, in which its length is finite if its ends are. */
static double unit_for(double start, double stop) {
    return isinf(stop - start) ? 2 : 1;
}

static Value from_units(Evaluation *run, Value offsets, double start, double unit) {
    Value points = OPERATE(run, add, offsets, value_of_real(start / unit));
    return unit == 1 ? points : OPERATE(run, mul, points, value_of_real(unit));
}

static Value real_range(Evaluation *run, double start, double stop, double step) {
    double unit = unit_for(start, stop), length = stop / unit - start / unit;
    double count = ceil(length / step * unit);
    if (!(count <= (double)MAX_ELEMENTS))
        return refuse_long_range(run);
    if (count == 0 && length != 0 && !signbit(count)) /* a step that dwarfs the length */
        return OPERATE(run, add, iota(run, BK_F64, 1), value_of_real(start));
    Value positions = iota(run, BK_F64, count > 0 ? (int64_t)count : 0);
    return from_units(run, OPERATE(run, mul, positions, value_of_real(step / unit)), start, unit);
}

static Value range_of(Evaluation *run, const Value *start, const Value *stop, const Value *step,
                      const Value *dtype) {
    if (value_is_float(start) || value_is_float(stop) || value_is_float(step)) {
        double first = value_to_real(run, start), end = value_to_real(run, stop);
        double stride = value_to_real(run, step);
        if (is_integer_type(dtype) && (first != trunc(first) || stride != trunc(stride)))
            return evaluation_fail(run, dtype->at, BK_ERROR_TYPE,
                                   "a range of integers needs a whole start and step; to truncate "
                                   "its elements write i64(arange(...))");
        if (stride != 0)
            return real_range(run, first, end, stride);
    } else {
        Wide first = value_to_whole(run, start), end = value_to_whole(run, stop);
        Wide stride = value_to_whole(run, step);
        if (stride != 0)
            return integer_range(run, first, end, stride);
    }
    origin_refuse_quotient(run, step);
    return evaluation_fail(run, step->at, BK_ERROR_ARGUMENT, "the step is 0");
}

static Value call_arange(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    Value start = arguments[0], stop = arguments[1], step = arguments[2], dtype = arguments[3];
    /* A type may follow any number of bounds. */
    Value *type = stop.kind == VALUE_TYPE ? &stop : step.kind == VALUE_TYPE ? &step : NULL;
    if (type && !value_is_given(&dtype)) {
        dtype = *type;
        type->kind = VALUE_NONE;
    }
    if (!value_is_given(&stop)) {
        stop = start;
        start = value_of_integer(0);
    }
    if (!value_is_given(&step))
        step = value_of_integer(1);
    return as_dtype(run, range_of(run, &start, &stop, &step, &dtype), &dtype);
}

static Value call_linspace(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    double start = value_to_real(run, &arguments[0]), stop = value_to_real(run, &arguments[1]);
    int64_t count = value_to_integer(run, &arguments[2]);
    Value endpoint = arguments[3], dtype = arguments[4];
    if (endpoint.kind == VALUE_TYPE && !value_is_given(&dtype)) {
        dtype = endpoint;
        endpoint = value_of_integer(1);
    }
    bool has_end =
        endpoint.kind == VALUE_NONE ? endpoint.is_left_out : value_to_flag(run, &endpoint);

    Value positions = iota(run, BK_F64, count);
    Value last = value_of_real(count > 1 ? (double)(count - has_end) : 1);
    double unit = unit_for(start, stop), length = stop / unit - start / unit;
    double step = length / last.operand.as.f;
    Value offsets =
        step == 0 && length != 0 /* The step has underflowed. */
            ? OPERATE(run, mul, OPERATE(run, div, positions, last), value_of_real(length))
            : OPERATE(run, mul, positions, value_of_real(step));
    Value points = OPERATE(run, select, OPERATE(run, eq, positions, last), value_of_real(stop),
                           from_units(run, offsets, start, unit));
    return as_dtype(run, is_integer_type(&dtype) ? OPERATE(run, floor, points) : points, &dtype);
}

static Value call_eye(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_shape shape = value_to_shape(run, &arguments[0]);
    if (shape.rank != 1 && shape.rank != 2)
        return evaluation_expect(run, &arguments[0], "one or two extents");
    bk_array rows = bk_iota_at(NULL, run->cx, BK_I64, shape.dims[0]);
    Value diagonal = OPERATE(run, eq, value_of_array(bk_expand_dims_at(NULL, rows, 1)),
                             iota(run, BK_I64, shape.dims[shape.rank - 1]));
    return call_cast(run, (int)value_to_dtype(run, &arguments[1], BK_F64), &diagonal);
}

static bk_key key_from(Evaluation *run, const Value *seed) {
    if (seed->kind == VALUE_HUGE)
        evaluation_expect(run, seed, "a seed");
    return bk_seed((uint64_t)value_to_whole(run, seed));
}

static Value call_random(Evaluation *run, int distribution, const Value *arguments) {
    bk_key key = key_from(run, &arguments[0]);
    bk_shape shape = value_to_shape(run, &arguments[1]);
    bk_dtype dtype = value_to_dtype(run, &arguments[2], distribution == BK_BITS ? BK_U32 : BK_F64);
    return value_of_array(
        bk_random_at(NULL, run->cx, &key, (bk_distribution)distribution, dtype, &shape));
}

/* A range may end at 2^64, which only a float holds. */
static bk_operand bound_from(Evaluation *run, const Value *bound) {
    Wide whole = value_to_whole(run, bound);
    if (whole == (Wide)UINT64_MAX + 1)
        return bk_operand_of_float(0x1p64);
    return wide_fits(whole) ? wide_to_operand(whole) : value_to_operand(run, bound);
}

static Value call_randint(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_key key = key_from(run, &arguments[0]);
    bk_operand low = bound_from(run, &arguments[1]), high = bound_from(run, &arguments[2]);
    bk_shape shape = value_to_shape(run, &arguments[3]);
    bk_dtype dtype = value_to_dtype(run, &arguments[4], BK_I64);
    return value_of_array(bk_randint_between_at(NULL, run->cx, &key, dtype, &shape, &low, &high));
}

static Value call_permutation(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_key key = key_from(run, &arguments[0]);
    bk_shape shape = value_to_shape(run, &arguments[1]);
    return value_of_array(bk_permutation_at(NULL, run->cx, &key, &shape));
}

enum { ASK_SHAPE, ASK_SIZE, ASK_LENGTH, ASK_RANK, ASK_DTYPE };

static Value size_value(const Evaluation *run, int64_t size) {
    Value value = value_of_integer(size);
    value.at = run->at;
    value.origin.is_size = true;
    return value;
}

static Value call_question(Evaluation *run, int question, const Value *arguments) {
    bk_array x = value_to_array_or_sparse(run, &arguments[0]);
    if (question == ASK_DTYPE)
        return (Value){.kind = VALUE_TYPE, .dtype = bk_dtype_of(x)};
    if (question == ASK_RANK)
        return value_of_integer(bk_rank(x));
    if (question == ASK_LENGTH)
        return size_value(run, bk_extent(x, 0));
    if (question == ASK_SIZE)
        return size_value(run, value_is_given(&arguments[1])
                                   ? bk_extent(x, value_to_axis(run, &arguments[1]))
                                   : bk_size(x));
    bk_shape shape = bk_shape_of(x);
    Value *extents = ARENA_NEW(run->arena, Value, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        extents[axis] = size_value(run, shape.dims[axis]);
    Value list = value_of_list(extents, shape.rank, run->at);
    list.origin.is_size = true;
    return list;
}

/* clang-format off */
const Function making_functions[] = {
    {"bool",        call_cast,        BK_BOOL,    1, {"#x"}},
    {"u8",          call_cast,        BK_U8,      1, {"#x"}},
    {"i32",         call_cast,        BK_I32,     1, {"#x"}},
    {"u32",         call_cast,        BK_U32,     1, {"#x"}},
    {"i64",         call_cast,        BK_I64,     1, {"#x"}},
    {"u64",         call_cast,        BK_U64,     1, {"#x"}},
    {"f32",         call_cast,        BK_F32,     1, {"#x"}},
    {"f64",         call_cast,        BK_F64,     1, {"#x"}},
    {"array",       call_array,       0,          1, {"#x", "dtype"}},
    {"astype",      call_array,       0,          2, {"#x", "dtype"}},
    {"bitcast",     call_bitcast,     0,          2, {"#x", "dtype"}},

    {"zeros",       call_filled,      0,          1, {"*shape", "dtype"}},
    {"ones",        call_filled,      1,          1, {"*shape", "dtype"}},
    {"full",        call_full,        0,          2, {"#shape", "fill_value", "dtype"}},
    {"zeros_like",  call_full_like,   0,          1, {"#x"}},
    {"ones_like",   call_full_like,   1,          1, {"#x"}},
    {"full_like",   call_full_like,   0,          2, {"#x", "fill_value"}},
    {"arange",      call_arange,      0,          1, {"#start", "#stop", "#step", "dtype"}},
    {"linspace",    call_linspace,    0,          3, {"start", "stop", "#num", "endpoint", "dtype"}},
    {"eye",         call_eye,         0,          1, {"*shape", "dtype"}},

    {"uniform",     call_random,      BK_UNIFORM, 2, {"#seed", "*shape", "dtype"}},
    {"normal",      call_random,      BK_NORMAL,  2, {"#seed", "*shape", "dtype"}},
    {"random_bits", call_random,      BK_BITS,    2, {"#seed", "*shape", "dtype"}},
    {"randint",     call_randint,     0,          4, {"#seed", "#low", "#high", "*shape", "dtype"}},
    {"permutation", call_permutation, 0,          2, {"#seed", "*shape"}},

    {"shape",       call_question,    ASK_SHAPE,  1, {"#x"}},
    {"size",        call_question,    ASK_SIZE,   1, {"#x", "#axis"}},
    {"len",         call_question,    ASK_LENGTH, 1, {"#x"}},
    {"ndim",        call_question,    ASK_RANK,   1, {"#x"}},
    {"dtype",       call_question,    ASK_DTYPE,  1, {"#x"}},
    {0},
};
/* clang-format on */
