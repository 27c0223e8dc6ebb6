#include "codegen/print/print_folds.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/folds.h"

bool term_has_two_fields(const Node *reduction) {
    return fold_multiplies(reduction) && reduction->inputs[0] != reduction->inputs[1];
}

static int struct_bytes(const Kernel *kernel, bool of_terms) {
    int64_t bytes = 0, alignment = 4;
    for (int i = 0; i < kernel->reductions.count; i++) {
        const Node *reduction = kernel->reductions.items[i];
        int64_t size = dtype_value_room(reduction->dtype);
        bytes = round_up(bytes, size) + size * (1 + (of_terms && term_has_two_fields(reduction)));
        alignment = max_i64(alignment, size);
    }
    return (int)round_up(bytes, alignment);
}

int totals_bytes(const Kernel *kernel) {
    return struct_bytes(kernel, false);
}

int terms_bytes(const Kernel *kernel) {
    return struct_bytes(kernel, true);
}

void describe_totals(const Kernel *kernel, Step *step, int scratch) {
    int64_t bytes = 0, alignment = sizeof(uint32_t);
    for (int i = 0; i < kernel->reductions.count; i++) {
        const Node *node = kernel->reductions.items[i];
        int64_t size = (int64_t)dtype_size(node->dtype == BK_BOOL ? BK_I32 : node->dtype);
        bytes = round_up(bytes, size);
        LIST_PUSH(step->schedule.arena, step->block_totals.fields,
                  (BlockField){node->number, (size_t)bytes});
        bytes += size;
        alignment = max_i64(alignment, size);
    }
    step->block_totals.scratch = scratch;
    step->block_totals.stride = (size_t)round_up(bytes, alignment);
}

typedef enum {
    LINE_TERM,
    LINE_TOTAL,
    LINE_IDENTITY,
    LINE_ACCUMULATE,
    LINE_COMBINE,
    LINE_LANES,
    LINE_GET,
    LINE_SET
} Line;

/* A GPU's lane takes terms from one block only, so it can count them in half the instructions.
 * Terms at an edge may be of another kind than the interior's. */
static bool counts_in_32_bits(const Printer *printer, int reduction) {
    const Body *body = &printer->kernel->interior;
    const Node *node = printer->kernel->reductions.items[reduction];
    if (printer->step->schedule.target->shape != SHAPE_GPU || node->dtype != BK_I64 ||
        fold_op(node) != OP_add || fold_multiplies(node) || printer->kernel->has_edges)
        return false;
    for (int i = 0; i < body->values.count; i++) {
        const Value *term = body->values.items[i];
        if (term->opcode == IR_TERM && term->number == reduction)
            return term->operands[0]->opcode == IR_CAST &&
                   term->operands[0]->operands[0]->dtype == BK_BOOL;
    }
    return false;
}

static void print_line(Printer *printer, Line line, int i) {
    Text *out = &printer->functions;
    const Node *node = printer->kernel->reductions.items[i];
    const char *type = dtype_value_type(node->dtype), *op = op_infos[fold_op(node)].name;
    switch (line) {
    case LINE_TERM:
        text_line(out, "%s a%d;", type, i);
        if (term_has_two_fields(node))
            text_line(out, "%s b%d;", type, i);
        break;
    case LINE_TOTAL:
        text_line(out, "%s r%d;", type, i);
        break;
    case LINE_IDENTITY:
        text_line(out, "x.r%d = %s;", i, print_literal(printer, node->dtype, fold_identity(node)));
        break;
    case LINE_ACCUMULATE:
        if (fold_multiplies(node))
            text_line(out, "x.r%d = fma_%s(terms.a%d, terms.%c%d, x.r%d);", i, type, i,
                      term_has_two_fields(node) ? 'b' : 'a', i, i);
        else if (counts_in_32_bits(printer, i))
            text_line(out, "x.r%d = (u32)x.r%d + (u32)terms.a%d;", i, i, i);
        else
            text_line(out, "x.r%d = %s_%s(x.r%d, terms.a%d);", i, op, type, i, i);
        break;
    case LINE_COMBINE:
        text_line(out, "x.r%d = %s_%s(x.r%d, y.r%d);", i, op, type, i, i);
        break;
    case LINE_LANES:
        text_line(out, "%s r%d[LANE_ROOM] __attribute__((aligned(64)));", type, i);
        break;
    case LINE_GET:
        text_line(out, "x.r%d = lanes->r%d[lane];", i, i);
        break;
    case LINE_SET:
        text_line(out, "lanes->r%d[lane] = x.r%d;", i, i);
        break;
    }
}

/* A definition with one line for each reduction. */
static void define(Printer *printer, const char *name, const char *head, Line line,
                   const char *tail) {
    Text *out = &printer->functions;
    printer_own(printer, name);
    text_format(out, "%s\n", head);
    out->indent++;
    for (int i = 0; i < printer->kernel->reductions.count; i++)
        print_line(printer, line, i);
    out->indent--;
    text_format(out, "%s\n\n", tail);
}

static const char return_x[] = "    return x;\n}";

void print_folds(Printer *printer) {
    define(printer, "Terms", "typedef struct {", LINE_TERM, "} Terms;");
    define(printer, "Totals", "typedef struct {", LINE_TOTAL, "} Totals;");
    define(printer, "identity", "FN Totals identity(void) {\n    Totals x;", LINE_IDENTITY,
           return_x);
    define(printer, "accumulate", "FN Totals accumulate(Totals x, Terms terms) {", LINE_ACCUMULATE,
           return_x);
    define(printer, "combine", "FN Totals combine(Totals x, Totals y) {", LINE_COMBINE, return_x);
}

void print_lanes(Printer *printer, int count) {
    launch_define(printer->launch, "LANE_ROOM", "%d", count);
    define(printer, "Lanes", "typedef struct {", LINE_LANES, "} Lanes;");
    define(printer, "get_lane", "FN Totals get_lane(const Lanes *lanes, int lane) {\n    Totals x;",
           LINE_GET, return_x);
    define(printer, "set_lane", "FN void set_lane(Lanes *lanes, int lane, Totals x) {", LINE_SET,
           "}");
}
