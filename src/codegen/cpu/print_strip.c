/*
 * A body for a strip of points on a CPU, as a run of loops with arrays between them. A loop ends
 * where a function is faster on a whole strip, and before its chain of dependent operations grows
 * too long for the processor to overlap one trip with the next.
 */
#include "base/dtype.h"
#include "codegen/cpu/streams.h"
#include "codegen/ir/index.h"
#include "codegen/library.h"
#include "codegen/print/print_body.h"

enum { LOOP_COST = 48, MAX_LOOPS = 64 };

typedef uint64_t LoopSet;

typedef enum {
    PLACE_NONE,   /* it is invariant */
    PLACE_LOOP,   /* in one loop, and in an array if later ones need it */
    PLACE_AGAIN,  /* in each loop that needs it */
    PLACE_SOURCE, /* by a call before all loops */
    PLACE_CALL,   /* by a call after its loop, which gathers the operands */
    PLACE_GATHER  /* likewise by plain loads, which beat vector gathers and their imitations */
} Place;

typedef struct {
    Place place;
    int loop;
    LoopSet needed_in;
    bool follows_data; /* rather than the point's coordinates alone */
    const char *array;
} Note;

typedef struct {
    Printer *printer;
    Body *body;
    int axis;
    Note *notes; /* by value */
    int loop_count;
    int stack_bytes;
} StripPrinter;

static LoopSet only(int loop) {
    return UINT64_C(1) << loop;
}

static bool comes_after_loop(Place place) {
    return place == PLACE_CALL || place == PLACE_GATHER;
}

static bool follows_data(const StripPrinter *strip, const Value *value) {
    if (is_invariant(value, strip->axis))
        return false;
    bool follows = value->opcode == IR_LOAD || value->opcode == IR_HELD ||
                   value->opcode == IR_TAP || value->opcode == IR_RELOAD ||
                   value->opcode == IR_RANDOM || value->opcode == IR_CARRIED ||
                   value->opcode == IR_TOTAL || dtype_is_float(value->dtype);
    for (int k = 0; k < value->operand_count; k++)
        follows |= strip->notes[value->operands[k]->id].follows_data;
    return follows;
}

static Place place_of(const StripPrinter *strip, const Value *value) {
    if (is_invariant(value, strip->axis))
        return PLACE_NONE;
    switch (value->opcode) {
    case IR_VARIABLE:
    case IR_SUM:
    case IR_HELD:
    case IR_CARRIED:
    case IR_TOTAL:
    case IR_TAP:
        return PLACE_AGAIN;
    case IR_LOAD:
        if (strip->notes[index_of(value)->id].follows_data && strip->loop_count < MAX_LOOPS)
            return PLACE_GATHER;
        return index_is_contiguous(index_of(value), strip->axis) ? PLACE_AGAIN : PLACE_LOOP;
    case IR_RELOAD:
        return index_is_contiguous(index_of(value), strip->axis) ? PLACE_AGAIN : PLACE_LOOP;
    case IR_RANDOM:
    case IR_SPARSE_ROW:
        return index_is_contiguous(index_of(value), strip->axis) ? PLACE_SOURCE : PLACE_LOOP;
    case IR_OP:
        return strip->loop_count < MAX_LOOPS &&
                       library_has(print_strip_function(strip->printer, value))
                   ? PLACE_CALL
                   : PLACE_LOOP;
    default:
        return PLACE_LOOP;
    }
}

static void assign_loops(StripPrinter *strip) {
    int spent = 0;
    for (int i = 0; i < strip->body->values.count; i++) {
        const Value *value = strip->body->values.items[i];
        Place place = place_of(strip, value);
        int cost = place == PLACE_LOOP && value->opcode == IR_OP ? value_cost(value) : 0;
        if (cost > 0 && 2 * spent + cost > 2 * LOOP_COST && spent > 0 &&
            strip->loop_count < MAX_LOOPS) {
            strip->loop_count++;
            spent = 0;
        }
        spent += cost;
        strip->notes[i] = (Note){.place = place,
                                 .loop = strip->loop_count - 1,
                                 .follows_data = follows_data(strip, value)};
        if (comes_after_loop(place)) {
            strip->loop_count++;
            spent = 0;
        }
    }
}

static LoopSet loops_that_compute(const Note *note) {
    if (note->place == PLACE_LOOP || comes_after_loop(note->place))
        return only(note->loop);
    return note->place == PLACE_AGAIN ? note->needed_in : 0;
}

static void find_needs(StripPrinter *strip) {
    for (int i = strip->body->values.count - 1; i >= 0; i--) {
        const Value *value = strip->body->values.items[i];
        for (int k = 0; k < value->operand_count; k++)
            strip->notes[value->operands[k]->id].needed_in |= loops_that_compute(&strip->notes[i]);
    }
}

static void declare_array(StripPrinter *strip, bk_dtype dtype, const char *name) {
    text_line(&strip->printer->functions, "%s %s[STRIP];", dtype_value_type(dtype), name);
    strip->stack_bytes += dtype_value_room(dtype);
}

static const char *operand_array(const StripPrinter *strip, const Note *note, int operand) {
    return arena_format(strip->printer->arena, "%s_%c", note->array, 'a' + operand);
}

static void print_before_loops(StripPrinter *strip, Value *value, Note *note) {
    Printer *printer = strip->printer;
    if (note->place == PLACE_NONE || note->place == PLACE_AGAIN ||
        (note->place == PLACE_LOOP && !(note->needed_in & ~only(note->loop))))
        return;
    note->array = printer_fresh_name(printer);
    declare_array(strip, value->dtype, note->array);
    for (int k = 0; note->place == PLACE_CALL && k < value->operand_count; k++)
        declare_array(strip, value->operands[k]->dtype, operand_array(strip, note, k));
    if (note->place == PLACE_GATHER)
        declare_array(strip, index_of(value)->dtype, operand_array(strip, note, 0));
    if (note->place == PLACE_SOURCE) {
        const char *function = print_strip_function(printer, value);
        text_line(&printer->functions, "%s(%s, %s, %s, count);", function,
                  print_operands(printer, value, value->operand_count - 1),
                  print_index(printer, index_of(value), 0), note->array);
    }
    value->name = arena_format(printer->arena, "%s[k]", note->array);
}

static void print_within_loop(StripPrinter *strip, Value *value, const Note *note) {
    Printer *printer = strip->printer;
    if (note->place == PLACE_CALL) {
        for (int k = 0; k < value->operand_count; k++)
            text_line(&printer->functions, "%s[k] = %s;", operand_array(strip, note, k),
                      value->operands[k]->name);
    } else if (note->place == PLACE_GATHER) {
        text_line(&printer->functions, "%s[k] = %s;", operand_array(strip, note, 0),
                  index_of(value)->name);
    } else if (note->array) {
        text_line(&printer->functions, "%s = %s;", value->name, print_value(printer, value));
    } else if (ir_is_effect(value)) {
        print_effect(printer, value, "terms.");
    } else {
        print_in_loop(printer, value);
    }
}

static void print_call(StripPrinter *strip, const Value *value, const Note *note) {
    Text operands = text_new(strip->printer->arena);
    for (int k = 0; k < value->operand_count; k++)
        text_format(&operands, "%s, ", operand_array(strip, note, k));
    text_line(&strip->printer->functions, "%s(%s%s, count);",
              print_strip_function(strip->printer, value), operands.data, note->array);
}

static void print_gather(StripPrinter *strip, const Value *value, const Note *note) {
    text_line(&strip->printer->functions, "FOR_EACH_SINGLY(k, count) %s = %s[%s[k]];", value->name,
              value->operands[0]->name, operand_array(strip, note, 0));
}

static void print_loop(StripPrinter *strip, int loop) {
    Text *out = &strip->printer->functions;
    Value **values = strip->body->values.items;
    bool has_terms = loop == strip->loop_count - 1 && body_has(strip->body, IR_TERM);
    int call = -1;
    text_line(out, "VECTORIZE for (int k = 0; k < count; k++) {");
    if (has_terms)
        text_line(out, "Terms terms;");
    if (body_has(strip->body, IR_TOTAL) && !strip->printer->total)
        text_line(out, "Totals totals = get_lane(lanes, lane + k);");
    for (int i = 0; i < strip->body->values.count; i++) {
        const Note *note = &strip->notes[i];
        if (!(loops_that_compute(note) & only(loop)))
            continue;
        print_within_loop(strip, values[i], note);
        call = comes_after_loop(note->place) ? i : call;
    }
    if (has_terms)
        text_line(out, "set_lane(lanes, lane + k, accumulate(get_lane(lanes, lane + k), terms));");
    text_line(out, "}");
    if (call >= 0 && strip->notes[call].place == PLACE_GATHER)
        print_gather(strip, values[call], &strip->notes[call]);
    else if (call >= 0)
        print_call(strip, values[call], &strip->notes[call]);
}

int print_strip_loops(Printer *printer, Body *body, const char *name, int axis) {
    StripPrinter strip = {.printer = printer,
                          .body = body,
                          .axis = axis,
                          .notes = ARENA_NEW(printer->arena, Note, body->values.count),
                          .loop_count = 1};
    assign_loops(&strip);
    find_needs(&strip);
    printer->before_carried = printer->before_shared = "lanes->c";
    printer->after_carried = "[k]";
    print_function_start(printer, body, name, "int count, Lanes *lanes, int lane");
    print_invariants(printer, body, axis);
    print_looks_ahead(printer, body);
    for (int i = 0; i < body->values.count; i++)
        print_before_loops(&strip, body->values.items[i], &strip.notes[i]);
    for (int loop = 0; loop < strip.loop_count; loop++)
        print_loop(&strip, loop);
    print_function_end(printer, body);
    return strip.stack_bytes;
}
