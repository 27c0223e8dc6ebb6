#include "codegen/print/printer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/fused_family.h"
#include "codegen/print/images.h"

/* Numbers up to these sizes are part of a program's form, and are worth compiling in. Larger ones
 * follow the extents, and would make a new kernel for every size. */
enum { LITERAL_STRIDE = 4, LITERAL_OFFSET = 2 };

typedef enum {
    NAME_INPUT,
    NAME_IMAGE,
    NAME_OUTPUT,
    NAME_START,
    NAME_STRIDE,
    NAME_OFFSET,
    NAME_DIVISOR,
    NAME_FAULT,
    NAME_PACK,
    NAME_SPARSE
} NameKind;

Printer printer_begin(Kernel *kernel, Step *step, Launch *launch) {
    Arena *arena = kernel->arena;
    Printer printer = {.kernel = kernel, .step = step, .launch = launch, .arena = arena};
    printer.parameters = text_new(arena);
    printer.arguments = text_new(arena);
    printer.own_names = text_new(arena);
    printer.types = text_new(arena);
    printer.fields = text_new(arena);
    printer.setup = text_new(arena);
    printer.functions = text_new(arena);
    printer.fields.indent = printer.setup.indent = 1;
    for (int axis = 0; axis < kernel->axis_count; axis++)
        text_line(&printer.fields, "Index i%d;", axis);
    return printer;
}

void printer_end(Printer *printer) {
    Launch *launch = printer->launch;
    launch_define(launch, "INDEX_BITS", "%d", printer->kernel->index_type == BK_I32 ? 32 : 64);
    launch_define(launch, "HAS_EDGES", "%d", printer->kernel->has_edges);
    launch_define(launch, "PARAMETERS", "%s", printer->parameters.data);
    launch_define(launch, "ARGUMENTS", "%s", printer->arguments.data);
    printer_own(printer, "State");
    printer_own(printer, "begin");
    text_format(&launch->definitions,
                "\n%s\n%s\n%s\n"
                "typedef struct {\n%s} State;\n\nFN void begin(PARAMETERS, State *s) {\n%s}\n\n%s",
                fused_basics_text, printer->own_names.data, printer->types.data,
                printer->fields.data, printer->setup.data, printer->functions.data);
}

void printer_own(Printer *printer, const char *name) {
    text_format(&printer->own_names, "#define %s OWN(%s)\n", name, name);
}

/* Where the name for this thing is kept. It is NULL at first. */
static const char **name_slot(Printer *printer, NameKind kind, int64_t number) {
    const int64_t words[] = {kind, number};
    Hash key = hash_bytes(words, sizeof words);
    int place = map_get(&printer->known, key);
    if (place == MAP_ABSENT) {
        place = printer->names.count;
        LIST_PUSH(printer->arena, printer->names, NULL);
        map_put(printer->arena, &printer->known, key, place);
    }
    return &printer->names.items[place];
}

static void declare(Printer *printer, const char *type, const char *name) {
    bool is_first = printer->arguments.length == 0;
    text_format(&printer->parameters, "%s\\\n    %s %s", is_first ? "" : ", ", type, name);
    text_format(&printer->arguments, "%s%s", is_first ? "" : ", ", name);
}

static const char *parameter_name(const Printer *printer, const char *stem) {
    return arena_format(printer->arena, "%s%d", stem, printer->launch->arguments.count);
}

void printer_number(Printer *printer, const char *name, bk_dtype dtype, int64_t value) {
    declare(printer, dtype_memory_type(dtype), name);
    launch_number(printer->launch, dtype, value);
}

void printer_words(Printer *printer, const char *name, ArgumentKind kind, int index) {
    declare(printer, "GLOBAL u32 *", name);
    launch_memory(printer->launch, kind, index);
}

static bool is_listed(const IntList *list, int number) {
    for (int i = 0; i < list->count; i++)
        if (list->items[i] == number)
            return true;
    return false;
}

const char *print_space(const Printer *printer, const Value *value) {
    const Step *step = printer->step;
    bool is_in_group = value->opcode == IR_ARRAY ? step_finds_in_group(step, (int)value->number)
                                                 : step->outputs.items[value->number].is_in_group;
    return is_in_group ? "LOCAL" : "GLOBAL";
}

static const char *print_input(Printer *printer, const Value *value) {
    bool is_array = value->opcode == IR_ARRAY;
    /* A constant can be read both ways. */
    const char **name = name_slot(printer, NAME_INPUT, 2 * value->number + is_array);
    if (*name)
        return *name;

    Step *step = printer->step;
    int node = (int)value->number;
    StepInput input = {node, is_array && !is_listed(&printer->kernel->unaligned_arrays, node),
                       is_array && !is_listed(&printer->kernel->unrowed_arrays, node)};

    const char *type = dtype_memory_type(value->dtype);
    *name = parameter_name(printer, is_array ? "in" : "constant");
    declare(printer,
            is_array
                ? arena_format(printer->arena, "%s const %s *", print_space(printer, value), type)
                : type,
            *name);
    LIST_PUSH(step->schedule.arena, printer->launch->arguments,
              (Argument){.kind = is_array ? ARGUMENT_INPUT : ARGUMENT_CONSTANT,
                         .dtype = value->dtype,
                         .index = step->inputs.count});
    LIST_PUSH(step->schedule.arena, step->inputs, input);
    return *name;
}

/* For an array that is an input already. NULL if the kernel has no room for another image. */
static const char *print_image(Printer *printer, const Value *array) {
    const char **name = name_slot(printer, NAME_IMAGE, array->number);
    if (!*name && launch_count_images(printer->launch) < MAX_IMAGES) {
        int input = 0;
        while (printer->step->inputs.items[input].node != array->number)
            input++;
        *name = parameter_name(printer, "image");
        declare(printer, "IMAGE", *name);
        launch_memory(printer->launch, ARGUMENT_IMAGE, input);
    }
    return *name;
}

static const char *print_start(Printer *printer, const Value *start) {
    const char **name = name_slot(printer, NAME_START, start->number);
    if (!*name) {
        *name = parameter_name(printer, "from");
        declare(printer, dtype_memory_type(start->dtype), *name);
        LIST_PUSH(printer->step->schedule.arena, printer->launch->arguments,
                  (Argument){ARGUMENT_START, start->dtype, (int)(start->number / BK_MAX_RANK),
                             (uint64_t)start->number % BK_MAX_RANK});
    }
    return *name;
}

static const char *print_load(Printer *printer, const Value *load) {
    const Value *array = load->operands[0], *index = load->operands[1];
    const char *image = suits_image(load, printer->kernel, printer->step->schedule.target)
                            ? print_image(printer, array)
                            : NULL;
    if (!image)
        return arena_format(printer->arena, "%s[%s]", array->name, index->name);
    return arena_format(printer->arena,
                        dtype_is_float(load->dtype) ? "hw_from_bits_%s(image_word(%s, %s))"
                                                    : "(%s)image_word(%s, %s)",
                        dtype_value_type(load->dtype), image, index->name);
}

const char *print_output(Printer *printer, const Value *store) {
    const char **name = name_slot(printer, NAME_OUTPUT, store->number);
    if (!*name) {
        *name = parameter_name(printer, "out");
        declare(printer,
                arena_format(printer->arena, "%s %s *", print_space(printer, store),
                             dtype_memory_type(store->dtype)),
                *name);
        launch_memory(printer->launch, ARGUMENT_OUTPUT, (int)store->number);
    }
    return *name;
}

const char *print_fault_word(Printer *printer) {
    const char **name = name_slot(printer, NAME_FAULT, 0);
    if (!*name) {
        *name = "fault_word";
        printer_words(printer, *name, ARGUMENT_FAULT, 0);
    }
    return *name;
}

int printer_blame(Printer *printer, const Value *check) {
    Step *step = printer->step;
    for (int i = 0; i < step->gathers.count; i++)
        if (step->gathers.items[i] == check->number)
            return i + 1;
    LIST_PUSH(step->schedule.arena, step->gathers, (int)check->number);
    return step->gathers.count;
}

const char *print_pack_type(Printer *printer, bk_dtype dtype, int width) {
    const char **name = name_slot(printer, NAME_PACK, dtype == BK_BOOL ? BK_U8 : dtype);
    if (!*name) {
        const char *type = dtype_memory_type(dtype);
        int bytes = width * (int)dtype_size(dtype);
        *name = arena_format(printer->arena, "Pack_%s", type);
        printer_own(printer, *name);
        text_line(&printer->types,
                  "typedef struct __attribute__((aligned(%d))) { %s at[WIDTH]; } %s;",
                  bytes < 16 ? bytes : 16, type, *name);
    }
    return *name;
}

static const char *print_size(Printer *printer, NameKind kind, int64_t size) {
    if (size <= (kind == NAME_STRIDE ? LITERAL_STRIDE : LITERAL_OFFSET))
        return arena_format(printer->arena, "%" PRId64, size);
    const char **name = name_slot(printer, kind, size);
    if (!*name) {
        *name = parameter_name(printer, kind == NAME_STRIDE ? "stride" : "offset");
        printer_number(printer, *name, printer->kernel->index_type, size);
    }
    return *name;
}

const char *print_index_number(Printer *printer, int64_t number) {
    return print_size(printer, NAME_STRIDE, number);
}

/* For x below 2^(bits - 1), x / d is the top of x * magic, shifted (Granlund and Montgomery). */
const char *print_quotient(Printer *printer, const char *dividend, int64_t divisor) {
    if (divisor <= LITERAL_STRIDE)
        return arena_format(printer->arena, "(Index)((Magic)%s / %d)", dividend, (int)divisor);
    const char **names = name_slot(printer, NAME_DIVISOR, divisor);
    if (!*names) {
        bool is_wide = printer->kernel->index_type == BK_I64;
        int log = 64 - __builtin_clzll((uint64_t)divisor - 1);
        __extension__ unsigned __int128 scale = (unsigned __int128)1 << ((is_wide ? 63 : 31) + log);
        const char *magic = parameter_name(printer, "magic");
        const char *shift = parameter_name(printer, "shift");
        printer_number(printer, magic, is_wide ? BK_U64 : BK_U32,
                       (int64_t)(uint64_t)(scale / (uint64_t)divisor + 1));
        printer_number(printer, shift, BK_I32, log - 1);
        *names = arena_format(printer->arena, "%s, %s", magic, shift);
    }
    return arena_format(printer->arena, "quotient(%s, %s)", dividend, *names);
}

const char *print_literal(Printer *printer, bk_dtype dtype, uint64_t bits) {
    const char *type = dtype_value_type(dtype), *suffix = dtype_size(dtype) == 8 ? "UL" : "U";
    if (bits == 0)
        return arena_format(printer->arena, "(%s)0", type);
    return arena_format(printer->arena,
                        dtype_is_float(dtype) ? "hw_from_bits_%s(0x%" PRIx64 "%s)"
                                              : "(%s)(0x%" PRIx64 "%s)",
                        type, bits, suffix);
}

static void add_sign(Text *text, int64_t number) {
    text_add(text, text->length ? (number < 0 ? " - " : " + ") : (number < 0 ? "-" : ""));
}

const char *print_index(Printer *printer, const Value *index, int64_t plus) {
    Text text = text_new(printer->arena);
    bool is_sum = index->opcode == IR_SUM;
    if (!is_sum)
        text_add(&text, index->name);
    for (int i = 0; is_sum && i < index->operand_count; i++) {
        int64_t factor = index->factors[i];
        add_sign(&text, factor);
        if (llabs(factor) != 1)
            text_format(&text, "%s * ", print_size(printer, NAME_STRIDE, llabs(factor)));
        text_add(&text, index->operands[i]->name);
    }
    int64_t offset = plus + (is_sum ? index->number : 0);
    if (offset != 0 || text.length == 0) {
        add_sign(&text, offset);
        text_add(&text, print_size(printer, NAME_OFFSET, llabs(offset)));
    }
    return text.data;
}

const char *print_operands(Printer *printer, const Value *value, int count) {
    Text text = text_new(printer->arena);
    for (int i = 0; i < count; i++)
        text_format(&text, "%s%s", i ? ", " : "", value->operands[i]->name);
    return text.data;
}

const char *print_random_function(Printer *printer, const Value *value, const char *form) {
    static const char *const generators[] = {[BK_PHILOX] = "philox", [BK_THREEFRY] = "threefry"};
    static const char *const distributions[] = {
        [BK_BITS] = "bits", [BK_UNIFORM] = "uniform", [BK_NORMAL] = "normal"};
    return arena_format(
        printer->arena, "random_%s_%s_%s_%s", form, generators[value->attributes.random.generator],
        distributions[value->attributes.random.distribution], dtype_value_type(value->dtype));
}

static const char *print_sparse_function(Printer *printer, const Value *value, const char *form) {
    bk_dtype dtype = value->dtype;
    const char *type = dtype_value_type(dtype), **included = name_slot(printer, NAME_SPARSE, dtype);
    if (!*included) {
        *included = type;
        static const char *const typed_names[][2] = {
            {"SPARSE_CHAIN", "sparse_chain"},         {"SPARSE_ROW", "sparse_row"},
            {"SPARSE_SLICE", "sparse_slice"},         {"SPARSE_STRIP", "sparse_strip"},
            {"SPARSE_BROAD_ROW", "sparse_broad_row"}, {"SPARSE_BROAD_STRIP", "sparse_broad_strip"},
        };
        text_format(&printer->types, "#define SLICE %d\n#define T %s\n", SPARSE_SLICE, type);
        text_format(&printer->types, "#define FMA fma_%s\n#define SELECT select_%s\n", type, type);
        for (int i = 0; i < COUNT_OF(typed_names); i++) {
            const char *name = arena_format(printer->arena, "%s_%s", typed_names[i][1], type);
            printer_own(printer, name);
            text_line(&printer->types, "#define %s %s", typed_names[i][0], name);
        }
        text_line(&printer->types, "#define BATCH %d", sparse_batch(&printer->step->schedule));
        text_add(&printer->types, sparse_rows_text);
    }
    bool is_broad = value->operand_count > SPARSE_INPUT_COUNT + 1;
    return arena_format(printer->arena, "sparse_%s%s_%s", is_broad ? "broad_" : "", form, type);
}

static const char *print_function(Printer *printer, const Value *value) {
    switch (value->opcode) {
    case IR_RANDOM:
        return print_random_function(printer, value, "element");
    case IR_SPARSE_ROW:
        return print_sparse_function(printer, value, "row");
    case IR_OP:
        return arena_format(printer->arena, "%s_%s",
                            op_infos[value->attributes.elementwise.op].name,
                            dtype_value_type(value->attributes.elementwise.type));
    default:
        return arena_format(
            printer->arena, "%s_%s_%s", value->opcode == IR_CAST ? "cast" : "bitcast",
            dtype_value_type(value->operands[0]->dtype), dtype_value_type(value->dtype));
    }
}

const char *print_strip_function(Printer *printer, const Value *value) {
    if (value->opcode == IR_RANDOM)
        return print_random_function(printer, value, "strip");
    if (value->opcode == IR_SPARSE_ROW)
        return print_sparse_function(printer, value, "strip");
    return arena_format(printer->arena, "m_%s_strip_%s",
                        op_infos[value->attributes.elementwise.op].name,
                        dtype_value_type(value->attributes.elementwise.type));
}

const char *print_value(Printer *printer, const Value *value) {
    Arena *arena = printer->arena;
    Value *const *operands = value->operands;
    switch (value->opcode) {
    case IR_VARIABLE:
        return arena_format(arena, "s->i%d", (int)value->number);
    case IR_TRIP:
        return "s->trip";
    case IR_CARRIED:
    case IR_CARRY:
        return arena_format(
            arena, "%s%d%s",
            is_uniform_carried(printer, value) ? printer->before_shared : printer->before_carried,
            (int)value->number, is_uniform_carried(printer, value) ? "" : printer->after_carried);
    case IR_TAP:
    case IR_PUT:
        return printer->taps[value->number];
    case IR_OWNED:
        return "IS_OWNED";
    case IR_START:
        return print_start(printer, value);
    case IR_RELOAD:
        return arena_format(arena, "%s[%s]", print_output(printer, value), operands[0]->name);
    case IR_HELD:
        return arena_format(arena, "s->held%d[lane + k]", value->id);
    case IR_SUM:
        return print_index(printer, value, 0);
    case IR_QUOTIENT:
        return print_quotient(printer, operands[0]->name, value->number);
    case IR_REMAINDER:
        return arena_format(arena, "%s - %s * %s", operands[0]->name,
                            print_index_number(printer, value->number), operands[1]->name);
    case IR_LITERAL:
        return print_literal(printer, value->dtype, (uint64_t)value->number);
    case IR_CONSTANT:
    case IR_ARRAY:
        return print_input(printer, value);
    case IR_TOTAL:
        if (printer->total)
            return printer->total;
        return arena_format(arena, "totals.r%d", (int)value->number);
    case IR_LOAD:
        return print_load(printer, value);
    default: {
        const char *function = print_function(printer, value);
        return arena_format(arena, "%s(%s)", function,
                            print_operands(printer, value, value->operand_count));
    }
    }
}

const char *printer_fresh_name(Printer *printer) {
    return arena_format(printer->arena, "v%d", printer->value_count++);
}
