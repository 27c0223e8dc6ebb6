#include "formula/value.h"

#include <limits.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formula/environment.h"
#include "formula/lexer.h"
#include "formula/origin.h"
#include "formula/scalars.h"
#include "graph/promotion.h"
#include "graph/shape.h"

#include "beck/array.h"
#include "beck/context.h"
#include "beck/formula.h"
#include "beck/linalg.h"

Value evaluation_fail(Evaluation *run, int at, bk_status status, const char *format, ...) {
    if (!evaluation_failed(run)) {
        va_list arguments;
        va_start(arguments, format);
        error_set_list(&run->fault.error, status, format, arguments);
        va_end(arguments);
        run->fault.at = at;
    }
    return value_of_array(bk_fail(run->cx, status, "%s", run->fault.error.message));
}

static const char *describe(Evaluation *run, const Value *value) {
    switch (value->kind) {
    case VALUE_NONE:
        return "None";
    case VALUE_SCALAR:
        return value->operand.kind == BK_OPERAND_FLOAT  ? "a float"
               : value->operand.kind == BK_OPERAND_BOOL ? "a bool"
                                                        : "an integer";
    case VALUE_ARRAY: {
        bk_shape shape = bk_shape_of(value->operand.as.array);
        return arena_format(run->arena, "an array of %s %s",
                            bk_dtype_name(bk_dtype_of(value->operand.as.array)),
                            shape_text(&shape).text);
    }
    case VALUE_LIST:
        return "a list";
    case VALUE_TYPE:
        return arena_format(run->arena, "the type %s", bk_dtype_name(value->dtype));
    case VALUE_WORD:
        return arena_format(run->arena, "'%.*s'", SPAN_TEXT(value->word));
    default:
        return "a range";
    }
}

Value evaluation_overflow(Evaluation *run, int at) {
    return evaluation_fail(
        run, at, BK_ERROR_ARGUMENT,
        "the result does not fit in 64 bits; a '.' would make an operand a float");
}

Value evaluation_expect(Evaluation *run, const Value *value, const char *what) {
    if (value->kind == VALUE_HUGE && value->huge.is_literal)
        return evaluation_fail(run, value->at, BK_ERROR_INPUT, INTEGER_TOO_LONG);
    if (value->kind == VALUE_HUGE)
        return evaluation_overflow(run, value->at);
    return evaluation_fail(run, value->at, BK_ERROR_TYPE, "expected %s, not %s", what,
                           describe(run, value));
}

const char *evaluation_lasting_site(Evaluation *run) {
    PlaceText place = fault_place(run->text, run->at);
    const char *site =
        run->site ? arena_format(run->arena, "%s: %s", run->site, place.text) : place.text;
    return run->lasting_site = environment_intern(run->environment, site);
}

bool value_is_float(const Value *value) {
    if (value->kind == VALUE_ARRAY)
        return dtype_is_float(bk_dtype_of(value->operand.as.array));
    return value->kind == VALUE_SCALAR && value->operand.kind == BK_OPERAND_FLOAT;
}

bool values_meet_in_floats(Op op, const Value *operands) {
    for (int i = 0; i < op_infos[op].arity; i++)
        if (op_operand_is_generic(op, i) && value_is_float(&operands[i]))
            return true;
    return op_infos[op].domain == DOMAIN_FLOATS;
}

bool value_is_whole(const Value *value, Wide *whole) {
    if (value->kind == VALUE_HUGE) {
        *whole = value->huge.value;
        return true;
    }
    return value->kind == VALUE_SCALAR && value->operand.kind != BK_OPERAND_FLOAT &&
           wide_of_whole(value->operand, whole);
}

Value value_collect(Evaluation *run, const Value *items, int count, bool is_tuple) {
    int64_t depth = 1, weight = count;
    for (int i = 0; i < count; i++) {
        if (items[i].kind == VALUE_LIST) {
            depth = max_i64(depth, items[i].list.depth + 1);
            weight += items[i].list.weight;
        }
    }
    if (depth > BK_MAX_RANK)
        return evaluation_fail(run, run->at, BK_ERROR_SHAPE, "lists nest at most %d deep",
                               BK_MAX_RANK);
    if (weight > BK_FORMULA_MAX_BYTES)
        return evaluation_fail(run, run->at, BK_ERROR_SHAPE, "a list has at most %d items in all",
                               BK_FORMULA_MAX_BYTES);
    const Value *copies = arena_copy(run->arena, items, (size_t)count * sizeof *items);
    Value list = {.kind = VALUE_LIST, .list = {copies, count, (int)depth, (int)weight, is_tuple}};
    for (int i = 0; i < count; i++)
        origin_pass(run, &items[i], &list);
    return list;
}

typedef struct {
    bk_shape shape;
    LIST(bk_operand) elements;
    TypeSet types;
    bool has_negative;
} Table;

/* False unless the value is rows of scalars, of the table's shape from `axis` on. */
static bool collect_scalars(Evaluation *run, const Value *value, int axis, Table *table) {
    if (axis == table->shape.rank) {
        if (value->kind != VALUE_SCALAR)
            return false;
        LIST_PUSH(run->arena, table->elements, value->operand);
        table->types |= type_set_of(scalar_type(&value->operand));
        table->has_negative |= value->operand.kind == BK_OPERAND_SIGNED && value->operand.as.i < 0;
        return true;
    }
    if (value->kind != VALUE_LIST || value->list.count != table->shape.dims[axis])
        return false;
    for (int i = 0; i < value->list.count; i++)
        if (!collect_scalars(run, &value->list.items[i], axis + 1, table))
            return false;
    return true;
}

static bk_array upload_table(Evaluation *run, const Table *table, int at) {
    bk_dtype dtype = table->types ? promote_with_scalars(0, table->types) : BK_F64;
    if (dtype == BK_U64 && table->has_negative)
        evaluation_fail(run, at, BK_ERROR_TYPE,
                        "neither i64 nor u64 holds all of these; a '.' would make them floats");
    uint64_t *words = ARENA_NEW(run->arena, uint64_t, table->elements.count + 1);
    for (int i = 0; i < table->elements.count; i++)
        scalar_store(table->elements.items[i], dtype,
                     (char *)words + (size_t)i * dtype_size(dtype));
    return bk_from_at(NULL, run->cx, dtype, &table->shape, words);
}

static bk_array list_to_array(Evaluation *run, const Value *value) {
    Table table = {0};
    for (const Value *row = value; row->kind == VALUE_LIST; row = row->list.items) {
        table.shape.dims[table.shape.rank++] = row->list.count;
        if (row->list.count == 0)
            break;
    }
    if (collect_scalars(run, value, 0, &table))
        return upload_table(run, &table, value->at);

    bk_array *rows = ARENA_NEW(run->arena, bk_array, value->list.count);
    for (int i = 0; i < value->list.count; i++)
        rows[i] = value_to_array(run, &value->list.items[i]);
    int at = run->at;
    run->at = value->at;
    bk_array stacked = bk_stack_at(NULL, 0, value->list.count, rows);
    run->at = at;
    return stacked;
}

bk_array value_to_array_or_sparse(Evaluation *run, const Value *value) {
    switch (value->kind) {
    case VALUE_ARRAY:
        return value->operand.as.array;
    case VALUE_SCALAR:
        return bk_full_at(NULL, run->cx, scalar_type(&value->operand), &BK_SCALAR_SHAPE,
                          &value->operand);
    case VALUE_LIST: {
        Value array = value_of_array(list_to_array(run, value));
        origin_pass(run, value, &array);
        return array.operand.as.array;
    }
    default:
        return evaluation_expect(run, value, "an array or a number").operand.as.array;
    }
}

bk_array value_to_array(Evaluation *run, const Value *value) {
    bk_array array = value_to_array_or_sparse(run, value);
    return bk_is_sparse(array) ? bk_to_dense_at(NULL, array) : array;
}

bk_operand value_to_operand(Evaluation *run, const Value *value) {
    return value->kind == VALUE_SCALAR ? value->operand
                                       : bk_operand_of_array(value_to_array(run, value));
}

static bool is_array_of_rank_0(const Value *value) {
    return value->kind == VALUE_ARRAY && bk_rank(value->operand.as.array) == 0;
}

Wide value_to_whole(Evaluation *run, const Value *value) {
    Wide whole = 0;
    if (is_array_of_rank_0(value) && dtype_is_integer(bk_dtype_of(value->operand.as.array))) {
        bk_array array = value->operand.as.array;
        bool is_u64 = bk_dtype_of(array) == BK_U64;
        int64_t integer = bk_integer_at(NULL, array); /* which wraps */
        return is_u64 ? (Wide)(uint64_t)integer : integer;
    }
    if (value_is_bool(value) || !value_is_whole(value, &whole))
        evaluation_expect(run, value, "an integer");
    return whole;
}

int64_t value_to_integer(Evaluation *run, const Value *value) {
    Wide whole = value_to_whole(run, value);
    if (whole >= INT64_MIN && whole <= INT64_MAX)
        return (int64_t)whole;
    evaluation_fail(run, value->at, BK_ERROR_ARGUMENT, "this integer is too large");
    return 0;
}

double value_to_real(Evaluation *run, const Value *value) {
    origin_refuse_quotient(run, value);
    Wide whole;
    if (is_array_of_rank_0(value))
        return bk_value_at(NULL, value->operand.as.array);
    if (value_is_whole(value, &whole))
        return (double)whole;
    if (value->kind == VALUE_SCALAR)
        return value->operand.as.f;
    evaluation_expect(run, value, "a number");
    return 0;
}

int value_to_axis(Evaluation *run, const Value *value) {
    int64_t axis = value_to_integer(run, value);
    if (axis > BK_FLAT && axis <= INT_MAX)
        return (int)axis;
    evaluation_fail(run, value->at, BK_ERROR_ARGUMENT, "there is no axis %lld", (long long)axis);
    return 0;
}

bool value_to_flag(Evaluation *run, const Value *value) {
    if (value->kind == VALUE_SCALAR && value->operand.kind != BK_OPERAND_FLOAT)
        return value->operand.as.u != 0;
    evaluation_expect(run, value, "true or false");
    return false;
}

static Value one_for_each_axis(Evaluation *run, const Value *value) {
    Value numbers = value_as_list(value);
    if (numbers.list.count > BK_MAX_RANK) {
        evaluation_fail(run, value->at, BK_ERROR_SHAPE, "an array has at most %d axes",
                        BK_MAX_RANK);
        numbers.list.count = 0;
    }
    return numbers;
}

bk_shape value_to_shape(Evaluation *run, const Value *value) {
    Value extents = one_for_each_axis(run, value);
    bk_shape shape = {.rank = extents.list.count};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = value_to_integer(run, &extents.list.items[i]);
    return shape;
}

int value_to_axes(Evaluation *run, const Value *value, int axes[BK_MAX_RANK]) {
    Value numbers = one_for_each_axis(run, value);
    for (int i = 0; i < numbers.list.count; i++)
        axes[i] = value_to_axis(run, &numbers.list.items[i]);
    return numbers.list.count;
}

bk_dtype value_to_dtype(Evaluation *run, const Value *value) {
    if (value->kind == VALUE_TYPE)
        return value->dtype;
    evaluation_expect(run, value, "a type, such as f32");
    return BK_F64;
}

int value_to_choice(Evaluation *run, const Value *value, const char *const *choices) {
    for (int i = 0; value->kind == VALUE_WORD && choices[i]; i++)
        if (span_is(value->word, choices[i]))
            return i;
    Text listed = text_new(run->arena);
    for (int i = 0; choices[i]; i++)
        text_format(&listed, "%s'%s'", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    evaluation_expect(run, value, listed.data);
    return 0;
}
