#include "codegen/print/print_phases.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"

/* Where a node of a resident loop's body is on each trip. */
typedef struct {
    int node;
    const char *address;
} Residence;

typedef struct {
    const PhasedKernel *kernel;
    Step *step;
    Launch *launch;
    Arena *arena;
    Text parameters, declarations, statements;
    LIST(Residence) residences;
} EntryPrinter;

/* A lone phase's parameters and names are the kernel's own. */
static bool is_joined(const EntryPrinter *entry) {
    return entry->kernel->form.joining != JOIN_NONE;
}

/* What OWN (fused_basics.inc) makes of a name in this phase. */
static const char *own_name(const EntryPrinter *entry, const char *name, int phase) {
    return is_joined(entry) ? arena_format(entry->arena, "%s_%d", name, phase) : name;
}

/* Returns its name. */
static const char *add_parameter(EntryPrinter *entry, Argument argument) {
    int number = entry->launch->arguments.count;
    text_format(&entry->parameters, "%s\n    %s a%d", number > 0 ? "," : "",
                argument_is_scalar(&argument) ? dtype_memory_type(argument.dtype) : "Address",
                number);
    LIST_PUSH(entry->step->schedule.arena, entry->launch->arguments, argument);
    return arena_format(entry->arena, "a%d", number);
}

static const char *add_number(EntryPrinter *entry, bk_dtype dtype, uint64_t bits) {
    return add_parameter(entry, (Argument){.kind = ARGUMENT_NUMBER, .dtype = dtype, .bits = bits});
}

static const char *add_scratch(EntryPrinter *entry, size_t bytes) {
    int scratch = schedule_scratch(&entry->step->schedule, bytes);
    return add_parameter(entry, (Argument){.kind = ARGUMENT_SCRATCH, .index = scratch});
}

/* The node is an input of the step, unless an earlier phase makes it. */
static const char *add_node(EntryPrinter *entry, Argument argument, StepInput input) {
    Step *step = entry->step;
    for (int i = 0; i < step->outputs.count; i++)
        if (step->outputs.items[i].node == input.node)
            return add_parameter(entry, (Argument){.kind = ARGUMENT_OUTPUT, .index = i});
    argument.index = 0;
    while (argument.index < step->inputs.count &&
           step->inputs.items[argument.index].node != input.node)
        argument.index++;
    if (argument.index == step->inputs.count)
        LIST_PUSH(step->schedule.arena, step->inputs, input);
    step->inputs.items[argument.index].is_read_in_place &= input.is_read_in_place;
    return add_parameter(entry, argument);
}

static const char *add_array(EntryPrinter *entry, int node) {
    return add_node(entry, (Argument){.kind = ARGUMENT_INPUT}, (StepInput){.node = node});
}

static const char *settle_in(EntryPrinter *entry, int node, const char *address) {
    LIST_PUSH(entry->arena, entry->residences, (Residence){node, address});
    return address;
}

/* NULL unless the node has one. */
static const char *residence_of(const EntryPrinter *entry, int node) {
    for (int i = 0; i < entry->residences.count; i++)
        if (entry->residences.items[i].node == node)
            return entry->residences.items[i].address;
    return NULL;
}

/* The part's own outputs are not yet among the step's. */
static const char *print_argument(EntryPrinter *entry, const Step *part, int first_scratch,
                                  Argument argument) {
    if (argument.kind == ARGUMENT_INPUT || argument.kind == ARGUMENT_CONSTANT) {
        StepInput input = part->inputs.items[argument.index];
        const char *residence = residence_of(entry, input.node);
        return residence ? residence : add_node(entry, argument, input);
    }
    if (argument.kind == ARGUMENT_OUTPUT && entry->kernel->loop) {
        const StepOutput *output = &part->outputs.items[argument.index];
        const char *residence = residence_of(entry, output->node);
        return residence ? residence
                         : settle_in(entry, output->node, add_scratch(entry, output->bytes));
    }
    if (argument.kind == ARGUMENT_OUTPUT)
        argument.index += entry->step->outputs.count;
    if (argument.kind == ARGUMENT_SCRATCH)
        argument.index += first_scratch;
    return add_parameter(entry, argument);
}

/* Only the last phase may overwrite an input, since the others have then read it. */
static void take_arrays(EntryPrinter *entry, int number) {
    const KernelForm *form = &entry->kernel->form;
    const Step *part = entry->kernel->phases[number].part;
    Schedule *schedule = &entry->step->schedule;
    for (int i = 0; !entry->kernel->loop && i < part->outputs.count; i++) {
        StepOutput output = part->outputs.items[i];
        output.may_overwrite &= number == form->phase_count - 1;
        LIST_PUSH(schedule->arena, entry->step->outputs, output);
    }
    schedule->ticket_count = max_i64(schedule->ticket_count, part->schedule.ticket_count);
    schedule->streams |= part->schedule.streams;
}

static void take_functions(EntryPrinter *entry, int number) {
    const Launch *own = phase_launch(&entry->kernel->phases[number]);
    Text *out = &entry->launch->definitions;
    text_format(out, "\n#define PHASE %d\n%s", number, own->definitions.data);
    for (int i = 0; i < MAX_TEMPLATES && own->templates[i]; i++)
        text_format(out, "\n%s", own->templates[i]);
    text_format(out, "\n%s#undef PHASE\n", own->undefinitions.data);
    entry->launch->work += own->work;
}

/* Makes a phase part of the launch, and returns the arguments of its functions. */
static const char *take_phase(EntryPrinter *entry, int number) {
    const Phase *phase = &entry->kernel->phases[number];
    const Launch *own = phase_launch(phase);
    Text arguments = text_new(entry->arena);
    int first_scratch = entry->step->schedule.scratch_bytes.count;
    for (int i = 0; i < phase->part->schedule.scratch_bytes.count; i++)
        schedule_scratch(&entry->step->schedule, phase->part->schedule.scratch_bytes.items[i]);
    for (int i = 0; i < own->arguments.count; i++)
        text_format(&arguments, "%s%s", i > 0 ? ", " : "",
                    print_argument(entry, phase->part, first_scratch, own->arguments.items[i]));
    take_arrays(entry, number);
    take_functions(entry, number);
    return arguments.data;
}

static void print_barrier(EntryPrinter *entry, Barrier barrier) {
    if (barrier == BARRIER_GROUP)
        text_line(&entry->statements, "group_barrier_global();");
    if (barrier == BARRIER_GRID)
        text_line(&entry->statements, "grid_barrier(a0);");
}

static void print_phase(EntryPrinter *entry, int number) {
    const Phase *phase = &entry->kernel->phases[number];
    Text *out = &entry->statements;
    print_barrier(entry, phase->barrier);
    if (phase->mapping != GROUPS_SAME)
        text_line(out,
                  phase->mapping == GROUPS_FIRST ? "if (GROUP_ID < %s) {"
                                                 : "ROLLED for (int turn = 0; turn < %s; turn++) {",
                  add_number(entry, BK_I32, (uint64_t)phase->groups));

    const char *storage = "";
    if (phase->group_bytes > 0) {
        const char *name = own_name(entry, "shared", number);
        text_line(&entry->declarations, "SHARED %s %s;", own_name(entry, "Shared", number), name);
        storage = arena_format(entry->arena, ", &%s", name);
    }
    text_line(out, "%s(%s, %s%s);", own_name(entry, "run_group", number),
              is_joined(entry) ? take_phase(entry, number) : "ARGUMENTS",
              phase->mapping == GROUPS_SERIAL ? "turn" : "GROUP_ID", storage);

    if (phase->mapping == GROUPS_SERIAL && phase->group_bytes > 0)
        print_barrier(entry, BARRIER_GROUP); /* the next turn has the same storage */
    if (phase->mapping != GROUPS_SAME)
        text_line(out, "}");
}

static void begin_loop(EntryPrinter *entry, const Node *loop) {
    for (int i = 0; i < loop_width(loop); i++) {
        const Node *carried = loop_carried(loop, i);
        const char *result = add_scratch(entry, node_bytes(carried));
        const char *spare = add_scratch(entry, node_bytes(carried));
        text_line(&entry->declarations, "Carried carried%d = {%s, %s, %s};", i,
                  add_array(entry, loop_initial(loop, i)->number), result, spare);
        settle_in(entry, carried->number, arena_format(entry->arena, "carried%d.state", i));
        settle_in(entry, loop_next(loop, i)->number,
                  arena_format(entry->arena, "carried%d.result", i));
    }
    text_line(&entry->statements, "for (int trip = 1;; trip++) {");
}

static void end_loop(EntryPrinter *entry, const Node *loop) {
    Text *out = &entry->statements;
    print_barrier(entry, entry->kernel->trip_barrier);
    Argument count = {.kind = ARGUMENT_CONSTANT, .dtype = BK_I64};
    text_line(out, "if (trip == (int)%s || !holds(carried%d.result))",
              add_node(entry, count, (StepInput){.node = loop->inputs[LOOP_COUNT]->number}),
              LOOP_FLAG);
    text_line(out, "    break;");
    for (int i = 0; i < loop_width(loop); i++)
        text_line(out, "pass_on(&carried%d);", i);
    text_line(out, "}");
    for (int i = 0; i < loop_width(loop); i++) {
        const Node *final = loop->finals[i];
        if (!final)
            continue;
        LIST_PUSH(entry->step->schedule.arena, entry->step->outputs,
                  (StepOutput){.node = final->number});
        const char *output = add_array(entry, final->number);
        text_line(out, "deliver(carried%d.result, %s, %s);", i, output,
                  add_number(entry, BK_I64, node_bytes(final)));
    }
}

static void begin_joined_launch(EntryPrinter *entry) {
    const PhasedKernel *kernel = entry->kernel;
    const char *name = kernel->form.joining == JOIN_ROWS ? "joined_rows"
                       : kernel->loop                    ? "resident"
                                                         : "joined";
    entry->launch = schedule_launch(&entry->step->schedule, name, kernel->groups,
                                    phase_launch(kernel->phases)->group_size, 0);
    text_add(&entry->launch->definitions, phase_basics_text);
    bool waits_for_grid = kernel->loop && kernel->trip_barrier == BARRIER_GRID;
    for (int i = 0; i < kernel->form.phase_count; i++)
        waits_for_grid |= kernel->phases[i].barrier == BARRIER_GRID;
    entry->launch->is_cooperative = waits_for_grid;
    if (waits_for_grid)
        add_parameter(entry, (Argument){.kind = ARGUMENT_BARRIER}); /* a0 */
}

void print_phases(const PhasedKernel *kernel, Step *step) {
    Arena *arena = kernel->phases[0].domain->arena;
    EntryPrinter entry = {kernel,
                          step,
                          phase_launch(kernel->phases),
                          arena,
                          text_new(arena),
                          text_new(arena),
                          text_new(arena),
                          {0}};
    entry.declarations.indent = entry.statements.indent = 1;
    if (is_joined(&entry))
        begin_joined_launch(&entry);
    else
        text_add(&entry.parameters, "PARAMETERS");

    const Node *loop = kernel->loop;
    if (loop)
        begin_loop(&entry, loop);
    for (int i = 0; i < kernel->form.phase_count; i++)
        print_phase(&entry, i);
    if (loop)
        end_loop(&entry, loop);
    entry.launch->entry =
        arena_format(step->schedule.arena, "KERNEL(%s) {\n%s%s}\n", entry.parameters.data,
                     entry.declarations.data, entry.statements.data);
}
