#include "codegen/print/print_phases.h"

#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/ir/homes.h"

typedef struct {
    const PhasedKernel *kernel;
    Step *step;
    Launch *launch;
    Arena *arena;
    Text parameters, declarations, statements;
    const char **addresses; /* by home */
    const char *barrier;    /* the word by which groups wait for each other, if they do */
    /* Equal numbers are one argument. That makes more kernels for other sizes, and so is done only
     * for want of room. */
    bool shares_numbers;
} EntryPrinter;

/* A lone phase's parameters and names are the kernel's own. */
static bool is_joined(const EntryPrinter *entry) {
    return entry->kernel->form.joining != JOIN_NONE;
}

/* What OWN (fused_basics.inc) makes of a name in this phase. */
static const char *own_name(const EntryPrinter *entry, const char *name, int phase) {
    return is_joined(entry) ? arena_format(entry->arena, "%s_%d", name, phase) : name;
}

static bool can_share(const EntryPrinter *entry, const Argument *a, const Argument *b) {
    return a->kind == b->kind && a->index == b->index && a->bits == b->bits &&
           (a->dtype == b->dtype || !argument_is_scalar(a)) &&
           (a->kind != ARGUMENT_NUMBER || entry->shares_numbers);
}

/* Returns its name. */
static const char *add_parameter(EntryPrinter *entry, Argument argument) {
    Launch *launch = entry->launch;
    int number = 0;
    while (number < launch->arguments.count &&
           !can_share(entry, &argument, &launch->arguments.items[number]))
        number++;
    if (number == launch->arguments.count) {
        text_format(&entry->parameters, "%s\n    %s a%d", number > 0 ? "," : "",
                    argument_is_scalar(&argument) ? dtype_memory_type(argument.dtype) : "Address",
                    number);
        LIST_PUSH(entry->step->schedule.arena, launch->arguments, argument);
    }
    return arena_format(entry->arena, "a%d", number);
}

static const char *add_number(EntryPrinter *entry, int64_t number) {
    return add_parameter(
        entry, (Argument){.kind = ARGUMENT_NUMBER, .dtype = BK_I32, .bits = (uint64_t)number});
}

/* The node is an input of the step, unless a phase makes it. */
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

static const char *add_array(EntryPrinter *entry, const Node *node) {
    return add_node(entry, (Argument){.kind = ARGUMENT_INPUT}, (StepInput){.node = node->number});
}

static const char *add_constant(EntryPrinter *entry, const Node *node) {
    return add_node(entry, (Argument){.kind = ARGUMENT_CONSTANT, .dtype = node->dtype},
                    (StepInput){.node = node->number});
}

static bool has_home(const PhasedKernel *kernel, const Step *part, int node) {
    return kernel->form.joining == JOIN_ROWS ? step_finds_in_group(part, node)
                                             : kernel->home_of[node] != NO_HOME;
}

static const char *print_argument(EntryPrinter *entry, const Step *part, int first_scratch,
                                  Argument argument) {
    const PhasedKernel *kernel = entry->kernel;
    const Node *trip = kernel->loop ? kernel->loop->inputs[LOOP_TRIP] : NULL;
    if (argument.kind == ARGUMENT_INPUT || argument.kind == ARGUMENT_CONSTANT) {
        StepInput input = part->inputs.items[argument.index];
        if (trip && input.node == trip->number)
            return arena_format(entry->arena, "(i32)((u32)%s + (u32)trip)",
                                add_constant(entry, trip->inputs[0]));
        return has_home(kernel, part, input.node) ? entry->addresses[kernel->home_of[input.node]]
                                                  : add_node(entry, argument, input);
    }
    if (argument.kind == ARGUMENT_OUTPUT) {
        const StepOutput *output = &part->outputs.items[argument.index];
        return output->is_in_group || has_home(kernel, part, output->node)
                   ? entry->addresses[kernel->home_of[output->node]]
                   : add_node(entry, argument, (StepInput){.node = output->node});
    }
    if (argument.kind == ARGUMENT_SCRATCH)
        argument.index += first_scratch;
    return add_parameter(entry, argument);
}

/* Only the last phase may overwrite an input, since the others have then read it. An update has a
 * phase that copies its base. */
static void declare_outputs(EntryPrinter *entry, const Phase *phase) {
    const PhasedKernel *kernel = entry->kernel;
    for (int i = 0; phase->part && i < phase->part->outputs.count; i++) {
        StepOutput output = phase->part->outputs.items[i];
        output.may_overwrite &= phase == &kernel->phases.items[kernel->phases.count - 1];
        output.base = 0;
        if (!output.is_in_group && (!has_home(kernel, phase->part, output.node) ||
                                    kernel->homes.items[kernel->home_of[output.node]].is_output))
            LIST_PUSH(entry->step->schedule.arena, entry->step->outputs, output);
    }
}

/* Makes a phase's arrays and numbers the launch's, and returns the arguments of its functions. */
static const char *take_arguments(EntryPrinter *entry, int number) {
    const Phase *phase = &entry->kernel->phases.items[number];
    const Launch *own = phase_launch(phase);
    Schedule *schedule = &entry->step->schedule;
    Text arguments = text_new(entry->arena);
    int first_scratch = schedule->scratch_bytes.count;
    for (int i = 0; i < phase->part->schedule.scratch_bytes.count; i++)
        schedule_scratch(schedule, phase->part->schedule.scratch_bytes.items[i]);
    for (int i = 0; i < own->arguments.count; i++)
        text_format(&arguments, "%s%s", i > 0 ? ", " : "",
                    print_argument(entry, phase->part, first_scratch, own->arguments.items[i]));
    schedule->streams |= phase->part->schedule.streams;
    entry->launch->work += own->work;
    return arguments.data;
}

static bool have_same_functions(const Phase *a, const Phase *b) {
    return a->part && b->part &&
           strcmp(phase_launch(a)->definitions.data, phase_launch(b)->definitions.data) == 0 &&
           memcmp((const void *)phase_launch(a)->templates,
                  (const void *)phase_launch(b)->templates, sizeof phase_launch(a)->templates) == 0;
}

/* A C compiler takes far longer over one large function than over its parts. */
static bool calls_phases_apart(const EntryPrinter *entry) {
    return entry->kernel->loop && entry->step->schedule.target->dialect == DIALECT_C;
}

/* Returns the number in their names. The stages of a method often have the same ones. */
static int take_functions(EntryPrinter *entry, int number) {
    const Phase *phases = entry->kernel->phases.items;
    for (int earlier = 0; earlier < number; earlier++)
        if (have_same_functions(&phases[earlier], &phases[number]))
            return earlier;
    const Launch *own = phase_launch(&phases[number]);
    Text *out = &entry->launch->definitions;
    text_format(out, "\n#define PHASE %d\n%s", number, own->definitions.data);
    for (int i = 0; i < MAX_TEMPLATES && own->templates[i]; i++)
        text_format(out, "\n%s", own->templates[i]);
    if (calls_phases_apart(entry))
        text_add(out, "\nDEFINE_CALL_GROUP\n");
    text_format(out, "\n%s#undef PHASE\n", own->undefinitions.data);
    return number;
}

/* Only CUDA promises that all the groups of a launch run at once. */
static bool has_whole_grid(const EntryPrinter *entry) {
    return entry->step->schedule.target->dialect == DIALECT_CUDA;
}

static void print_barrier(EntryPrinter *entry, Barrier barrier) {
    if (barrier == BARRIER_GROUP)
        text_line(&entry->statements, "group_barrier_global();");
    if (barrier == BARRIER_GRID)
        text_line(&entry->statements, "grid_barrier(grid, %s, &sense);", entry->barrier);
}

/* A lone group has no barrier under a condition, which PoCL would miscompile. */
static void print_call(EntryPrinter *entry, int number) {
    const PhasedKernel *kernel = entry->kernel;
    const Phase *phase = &kernel->phases.items[number];
    Text *out = &entry->statements;
    bool may_idle = entry->barrier && has_whole_grid(entry);
    bool takes_turns = entry->barrier ? !may_idle : phase->groups > kernel->groups;
    if (may_idle || takes_turns)
        text_line(out,
                  may_idle ? "if (grid.rank < %s) {"
                           : "ROLLED for (int turn = grid.rank; turn < %s; turn += grid.size) {",
                  add_number(entry, phase->groups));

    int owner = is_joined(entry) ? take_functions(entry, number) : 0;
    const char *storage = "";
    if (phase->group_bytes > 0) {
        const char *name = own_name(entry, "shared", number);
        text_line(&entry->declarations, "SHARED %s %s;", own_name(entry, "Shared", owner), name);
        storage = arena_format(entry->arena, ", &%s", name);
    }
    text_line(out, "%s(%s, %s%s);",
              own_name(entry, calls_phases_apart(entry) ? "call_group" : "run_group", owner),
              is_joined(entry) ? take_arguments(entry, number) : "ARGUMENTS",
              takes_turns ? "turn" : "GROUP_ID", storage);

    if (takes_turns && phase->group_bytes > 0)
        print_barrier(entry, BARRIER_GROUP); /* the next turn has the same storage */
    if (may_idle || takes_turns)
        text_line(out, "}");
}

typedef struct {
    const char *address, *space;
} Place;

static Place place_of_home(const EntryPrinter *entry, int home) {
    bool is_output = entry->kernel->homes.items[home].is_output;
    return (Place){entry->addresses[home], is_output ? "GLOBAL" : "POOL_SPACE"};
}

static Place place_of_node(EntryPrinter *entry, const Node *node) {
    int home = node->kind == NODE_FINAL ? NO_HOME : entry->kernel->home_of[node->number];
    return home == NO_HOME ? (Place){add_array(entry, node), "GLOBAL"} : place_of_home(entry, home);
}

static void print_copy(EntryPrinter *entry, const Node *array, Place from, Place to) {
    const char *type = dtype_memory_type(array->dtype);
    text_line(&entry->statements, "SHARE_OUT(i, %s) ((%s %s *)%s)[i] = ((%s %s *)%s)[i];",
              add_number(entry, array->count), to.space, type, to.address, from.space, type,
              from.address);
}

static void print_phase(EntryPrinter *entry, int number) {
    const Phase *phase = &entry->kernel->phases.items[number];
    print_barrier(entry, phase->barrier);
    if (phase->part)
        print_call(entry, number);
    else
        print_copy(entry, phase->source, place_of_node(entry, phase->source),
                   place_of_home(entry, phase->destination));
}

/* Phases index a whole array, of which a group that passes over rows has only its own. */
static void declare_homes(EntryPrinter *entry) {
    const PhasedKernel *kernel = entry->kernel;
    Text *out = &entry->declarations;
    if (kernel->is_pool_asked_for) {
        entry->launch->asked_bytes = (int)kernel->pool_bytes;
        text_line(out, "extern SHARED __attribute__((aligned(16))) u8 pool[];");
    } else if (kernel->is_pool_in_group) {
        text_line(out, "SHARED u8 pool[%zu] __attribute__((aligned(16)));", kernel->pool_bytes);
    } else {
        int scratch = schedule_scratch(&entry->step->schedule, kernel->pool_bytes + 1);
        text_line(out, "GLOBAL u8 *pool = (GLOBAL u8 *)%s;",
                  add_parameter(entry, (Argument){.kind = ARGUMENT_SCRATCH, .index = scratch}));
    }
    entry->addresses = ARENA_NEW(entry->arena, const char *, kernel->homes.count);
    for (int i = 0; i < kernel->homes.count; i++) {
        const Home *home = &kernel->homes.items[i];
        if (home->is_output) {
            entry->addresses[i] =
                add_array(entry, kernel->loop ? kernel->loop->finals[i] : home->tenant);
            continue;
        }
        const char *offset = add_number(entry, (int64_t)home->offset);
        if (kernel->form.joining == JOIN_ROWS)
            offset = arena_format(entry->arena, "(%s - GROUP_ID * %s)", offset,
                                  add_number(entry, (int64_t)home->bytes));
        entry->addresses[i] = arena_format(entry->arena, "home%d", i);
        text_line(out, "Home home%d = {pool + %s};", i, offset);
    }
}

/* A flag is known to start true, but the verifier has only the kernel's inputs to go by. */
static bool needs_initial(const PhasedKernel *kernel, int place) {
    bool is_read = kernel->next_homes[place] == place ||
                   (place == LOOP_FLAG && loop_is_conditional(kernel->loop));
    for (int i = 0; i < kernel->phases.count; i++)
        is_read |=
            phase_reads(&kernel->phases.items[i], loop_carried(kernel->loop, place)->number) > 0;
    return is_read && !kernel->homes.items[place].is_output;
}

static Barrier trip_barrier(const EntryPrinter *entry) {
    return entry->barrier                  ? BARRIER_GRID
           : entry->kernel->group_size > 1 ? BARRIER_GROUP
                                           : BARRIER_NONE;
}

static void begin_loop(EntryPrinter *entry, const Node *loop) {
    for (int place = 0; place < loop_width(loop); place++)
        if (needs_initial(entry->kernel, place))
            print_copy(entry, loop_carried(loop, place),
                       place_of_node(entry, loop_initial(loop, place)),
                       place_of_home(entry, place));
    print_barrier(entry, trip_barrier(entry));
    text_line(&entry->statements, "IN_ORDER ROLLED for (int trip = 0;; trip++) {");
}

static void end_loop(EntryPrinter *entry, const Node *loop) {
    const PhasedKernel *kernel = entry->kernel;
    Text *out = &entry->statements;
    Step *step = entry->step;
    print_barrier(entry, trip_barrier(entry));
    for (int place = 0; place < loop_width(loop); place++)
        if (kernel->next_homes[place] != place)
            text_line(out, "pass_on(&home%d, &home%d);", place, kernel->next_homes[place]);
    const char *has_stopped = arena_format(entry->arena, " | !*(POOL_SPACE u8 *)home%d", LOOP_FLAG);
    text_line(out, "if ((trip + 1 == (int)%s)%s)", add_constant(entry, loop->inputs[LOOP_COUNT]),
              loop_is_conditional(loop) ? has_stopped : "");
    text_line(out, "    break;");
    text_line(out, "}");
    for (int place = 0, output = 0; place < loop_width(loop); place++) {
        const Node *final = loop->finals[place];
        if (final && kernel->homes.items[place].is_output) {
            /* An input of its own, so that no other use of that array goes unnoticed. */
            LIST_PUSH(step->schedule.arena, step->inputs,
                      (StepInput){.node = loop_initial(loop, place)->number});
            step->outputs.items[output].base = step->inputs.count;
        } else if (final) {
            print_copy(entry, final, place_of_home(entry, place), place_of_node(entry, final));
        }
        output += final != NULL;
    }
}

static void declare_grid(EntryPrinter *entry) {
    Schedule *schedule = &entry->step->schedule;
    Text *out = &entry->declarations;
    if (entry->launch->is_cooperative) {
        entry->barrier = add_parameter(entry, (Argument){.kind = ARGUMENT_BARRIER});
        text_line(out, "u32 sense = first_sense(%s);", entry->barrier);
    }
    if (!entry->barrier || has_whole_grid(entry)) {
        text_line(out, "const Grid grid = {%s};",
                  entry->barrier ? "(int)GROUP_ID, (int)GROUP_COUNT" : "0, 1");
        return;
    }
    const char *tickets = add_parameter(entry, (Argument){.kind = ARGUMENT_TICKETS});
    text_line(out, "SHARED Grid found;");
    text_line(out, "const Grid grid = discover_grid((GLOBAL u32 *)%s + %s, &found);", tickets,
              add_number(entry, schedule->ticket_count++));
    text_line(out, "if (grid.rank >= grid.size)");
    text_line(out, "    return;");
}

static int argument_limit(const EntryPrinter *entry) {
    return entry->step->schedule.target->argument_bytes / (int)sizeof(uint64_t);
}

static void begin_joined_launch(EntryPrinter *entry) {
    const PhasedKernel *kernel = entry->kernel;
    const Node *loop = kernel->loop;
    Schedule *schedule = &entry->step->schedule;
    bool is_by_rows = kernel->form.joining == JOIN_ROWS;
    const char *name = is_by_rows ? "joined_rows" : loop ? "resident" : "joined";
    Launch *launch = schedule_launch(schedule, name, kernel->groups, kernel->group_size, 0);
    entry->launch = launch;
    launch->is_cooperative = !is_by_rows && kernel->groups > 1;
    launch_define(launch, "SPANS_GRID", "%d", launch->is_cooperative);
    launch_define(launch, "POOL_SPACE", kernel->is_pool_in_group ? "LOCAL" : "GLOBAL");
    text_add(&launch->definitions, phase_basics_text);

    int arguments = 2 * kernel->homes.count;
    for (int i = 0; i < kernel->phases.count; i++) {
        const Phase *phase = &kernel->phases.items[i];
        if (!phase->part)
            continue;
        arguments += phase_launch(phase)->arguments.count + 1;
        schedule->ticket_count =
            max_i64(schedule->ticket_count, phase->part->schedule.ticket_count);
    }
    entry->shares_numbers = arguments > argument_limit(entry);
    for (int place = 0; loop && place < loop_width(loop); place++)
        if (loop->finals[place])
            LIST_PUSH(schedule->arena, entry->step->outputs,
                      (StepOutput){.node = loop->finals[place]->number});
    for (int i = 0; !loop && i < kernel->phases.count; i++)
        declare_outputs(entry, &kernel->phases.items[i]);
    if (!is_by_rows)
        declare_grid(entry);
    if (kernel->homes.count > 0)
        declare_homes(entry);
}

bool print_phases(const PhasedKernel *kernel, Step *step) {
    Arena *arena = kernel->arena;
    EntryPrinter entry = {.kernel = kernel,
                          .step = step,
                          .arena = arena,
                          .parameters = text_new(arena),
                          .declarations = text_new(arena),
                          .statements = text_new(arena)};
    entry.declarations.indent = entry.statements.indent = 1;
    if (is_joined(&entry)) {
        begin_joined_launch(&entry);
    } else {
        entry.launch = phase_launch(kernel->phases.items);
        text_add(&entry.parameters, "PARAMETERS");
    }

    const Node *loop = kernel->loop;
    if (loop)
        begin_loop(&entry, loop);
    for (int i = 0; i < kernel->phases.count; i++)
        print_phase(&entry, i);
    if (loop)
        end_loop(&entry, loop);
    entry.launch->entry =
        arena_format(step->schedule.arena, "KERNEL(%s) {\n%s%s}\n", entry.parameters.data,
                     entry.declarations.data, entry.statements.data);
    return !is_joined(&entry) || entry.launch->arguments.count <= argument_limit(&entry);
}
