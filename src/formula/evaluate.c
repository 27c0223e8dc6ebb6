#include "formula/evaluate.h"

#include "base/text.h"
#include "formula/constants.h"
#include "formula/environment.h"
#include "formula/functions.h"
#include "formula/operations.h"
#include "formula/origin.h"
#include "formula/subscripts.h"
#include "graph/promotion.h"

#include "beck/array.h"

/* One run of a program. */
typedef struct {
    const Program *program;
    Value *variables; /* one for each name */
    Value *stack;
} Frame;

static bool run_frame(Evaluation *run, const Frame *frame);

static Frame frame_new(Evaluation *run, const Program *program) {
    Frame frame = {program, ARENA_NEW(run->arena, Value, program->names.count),
                   ARENA_NEW(run->arena, Value, program->stack_size)};
    for (int i = 0; i < program->names.count; i++)
        if (program->names.items[i].constant >= 0)
            frame.variables[i] = constant_value(program->names.items[i].constant);
    return frame;
}

static Value expand_text(Evaluation *run, const Program *program, const Value *arguments) {
    Frame frame = frame_new(run, program);
    for (int i = 0; i < program->parameters.count; i++)
        frame.variables[program->parameters.items[i]] = arguments[i];
    return run_frame(run, &frame) ? frame.stack[0] : (Value){0};
}

static Value expand_function(Evaluation *run, const Definition *definition, const Value *values) {
    bk_operand *operands = ARENA_NEW(run->arena, bk_operand, definition->arity);
    TypeSet array_types = 0, scalar_types = 0;
    for (int i = 0; i < definition->arity; i++) {
        operands[i] = value_to_operand(run, &values[i]);
        if (operands[i].kind == BK_OPERAND_ARRAY)
            array_types |= type_set_of(bk_dtype_of(operands[i].as.array));
        else
            scalar_types |= type_set_of(scalar_type(&operands[i]));
    }
    bk_dtype dtype = promote_with_scalars(array_types, scalar_types);
    bk_array *arguments = ARENA_NEW(run->arena, bk_array, definition->arity);
    for (int i = 0; i < definition->arity; i++)
        arguments[i] = operands[i].kind == BK_OPERAND_ARRAY
                           ? operands[i].as.array
                           : bk_full_at(NULL, run->cx, dtype, &BK_SCALAR_SHAPE, &operands[i]);
    if (evaluation_failed(run))
        return (Value){0};
    bk_array result = definition->function(arguments, definition->user);
    if (!bk_is_valid(result) || bk_context_of(result).id != run->cx.id)
        return evaluation_fail(run, run->at, BK_ERROR_HANDLE,
                               "the function returned no live array of this context");
    Value value = value_of_array(result);
    for (int i = 0; i < definition->arity; i++)
        origin_pass(run, &values[i], &value);
    return value;
}

/* Whatever goes wrong within is blamed on the call. */
static Value expand(Evaluation *run, const Definition *definition, const Value *arguments) {
    Environment *environment = run->environment;
    if (environment->depth > BK_FORMULA_MAX_CALL_DEPTH)
        return evaluation_fail(run, run->at, BK_ERROR_INPUT,
                               "functions call one another more than %d deep",
                               BK_FORMULA_MAX_CALL_DEPTH);
    bool is_outermost = environment->depth++ == 1;
    Value result = definition->program ? expand_text(run, definition->program, arguments)
                                       : expand_function(run, definition, arguments);
    environment->depth--;
    if (evaluation_failed(run) && is_outermost) {
        error_prefix(&run->fault.error, "in %.*s: ", SPAN_TEXT(span_of(definition->name)));
        run->fault.at = run->at;
    }
    return result;
}

static Value integer_literal(Wide integer) {
    return wide_fits(integer) ? value_of_whole(integer)
                              : (Value){.kind = VALUE_HUGE, .huge = {integer, true}};
}

static Value execute(Evaluation *run, const Frame *frame, const Instruction *instruction,
                     const Value *inputs) {
    int count = instruction->count;
    switch (instruction->action) {
    case DO_INTEGER:
        return integer_literal(instruction->integer);
    case DO_REAL:
        return value_of_real(instruction->real);
    case DO_WORD:
        return (Value){.kind = VALUE_WORD, .word = instruction->word};
    case DO_ELLIPSIS:
        return (Value){.kind = VALUE_ELLIPSIS};
    case DO_LOAD:
        return frame->variables[instruction->name];
    case DO_STORE:
        return frame->variables[instruction->name] = inputs[0];
    case DO_LIST:
    case DO_TUPLE:
        return value_collect(run, inputs, count, instruction->action == DO_TUPLE);
    case DO_RANGE:
        return subscripts_range(run, inputs);
    case DO_KEYWORD:
        return inputs[0];
    case DO_APPLY:
        return operation_apply(run, instruction->op, inputs);
    case DO_CALL:
        return function_call(run, &instruction->callee, inputs, count);
    case DO_EXPAND:
        return expand(run, instruction->definition, inputs);
    case DO_INDEX:
        return subscripts_get(run, inputs, inputs + 1, count - 1);
    case DO_SET_INDEX:
        return subscripts_set(run, inputs, inputs + 1, count - 2, &inputs[count - 1]);
    case DO_NONE:
        break;
    }
    return (Value){.kind = VALUE_NONE};
}

/* Leaves the results at the bottom of the stack. */
static bool run_frame(Evaluation *run, const Frame *frame) {
    const Program *program = frame->program;
    bool is_own_text = program->text.start == run->text.start; /* rather than a definition's */
    Value *top = frame->stack;
    for (int i = 0; i < program->code.count && !evaluation_failed(run); i++) {
        const Instruction *instruction = &program->code.items[i];
        if (is_own_text)
            run->at = instruction->at;
        top -= instruction->count;
        *top = execute(run, frame, instruction, top);
        top->at = run->at;
        top->keyword = instruction->action == DO_KEYWORD ? instruction->parameter + 1 : 0;
        top += instruction->action != DO_STORE;
    }
    return !evaluation_failed(run);
}

static bool refuse_operand_count(Evaluation *run, const Program *program, int count) {
    enum { MOST_LISTED = 16 };
    const Name *names = program->names.items;
    const IntList *parameters = &program->parameters;
    Text text = text_new(run->arena);
    text_format(&text, "%d operand%s for %d name%s", count, count == 1 ? "" : "s",
                parameters->count, parameters->count == 1 ? "" : "s");
    for (int i = 0; i < parameters->count && i < MOST_LISTED; i++)
        text_format(&text, "%s%.*s", i ? ", " : ": ", SPAN_TEXT(names[parameters->items[i]].text));
    if (count < parameters->count)
        return FAULT(&run->fault, names[parameters->items[count]].at, "%s", text.data);

    for (int i = 0; i < program->names.count && !program->lists_parameters; i++)
        if (names[i].is_free && names[i].constant >= 0)
            return FAULT(&run->fault, names[i].at,
                         "%s; '%.*s' is a constant unless it is listed, as in \"(%.*s) -> ...\"",
                         text.data, SPAN_TEXT(names[i].text), SPAN_TEXT(names[i].text));
    return FAULT(&run->fault, 0, "%s", text.data);
}

static bool bind_in_order(Evaluation *run, const Frame *frame, const Bindings *bindings) {
    const IntList *parameters = &frame->program->parameters;
    if (bindings->count != parameters->count)
        return refuse_operand_count(run, frame->program, bindings->count);
    for (int i = 0; i < bindings->count; i++)
        frame->variables[parameters->items[i]] = value_of_operand(bindings->operands[i]);
    return true;
}

static bool refuse_unknown_name(Evaluation *run, const Program *program, const Name *name,
                                const Bindings *bindings) {
    if (function_exists(name->text, run->environment->definitions))
        return FAULT(&run->fault, name->at, "'%.*s' has no value; to call it, write %.*s(...)",
                     SPAN_TEXT(name->text), SPAN_TEXT(name->text));
    Suggestion suggestion = {.typed = name->text};
    for (int i = 0; i < bindings->count; i++)
        suggestion_offer(&suggestion, span_of(bindings->names[i]));
    for (const Name *earlier = program->names.items; earlier < name; earlier++)
        suggestion_offer(&suggestion, earlier->text);
    constants_offer(&suggestion);
    (void)FAULT(&run->fault, name->at, "unknown name '%.*s'", SPAN_TEXT(name->text));
    suggestion_append(&suggestion, &run->fault);
    return false;
}

static bool bind_by_name(Evaluation *run, const Frame *frame, const Bindings *bindings) {
    const Program *program = frame->program;
    for (int i = 0; i < bindings->count; i++) {
        int place = program_find_name(program, span_of(bindings->names[i]));
        if (place != MAP_ABSENT)
            frame->variables[place] = value_of_operand(bindings->operands[i]);
    }
    for (int i = 0; i < program->parameters.count; i++) {
        int place = program->parameters.items[i];
        if (!value_is_given(&frame->variables[place]))
            return refuse_unknown_name(run, program, &program->names.items[place], bindings);
    }
    return true;
}

bool evaluate_program(Evaluation *run, const Program *program, const Bindings *bindings,
                      bk_array *results) {
    Frame frame = frame_new(run, program);
    bool is_bound = (bindings->names ? bind_by_name : bind_in_order)(run, &frame, bindings);
    if (!is_bound || !run_frame(run, &frame))
        return false;
    for (int i = 0; i < program->result_count; i++) {
        origin_refuse_share(run, &frame.stack[i]);
        results[i] = value_to_array_or_sparse(run, &frame.stack[i]);
    }
    return !evaluation_failed(run);
}
