/* A body for a few points in one GPU thread: whole packs in, unrolled loops, whole packs out. */
#include "base/dtype.h"
#include "codegen/ir/index.h"
#include "codegen/library.h"
#include "codegen/print/print_body.h"

enum { NOT_ALIGNED = -1 };

typedef struct {
    Printer *printer;
    int axis, width;
    const char **packs; /* by value: the pack that it is taken from or put in, or NULL */
    const char **addresses, **arrays;
} PackPrinter;

/* How far past the start of a pack the first point's element lies. */
static int shift_of(const PackPrinter *pack, const Value *access) {
    /* Memory ends on a multiple of 16 bytes, so only so much may be read beyond what is needed. */
    int shifts = (size_t)pack->width * dtype_size(access->dtype) <= 16 ? pack->width : 1;
    for (int shift = 0; shift < shifts; shift++)
        if (index_is_aligned(index_of(access), pack->axis, pack->width, shift))
            return shift;
    return NOT_ALIGNED;
}

/* A stencil's neighbours straddle two packs. They take most from one, which they share. */
static void load_pack(PackPrinter *pack, const Value *load, int shift) {
    Printer *printer = pack->printer;
    const char *type = print_pack_type(printer, load->dtype, pack->width);
    int to_start = 2 * shift <= pack->width ? -shift : pack->width - shift;
    pack->packs[load->id] = printer_fresh_name(printer);
    text_line(&printer->functions, "%s %s = *(%s const %s *)(%s + (%s));", type,
              pack->packs[load->id], print_space(printer, load->operands[0]), type,
              load->operands[0]->name, print_index(printer, index_of(load), to_start));
}

static void draw_pack(PackPrinter *pack, const Value *random) {
    Printer *printer = pack->printer;
    int group = 16 / (int)dtype_size(random->dtype);
    if (pack->width % group != 0 || !index_is_aligned(index_of(random), pack->axis, group, 0))
        return;
    const char *name = pack->packs[random->id] = printer_fresh_name(printer);
    text_line(&printer->functions, "%s %s;", print_pack_type(printer, random->dtype, pack->width),
              name);
    for (int first = 0; first < pack->width; first += group)
        text_line(&printer->functions, "%s(%s + (Magic)(%s + %d) / %d, %s.at + %d);",
                  print_random_function(printer, random, "group"),
                  print_operands(printer, random, 3), print_index(printer, index_of(random), 0),
                  first, group, name, first);
}

static void prepare_store(PackPrinter *pack, const Value *store) {
    Printer *printer = pack->printer;
    const char *type = print_pack_type(printer, store->dtype, pack->width);
    const char *output = print_output(printer, store);
    pack->packs[store->id] = printer_fresh_name(printer);
    pack->addresses[store->id] =
        arena_format(printer->arena, "(%s %s *)(%s + (%s))", print_space(printer, store), type,
                     output, print_index(printer, index_of(store), 0));
    text_line(&printer->functions, "%s %s;", type, pack->packs[store->id]);
}

/* Packs are stored last, so they could overtake another store to the same place. */
static bool is_sole_store(const Body *body, const Value *store) {
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->opcode == IR_STORE &&
            body->values.items[i]->number == store->number && i != store->id)
            return false;
    return true;
}

static void print_before_loop(PackPrinter *pack, const Body *body, const Value *value) {
    if (value->opcode == IR_LOAD && shift_of(pack, value) != NOT_ALIGNED)
        load_pack(pack, value, shift_of(pack, value));
    else if (value->opcode == IR_RANDOM)
        draw_pack(pack, value);
    else if (value->opcode == IR_STORE && !store_guard(value) && shift_of(pack, value) == 0 &&
             is_sole_store(body, value))
        prepare_store(pack, value);
    if (ir_is_effect(value) ||
        (pack->packs[value->id] && (value->opcode != IR_LOAD || shift_of(pack, value) == 0)))
        return;
    pack->arrays[value->id] = printer_fresh_name(pack->printer);
    text_line(&pack->printer->functions, "%s %s[WIDTH];", dtype_value_type(value->dtype),
              pack->arrays[value->id]);
}

static const char *shifted_load(PackPrinter *pack, const Value *load, int shift) {
    return arena_format(pack->printer->arena, "k + %d %s WIDTH ? %s.at[(k + %d) %% WIDTH] : %s",
                        shift, 2 * shift <= pack->width ? "<" : ">=", pack->packs[load->id], shift,
                        print_value(pack->printer, load));
}

static void print_within_loop(PackPrinter *pack, Value *value) {
    Printer *printer = pack->printer;
    const char *name = pack->packs[value->id];
    bool is_shifted = name && value->opcode == IR_LOAD && shift_of(pack, value) > 0;
    if (name && value->opcode == IR_STORE) {
        text_line(&printer->functions, "%s.at[k] = %s;", name, value->operands[0]->name);
    } else if (ir_is_effect(value)) {
        print_effect(printer, value, "terms[k].");
    } else if (name && !is_shifted) {
        value->name = arena_format(printer->arena, "%s.at[k]", name);
    } else {
        const char *expression = is_shifted ? shifted_load(pack, value, shift_of(pack, value))
                                            : print_value_in_loop(printer, value);
        value->name = arena_format(printer->arena, "%s[k]", pack->arrays[value->id]);
        text_line(&printer->functions, "%s = %s;", value->name, expression);
    }
}

/* GPU compilers make these with a branch, and move nothing across that. With each in a loop of its
 * own, the code between them holds all the points, which then share constants and hide delays. */
static bool hides_branch(const Value *value) {
    Op op = value->attributes.elementwise.op;
    return value->opcode == IR_OP && (op == OP_div || op == OP_sqrt);
}

static const char loop[] = "UNROLL for (int k = 0; k < WIDTH; k++) {";

static const char *form_of(const PackPrinter *pack, const Value *value, const char *form) {
    return arena_format(pack->printer->arena, "m_%s_%s_%s",
                        op_infos[value->attributes.elementwise.op].name, form,
                        dtype_value_type(value->dtype));
}

/* Fast math has shorter ways still. */
static bool has_usual_form(const PackPrinter *pack, const Value *value) {
    const Target *target = pack->printer->step->schedule.target;
    return value->opcode == IR_OP && target->shape == SHAPE_GPU && !target->fast_math &&
           library_has(form_of(pack, value, "usual"));
}

static void print_usual_form(PackPrinter *pack, Value *value) {
    Text *out = &pack->printer->functions;
    const char *survey = printer_fresh_name(pack->printer);
    const char *operands = print_operands(pack->printer, value, value->operand_count);
    value->name = arena_format(pack->printer->arena, "%s[k]", pack->arrays[value->id]);
    text_line(out, "Survey %s = {0, 1};", survey);
    text_line(out, loop);
    text_line(out, "%s = %s(%s, &%s);", value->name, form_of(pack, value, "usual"), operands,
              survey);
    text_line(out, "}");
    text_line(out, "if (!m_were_usual_f32(%s)) {", survey);
    text_line(out, loop);
    text_line(out, "%s = %s(%s);", value->name, form_of(pack, value, "unusual"), operands);
    text_line(out, "}");
    text_line(out, "}");
}

static void print_loops(PackPrinter *pack, const Body *body) {
    Text *out = &pack->printer->functions;
    text_line(out, loop);
    for (int i = 0; i < body->values.count; i++) {
        Value *value = body->values.items[i];
        if (is_invariant(value, pack->axis))
            continue;
        /* No load can be moved ahead of a store, so all of them come first. */
        if (ir_is_effect(value) && !ir_is_effect(body->values.items[i - 1])) {
            text_line(out, "}");
            text_line(out, loop);
        }
        bool is_usual = has_usual_form(pack, value);
        if (!is_usual && !hides_branch(value)) {
            print_within_loop(pack, value);
            continue;
        }
        text_line(out, "}");
        if (is_usual) {
            print_usual_form(pack, value);
        } else {
            text_line(out, loop);
            print_within_loop(pack, value);
            text_line(out, "}");
        }
        text_line(out, loop);
    }
    text_line(out, "}");
}

void print_pack_function(Printer *printer, Body *body, const char *name, int axis, int width) {
    int count = body->values.count;
    Value **values = body->values.items;
    PackPrinter pack = {printer,
                        axis,
                        width,
                        ARENA_NEW(printer->arena, const char *, count),
                        ARENA_NEW(printer->arena, const char *, count),
                        ARENA_NEW(printer->arena, const char *, count)};
    printer->before_carried = "terms[k].c";
    printer->after_carried = "";
    printer->before_shared = "terms->c";
    print_function_start(printer, body, name, "Terms *terms");
    print_invariants(printer, body, axis);
    for (int i = 0; i < count; i++)
        if (!is_invariant(values[i], axis))
            print_before_loop(&pack, body, values[i]);

    print_loops(&pack, body);
    for (int i = 0; i < count; i++)
        if (pack.addresses[i])
            text_line(&printer->functions, "*%s = %s;", pack.addresses[i], pack.packs[i]);
    print_function_end(printer, body);
}
