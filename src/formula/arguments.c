#include "formula/arguments.h"

#include <math.h>

static Datum arrays_from(Evaluation *run, const Value *value) {
    if (value->kind != VALUE_LIST)
        evaluation_expect(run, value, "a list of arrays, such as (a, b)");
    else if (value->list.count == 0)
        evaluation_fail(run, value->at, BK_ERROR_ARGUMENT, "there is nothing to join");
    int count = value->kind == VALUE_LIST ? value->list.count : 0;
    bk_array *arrays = ARENA_NEW(run->arena, bk_array, count);
    for (int i = 0; i < count; i++)
        arrays[i] = value_to_array(run, &value->list.items[i]);
    return (Datum){.arrays = {count, arrays}};
}

/* A range may end at 2^64, which only a float holds. */
static bk_operand bound_from(Evaluation *run, const Value *value) {
    Wide whole = value_to_whole(run, value);
    if (whole == (Wide)UINT64_MAX + 1)
        return bk_operand_of_float(0x1p64);
    return wide_fits(whole) ? wide_to_operand(whole) : value_to_operand(run, value);
}

static int64_t seed_from(Evaluation *run, const Value *value) {
    if (value->kind == VALUE_HUGE)
        evaluation_expect(run, value, "a seed");
    return (int64_t)value_to_whole(run, value);
}

static Datum order_from(Evaluation *run, const Value *value) {
    if (value->kind != VALUE_WORD)
        return (Datum){.real = value_to_real(run, value)};
    return (Datum){.is_none = span_is(value->word, "fro"), .real = NAN};
}

static Datum widths_from(Evaluation *run, const Value *value) {
    if (value->kind != VALUE_LIST)
        return (Datum){.widths = {1, {value_to_integer(run, value)}}};
    bool is_nested = value->list.count > 0 && value->list.items[0].kind == VALUE_LIST;
    const Value *pairs = is_nested ? value->list.items : value;
    Datum datum = {.widths = {0}};
    for (int i = 0; i < (is_nested ? value->list.count : 1); i++) {
        if (i == BK_MAX_RANK || pairs[i].kind != VALUE_LIST || pairs[i].list.count != 2) {
            evaluation_fail(run, value->at, BK_ERROR_ARGUMENT,
                            "expected a width, a pair (before, after), or a pair for each axis");
            break;
        }
        for (int side = 0; side < 2; side++)
            datum.widths.items[datum.widths.count++] =
                value_to_integer(run, &pairs[i].list.items[side]);
    }
    return datum;
}

static Datum axes_from(Evaluation *run, const Value *value) {
    Datum datum = {.axes = {0}};
    datum.axes.count = value_to_axes(run, value, datum.axes.items);
    return datum;
}

static Datum none_for(const FunctionParameter *parameter, const Value *none) {
    if (!none->is_left_out && parameter->kind == KIND_FLAT_AXIS)
        return (Datum){.axis = BK_FLAT};
    if (!none->is_left_out && parameter->kind == KIND_FLAG)
        return (Datum){.flag = false};
    return parameter_default(parameter);
}

static Datum datum_from(Evaluation *run, DatumKind kind, const Value *value) {
    switch (kind) {
    case KIND_ARRAY:
        return (Datum){.array = value_to_array(run, value)};
    case KIND_MATRIX:
        return (Datum){.array = value_to_array_or_sparse(run, value)};
    case KIND_ARRAYS:
        return arrays_from(run, value);
    case KIND_OPERAND:
        return (Datum){.operand = value_to_operand(run, value)};
    case KIND_NUMBER:
        return (Datum){.operand = value_is_float(value)
                                      ? bk_operand_of_float(value_to_real(run, value))
                                      : bound_from(run, value)};
    case KIND_BOUND:
        return (Datum){.operand = bound_from(run, value)};
    case KIND_INTEGER:
        return (Datum){.integer = value_to_integer(run, value)};
    case KIND_SEED:
        return (Datum){.integer = seed_from(run, value)};
    case KIND_REAL:
        return (Datum){.real = value_to_real(run, value)};
    case KIND_ORDER:
        return order_from(run, value);
    case KIND_FLAG:
        return (Datum){.flag = value_to_flag(run, value)};
    case KIND_AXIS:
    case KIND_FLAT_AXIS:
        return (Datum){.axis = value_to_axis(run, value)};
    case KIND_AXES:
        return axes_from(run, value);
    case KIND_SHAPE:
        return (Datum){.shape = value_to_shape(run, value)};
    case KIND_WIDTHS:
        return widths_from(run, value);
    case KIND_DTYPE:
        return (Datum){.dtype = value_to_dtype(run, value)};
    case KIND_PAD_MODE:
        return (Datum){.pad_mode = (bk_pad_mode)value_to_choice(run, value, pad_mode_names)};
    case KIND_BOUNDS:
        return (Datum){.bounds = (bk_bounds)value_to_choice(run, value, bounds_names)};
    case KIND_TUPLE: /* no parameter is one */
        break;
    }
    return (Datum){.is_none = true};
}

/* Of a shape or a tuple. */
static Value list_from(Evaluation *run, DatumKind kind, const Datum *datum) {
    int count = kind == KIND_SHAPE ? datum->shape.rank : datum->tuple.count;
    Value *items = ARENA_NEW(run->arena, Value, count);
    for (int i = 0; i < count; i++) {
        items[i] = kind == KIND_SHAPE ? value_of_integer(datum->shape.dims[i])
                                      : value_of_array(datum->tuple.items[i]);
        items[i].at = run->at;
        items[i].origin.is_size = kind == KIND_SHAPE;
    }
    return value_of_list(items, count, run->at);
}

static Value value_from(Evaluation *run, DatumKind kind, const Datum *datum) {
    if (kind == KIND_SHAPE || kind == KIND_TUPLE)
        return list_from(run, kind, datum);
    if (kind == KIND_DTYPE)
        return (Value){.kind = VALUE_TYPE, .dtype = datum->dtype};
    return kind == KIND_INTEGER ? value_of_integer(datum->integer) : value_of_array(datum->array);
}

Value arguments_apply(Evaluation *run, const ArrayFunction *function, const Value *arguments) {
    Datum data[MAX_PARAMETERS];
    bool fails_late = false;
    for (int i = 0, count = parameter_count(function); i < count; i++) {
        const FunctionParameter *parameter = &function->parameters[i];
        const Value *argument = &arguments[i];
        data[i] = value_is_given(argument) ? datum_from(run, parameter->kind, argument)
                                           : none_for(parameter, argument);
        fails_late |= parameter->fails_late &&
                      (parameter->kind == KIND_ARRAY || argument->kind != VALUE_SCALAR);
    }
    if (evaluation_failed(run))
        return (Value){0};
    Invocation call = {fails_late ? evaluation_lasting_site(run) : NULL, run->cx, function};
    Datum result = function->call(call, data);
    return value_from(run, function->result, &result);
}
