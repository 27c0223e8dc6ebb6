/* The functions that make arrays, convert them, and ask about them. */
#include <math.h>

#include "api/formula/functions.h"
#include "api/formula/scalars.h"
#include "graph/promotion.h"
#include "graph/shape.h"

#include "beck/array.h"
#include "beck/random.h"

static Value call_cast(Evaluation *run, int dtype, const Value *arguments) {
    return value_of_array(bk_cast_at(NULL, value_to_array(run, arguments), (bk_dtype)dtype));
}

static Value call_array(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_array x = value_to_array(run, &arguments[0]);
    bk_dtype dtype = value_to_dtype(run, &arguments[1], bk_dtype_of(x));
    return value_of_array(bk_cast_at(NULL, x, dtype));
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

static Value combine(Evaluation *run, Op op, Value a, Value b) {
    return function_apply(run, op, (const Value[]){a, b});
}

static Value real(double number) {
    return value_of_operand(bk_operand_of_float(number));
}

static Value iota(Evaluation *run, bk_dtype dtype, int64_t count) {
    return value_of_array(bk_iota_at(NULL, run->cx, dtype, count));
}

static Value as_dtype(Evaluation *run, Value x, const Value *dtype) {
    return call_array(run, 0, (const Value[]){x, *dtype});
}

static Value integer_range(Evaluation *run, int64_t start, int64_t stop, int64_t step) {
    bool is_empty = step > 0 ? stop <= start : stop >= start;
    uint64_t span = step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    uint64_t count = is_empty ? 0 : (span - 1) / (step > 0 ? (uint64_t)step : -(uint64_t)step) + 1;
    Value range = iota(run, BK_I64, count > INT64_MAX ? INT64_MAX : (int64_t)count);
    if (step != 1)
        range = combine(run, OP_mul, range, value_of_integer(step));
    return start != 0 ? combine(run, OP_add, range, value_of_integer(start)) : range;
}

static Value real_range(Evaluation *run, double start, double stop, double step) {
    double count = ceil((stop - start) / step);
    if (!(count <= (double)MAX_ELEMENTS))
        return evaluation_fail(run, run->at, BK_ERROR_ARGUMENT, "this range has too many elements");
    Value steps =
        combine(run, OP_mul, iota(run, BK_F64, count > 0 ? (int64_t)count : 0), real(step));
    return combine(run, OP_add, steps, real(start));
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
    if (value_to_real(run, &step) == 0)
        return evaluation_fail(run, step.at, BK_ERROR_ARGUMENT, "the step is 0");
    if (value_is_float(&start) || value_is_float(&stop) || value_is_float(&step))
        return as_dtype(run,
                        real_range(run, value_to_real(run, &start), value_to_real(run, &stop),
                                   value_to_real(run, &step)),
                        &dtype);
    int64_t first = value_to_integer(run, &start), end = value_to_integer(run, &stop);
    int64_t stride = value_to_integer(run, &step);
    return as_dtype(run, integer_range(run, first, end, stride != 0 ? stride : 1), &dtype);
}

static Value call_linspace(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    double start = value_to_real(run, &arguments[0]), stop = value_to_real(run, &arguments[1]);
    int64_t count = value_to_integer(run, &arguments[2]);
    double last = count > 1 ? (double)(count - 1) : 1;
    Value position = iota(run, BK_F64, count);
    Value steps = combine(run, OP_mul, position, real((stop - start) / last));
    Value is_last = combine(run, OP_eq, position, real(last));
    Value points = combine(run, OP_add, steps, real(start));
    points = function_apply(run, OP_select, (const Value[]){is_last, real(stop), points});
    return as_dtype(run, points, &arguments[3]);
}

static Value call_eye(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_shape shape = value_to_shape(run, &arguments[0]);
    if (shape.rank != 1 && shape.rank != 2)
        return evaluation_expect(run, &arguments[0], "one or two extents");
    bk_array rows = bk_iota_at(NULL, run->cx, BK_I64, shape.dims[0]);
    Value diagonal = combine(run, OP_eq, value_of_array(bk_expand_dims_at(NULL, rows, 1)),
                             iota(run, BK_I64, shape.dims[shape.rank - 1]));
    return call_cast(run, (int)value_to_dtype(run, &arguments[1], BK_F64), &diagonal);
}

static bk_key key_from(Evaluation *run, const Value *seed) {
    bool is_huge = seed->kind == VALUE_SCALAR && scalar_own_type(seed->operand) == BK_U64;
    return bk_seed(is_huge ? seed->operand.as.u : (uint64_t)value_to_integer(run, seed));
}

static Value call_random(Evaluation *run, int distribution, const Value *arguments) {
    bk_key key = key_from(run, &arguments[0]);
    bk_shape shape = value_to_shape(run, &arguments[1]);
    bk_dtype dtype = value_to_dtype(run, &arguments[2], distribution == BK_BITS ? BK_U32 : BK_F64);
    return value_of_array(
        bk_random_at(NULL, run->cx, &key, (bk_distribution)distribution, dtype, &shape));
}

static Value call_randint(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_key key = key_from(run, &arguments[0]);
    int64_t low = value_to_integer(run, &arguments[1]), high = value_to_integer(run, &arguments[2]);
    bk_shape shape = value_to_shape(run, &arguments[3]);
    bk_dtype dtype = value_to_dtype(run, &arguments[4], BK_I64);
    return value_of_array(bk_randint_at(NULL, run->cx, &key, dtype, &shape, low, high));
}

static Value call_permutation(Evaluation *run, int variant, const Value *arguments) {
    (void)variant;
    bk_key key = key_from(run, &arguments[0]);
    bk_shape shape = value_to_shape(run, &arguments[1]);
    return value_of_array(bk_permutation_at(NULL, run->cx, &key, &shape));
}

enum { ASK_SHAPE, ASK_SIZE, ASK_LENGTH, ASK_RANK, ASK_DTYPE };

static Value call_question(Evaluation *run, int question, const Value *arguments) {
    bk_array x = value_to_array_or_sparse(run, &arguments[0]);
    if (question == ASK_DTYPE)
        return (Value){.kind = VALUE_TYPE, .dtype = bk_dtype_of(x)};
    if (question == ASK_RANK)
        return value_of_integer(bk_rank(x));
    if (question == ASK_LENGTH)
        return value_of_integer(bk_extent(x, 0));
    if (question == ASK_SIZE)
        return value_of_integer(value_is_given(&arguments[1])
                                    ? bk_extent(x, value_to_axis(run, &arguments[1]))
                                    : bk_size(x));
    bk_shape shape = bk_shape_of(x);
    Value *extents = ARENA_NEW(run->arena, Value, shape.rank);
    for (int axis = 0; axis < shape.rank; axis++) {
        extents[axis] = value_of_integer(shape.dims[axis]);
        extents[axis].at = run->at;
    }
    return value_of_list(extents, shape.rank, run->at);
}

/* clang-format off */
const Function making_functions[] = {
    {"bool",        call_cast,        BK_BOOL,    1, {"x"}},
    {"u8",          call_cast,        BK_U8,      1, {"x"}},
    {"i32",         call_cast,        BK_I32,     1, {"x"}},
    {"u32",         call_cast,        BK_U32,     1, {"x"}},
    {"i64",         call_cast,        BK_I64,     1, {"x"}},
    {"u64",         call_cast,        BK_U64,     1, {"x"}},
    {"f32",         call_cast,        BK_F32,     1, {"x"}},
    {"f64",         call_cast,        BK_F64,     1, {"x"}},
    {"array",       call_array,       0,          1, {"x", "dtype"}},
    {"astype",      call_array,       0,          2, {"x", "dtype"}},
    {"bitcast",     call_bitcast,     0,          2, {"x", "dtype"}},

    {"zeros",       call_filled,      0,          1, {"*shape", "dtype"}},
    {"ones",        call_filled,      1,          1, {"*shape", "dtype"}},
    {"full",        call_full,        0,          2, {"shape", "fill_value", "dtype"}},
    {"zeros_like",  call_full_like,   0,          1, {"x"}},
    {"ones_like",   call_full_like,   1,          1, {"x"}},
    {"full_like",   call_full_like,   0,          2, {"x", "fill_value"}},
    {"arange",      call_arange,      0,          1, {"start", "stop", "step", "dtype"}},
    {"linspace",    call_linspace,    0,          3, {"start", "stop", "num", "dtype"}},
    {"eye",         call_eye,         0,          1, {"*shape", "dtype"}},

    {"uniform",     call_random,      BK_UNIFORM, 2, {"seed", "*shape", "dtype"}},
    {"normal",      call_random,      BK_NORMAL,  2, {"seed", "*shape", "dtype"}},
    {"random_bits", call_random,      BK_BITS,    2, {"seed", "*shape", "dtype"}},
    {"randint",     call_randint,     0,          4, {"seed", "low", "high", "*shape", "dtype"}},
    {"permutation", call_permutation, 0,          2, {"seed", "*shape"}},

    {"shape",       call_question,    ASK_SHAPE,  1, {"x"}},
    {"size",        call_question,    ASK_SIZE,   1, {"x", "axis"}},
    {"len",         call_question,    ASK_LENGTH, 1, {"x"}},
    {"ndim",        call_question,    ASK_RANK,   1, {"x"}},
    {"dtype",       call_question,    ASK_DTYPE,  1, {"x"}},
    {0},
};
/* clang-format on */
