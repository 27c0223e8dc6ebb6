#include "codegen/print/print_body.h"

#include "base/dtype.h"
#include "codegen/print/print_folds.h"

static void declare(Printer *printer, Value *value, const char *expression) {
    value->name = printer_fresh_name(printer);
    text_line(&printer->functions, "%s %s = %s;", dtype_value_type(value->dtype), value->name,
              expression);
}

static void hoist(Printer *printer, Value *value, const char *expression) {
    const char *field = printer_fresh_name(printer);
    text_line(&printer->fields, "%s %s;", dtype_value_type(value->dtype), field);
    text_line(&printer->setup, "s->%s = %s;", field, expression);
    value->name = arena_format(printer->arena, "s->%s", field);
}

void print_invariants(Printer *printer, Body *body, int axis) {
    for (int i = 0; i < body->values.count; i++) {
        Value *value = body->values.items[i];
        if (!is_invariant(value, axis) && value->opcode != IR_VARIABLE)
            continue;
        const char *expression = print_value(printer, value);
        if (value->operand_count == 0)
            value->name = expression;
        else if (value->varies == 0 && body != &printer->kernel->epilogue)
            hoist(printer, value, expression);
        else
            declare(printer, value, expression);
    }
}

const char *print_value_in_loop(Printer *printer, const Value *value) {
    const char *expression = print_value(printer, value);
    return value->opcode == IR_VARIABLE ? arena_format(printer->arena, "%s + k", expression)
                                        : expression;
}

void print_in_loop(Printer *printer, Value *value) {
    declare(printer, value, print_value_in_loop(printer, value));
}

void print_effect(Printer *printer, const Value *effect, const char *terms) {
    Text *out = &printer->functions;
    const char *operand = effect->operands[0]->name;
    int number = (int)effect->number;
    if (effect->opcode == IR_STORE) {
        if (store_guard(effect))
            text_line(out, "if (%s)", store_guard(effect)->name);
        text_line(out, "%s[%s] = %s;", print_output(printer, effect), index_of(effect)->name,
                  operand);
    } else if (effect->opcode == IR_CARRY || effect->opcode == IR_PUT) {
        if (!is_uniform_carried(printer, effect))
            text_line(out, "%s = %s;", print_value(printer, effect), operand);
    } else if (effect->opcode == IR_CHECK) {
        text_line(out, "fault = greater_word(fault, (u32)!%s * %d);", operand,
                  printer_blame(printer, effect));
    } else {
        text_line(out, "%sa%d = %s;", terms, number, operand);
        if (term_has_two_fields(printer->kernel->reductions.items[number]))
            text_line(out, "%sb%d = %s;", terms, number, effect->operands[1]->name);
    }
}

void print_function_start(Printer *printer, const Body *body, const char *name, const char *rest) {
    printer_own(printer, name);
    text_line(&printer->functions, "FN void %s(PARAMETERS, const State *s, %s) {", name, rest);
    if (body_has(body, IR_CHECK))
        text_line(&printer->functions, "u32 fault = 0;");
}

void print_function_end(Printer *printer, const Body *body) {
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (value->opcode == IR_CARRY && is_uniform_carried(printer, value))
            text_line(&printer->functions, "%s = %s;", print_value(printer, value),
                      value->operands[0]->name);
    }
    if (body_has(body, IR_CHECK))
        text_line(&printer->functions, "report_fault(%s, fault);", print_fault_word(printer));
    text_line(&printer->functions, "}\n");
}

static void print_straight(Printer *printer, Body *body, const char *name, const char *rest) {
    print_function_start(printer, body, name, rest);
    print_invariants(printer, body, NO_AXIS);
    for (int i = 0; i < body->values.count; i++)
        if (ir_is_effect(body->values.items[i]))
            print_effect(printer, body->values.items[i], "terms->");
    print_function_end(printer, body);
}

void print_point_function(Printer *printer, Body *body, const char *name) {
    printer->before_carried = printer->before_shared = "terms->c";
    printer->after_carried = "";
    print_straight(printer, body, name, "Terms *terms");
}

void print_epilogue(Printer *printer) {
    print_straight(printer, &printer->kernel->epilogue, "finish_row", "Totals totals");
}
