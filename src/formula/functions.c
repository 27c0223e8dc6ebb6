#include "formula/functions.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formula/definition.h"
#include "formula/idioms.h"
#include "formula/origin.h"

/* clang-format off */
static const struct {
    const char *alias, *name;
} aliases[] = {
    {"where", "select"},        {"absolute", "abs"},       {"negative", "neg"},
    {"subtract", "sub"},        {"multiply", "mul"},       {"floor_divide", "floor_div"},
    {"arcsin", "asin"},         {"arccos", "acos"},        {"arctan", "atan"},
    {"arcsinh", "asinh"},       {"arccosh", "acosh"},      {"arctanh", "atanh"},
    {"arctan2", "atan2"},       {"deg2rad", "radians"},    {"rad2deg", "degrees"},
    {"equal", "eq"},            {"less", "lt"},            {"less_equal", "le"},
    {"not_equal", "ne"},        {"greater", "gt"},         {"greater_equal", "ge"},
    {"bitwise_and", "bit_and"}, {"bitwise_or", "bit_or"},  {"bitwise_xor", "bit_xor"},
    {"bitwise_not", "bit_not"}, {"invert", "bit_not"},
    {"product", "prod"},        {"variance", "var"},       {"amin", "min"},
    {"amax", "max"},            {"flatten", "ravel"},      {"permute", "transpose"},
    {"concat", "concatenate"},  {"asarray", "array"},
#define DTYPE(id, type_class, size, digits, bits, name, numpy, ...) {numpy, name},
#include "base/dtype_table.h"
#undef DTYPE
};
/* clang-format on */

static bool look_up_op(Span name, Instruction *instruction) {
    for (int op = 0; op < OP_COUNT; op++) {
        if (span_is(name, op_infos[op].name)) {
            instruction->action = DO_APPLY;
            instruction->op = (Op)op;
            return true;
        }
    }
    return false;
}

static bool look_up_function(Span name, Instruction *instruction) {
    for (const ArrayFunction *function = array_functions; function->name; function++) {
        if (span_is(name, function->name)) {
            instruction->action = DO_CALL;
            instruction->callee = (Callee){function, idiom_for(function->name)};
            return true;
        }
    }
    return false;
}

/* A function may stand in front of the op of its name, which an alias still reaches. */
static bool look_up(Span name, Instruction *instruction) {
    for (int i = 0; i < COUNT_OF(aliases); i++)
        if (span_is(name, aliases[i].alias))
            return look_up_op(span_of(aliases[i].name), instruction) ||
                   look_up_function(span_of(aliases[i].name), instruction);
    return look_up_function(name, instruction) || look_up_op(name, instruction);
}

static bool look_up_defined(Span name, const Definition *definitions, Instruction *instruction) {
    for (const Definition *definition = definitions; definition;
         definition = definition->previous) {
        if (span_is(name, definition->name)) {
            instruction->action = DO_EXPAND;
            instruction->definition = definition;
            return true;
        }
    }
    return false;
}

bool function_exists(Span name, const Definition *definitions) {
    Instruction unused;
    return look_up(name, &unused) || look_up_defined(name, definitions, &unused);
}

bool function_find(Span name, const Definition *definitions, Instruction *instruction,
                   Fault *fault) {
    if (look_up(name, instruction) || look_up_defined(name, definitions, instruction))
        return true;
    Suggestion suggestion = {.typed = name};
    for (const Definition *definition = definitions; definition; definition = definition->previous)
        suggestion_offer(&suggestion, span_of(definition->name));
    for (const ArrayFunction *function = array_functions; function->name; function++)
        suggestion_offer(&suggestion, span_of(function->name));
    for (int op = 0; op < OP_COUNT; op++)
        suggestion_offer(&suggestion, span_of(op_infos[op].name));
    for (int i = 0; i < COUNT_OF(aliases); i++)
        suggestion_offer(&suggestion, span_of(aliases[i].alias));
    (void)FAULT(fault, instruction->at, "unknown function '%.*s'", SPAN_TEXT(name));
    suggestion_append(&suggestion, fault);
    return false;
}

bool function_find_attribute(Span name, Instruction *instruction, Fault *fault) {
    if (span_is(name, "T"))
        return look_up(span_of("transpose"), instruction);
    if (span_is(name, "shape") || span_is(name, "size") || span_is(name, "ndim") ||
        span_is(name, "dtype"))
        return look_up(name, instruction);
    return FAULT(fault, instruction->at,
                 "unknown attribute '%.*s': an array has T, shape, size, ndim and dtype",
                 SPAN_TEXT(name));
}

/* Whether a fraction in the argument could reach the result, so that a quotient must not truncate.
 * What becomes a real number is checked as it is converted. */
static bool lends_fraction(const FunctionParameter *parameter) {
    DatumKind kind = parameter->kind;
    return !parameter->is_discrete && (kind == KIND_ARRAY || kind == KIND_MATRIX ||
                                       kind == KIND_ARRAYS || kind == KIND_OPERAND);
}

bool function_find_parameter(const ArrayFunction *function, Span name, Instruction *instruction,
                             Fault *fault) {
    if (!function)
        return FAULT(fault, instruction->at, "this function takes no named arguments");
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < parameter_count(function); i++) {
        if (span_is(name, function->parameters[i].name)) {
            instruction->parameter = i;
            return true;
        }
        suggestion_offer(&suggestion, span_of(function->parameters[i].name));
    }
    (void)FAULT(fault, instruction->at, "%s has no parameter '%.*s'", function->name,
                SPAN_TEXT(name));
    suggestion_append(&suggestion, fault);
    return false;
}

/* "roll(x, shift[, axis])". */
static const char *signature(Evaluation *run, const ArrayFunction *function) {
    int count = parameter_count(function);
    Text text = text_new(run->arena);
    text_format(&text, "%s(", function->name);
    for (int i = 0; i < count; i++)
        text_format(&text, "%s%s%s", i == function->required ? "[" : "", i > 0 ? ", " : "",
                    function->parameters[i].name);
    text_add(&text, count > function->required ? "])" : ")");
    return text.data;
}

/* How many of the arguments, from the first, are loose items of one list. */
static int loose_items(const Value *arguments, int count) {
    int items = 0;
    while (items < count && arguments[items].keyword == 0 && !value_is_bool(&arguments[items]) &&
           (arguments[items].kind == VALUE_SCALAR || arguments[items].kind == VALUE_ARRAY))
        items++;
    return items;
}

Value function_call(Evaluation *run, const Callee *callee, const Value *arguments, int count) {
    const ArrayFunction *function = callee->function;
    int parameters = parameter_count(function);
    Value bound[MAX_PARAMETERS];
    bool is_bound[MAX_PARAMETERS] = {0};
    for (int i = 0; i < MAX_PARAMETERS; i++)
        bound[i] = (Value){.kind = VALUE_NONE, .at = run->at, .is_left_out = true};

    for (int i = 0, next = 0; i < count; next++) {
        const Value *argument = &arguments[i];
        int parameter = argument->keyword > 0 ? argument->keyword - 1 : next;
        if (parameter >= parameters)
            return evaluation_fail(run, argument->at, BK_ERROR_INPUT, "too many arguments for %s",
                                   signature(run, function));
        if (is_bound[parameter])
            return evaluation_fail(run, argument->at, BK_ERROR_INPUT, "'%s' is given twice",
                                   function->parameters[parameter].name);
        int items = function->parameters[parameter].is_loose ? loose_items(argument, count - i) : 0;
        bound[parameter] = items > 1 ? value_collect(run, argument, items, true) : *argument;
        bound[parameter].at = argument->at;
        is_bound[parameter] = true;
        i += items > 1 ? items : 1;
    }
    for (int i = 0; i < function->required; i++)
        if (!value_is_given(&bound[i]))
            return evaluation_fail(run, run->at, BK_ERROR_INPUT, "'%s' is missing from %s",
                                   function->parameters[i].name, signature(run, function));
    Value result = callee->caller(run, function, bound);
    if (lends_fraction(&function->parameters[0])) /* as in prod(x.shape) and sum(A, 0).T */
        origin_pass_measure(&bound[0], &result);
    for (int i = 0; i < parameters; i++)
        if (bound[i].origin.is_truncated && lends_fraction(&function->parameters[i]))
            origin_pass(run, &bound[i], &result);
    return result;
}
