#include "codegen/joining.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/stage_text.h"

enum { RELAY_ARGUMENTS = 5 };

typedef struct {
    Step *step;
    Launch *launch;
    const StageLoop *loop; /* or NULL */
    Text parameters, declarations, calls;
} Joiner;

static const Launch *launch_of(const Step *step) {
    return step->schedule.launches.items[0];
}

static bool can_be_stages(int count, const Step *steps, const Target *target, int arguments) {
    int local_bytes = 0;
    for (int i = 0; i < count; i++) {
        const Schedule *schedule = &steps[i].schedule;
        if (schedule->launches.count != 1 || schedule->updates_first_input ||
            steps[i].gathers.count > 0)
            return false;
        const Launch *launch = launch_of(&steps[i]);
        if (!launch->can_be_stage || launch->group_size != launch_of(steps)->group_size)
            return false;
        arguments += launch->arguments.count + 1;
        local_bytes += launch->local_bytes;
    }
    return arguments * (int)sizeof(uint64_t) <= target->argument_bytes &&
           local_bytes <= target->local_bytes &&
           launch_of(steps)->group_size <= target->max_group_size;
}

/* Takes a stage's input from the output of an earlier stage, if it is one. */
static Argument joined_input(Joiner *joiner, Argument argument, StepInput input) {
    Step *step = joiner->step;
    for (int i = 0; i < step->outputs.count; i++)
        if (step->outputs.items[i].node == input.node)
            return (Argument){.kind = ARGUMENT_OUTPUT, .index = i};
    for (argument.index = 0; argument.index < step->inputs.count; argument.index++) {
        StepInput *known = &step->inputs.items[argument.index];
        if (known->node == input.node) {
            known->is_read_in_place &= input.is_read_in_place;
            return argument;
        }
    }
    LIST_PUSH(step->schedule.arena, step->inputs, input);
    return argument;
}

/* The stage's own outputs and scratch are not yet among the joined step's. */
static Argument joined_argument(Joiner *joiner, const Step *stage, Argument argument) {
    if (argument.kind == ARGUMENT_INPUT || argument.kind == ARGUMENT_CONSTANT)
        return joined_input(joiner, argument, stage->inputs.items[argument.index]);
    if (argument.kind == ARGUMENT_OUTPUT)
        argument.index += joiner->step->outputs.count;
    if (argument.kind == ARGUMENT_SCRATCH)
        argument.index += joiner->step->schedule.scratch_bytes.count;
    return argument;
}

/* Returns its number. */
static int add_parameter(Joiner *joiner, Argument argument) {
    Launch *launch = joiner->launch;
    int number = launch->arguments.count;
    bool is_number = argument.kind == ARGUMENT_NUMBER || argument.kind == ARGUMENT_CONSTANT;
    text_format(&joiner->parameters, "%s\n    %s a%d", number > 0 ? "," : "",
                is_number ? dtype_memory_type(argument.dtype) : "Address", number);
    LIST_PUSH(launch->definitions.arena, launch->arguments, argument);
    return number;
}

/* The arrays of a loop's relays change places after each trip, so stages take them from those. */
static void add_call_argument(Joiner *joiner, const Step *stage, Argument argument) {
    bool is_input = argument.kind == ARGUMENT_INPUT, is_output = argument.kind == ARGUMENT_OUTPUT;
    for (int i = 0; joiner->loop && (is_input || is_output) && i < joiner->loop->relay_count; i++) {
        const Relay *relay = &joiner->loop->relays[i];
        int node = is_input ? stage->inputs.items[argument.index].node
                            : stage->outputs.items[argument.index].node;
        if (node == relay->state || node == relay->result) {
            text_format(&joiner->calls, "relay%d.%s, ", i,
                        node == relay->state ? "state" : "result");
            return;
        }
    }
    text_format(&joiner->calls, "a%d, ",
                add_parameter(joiner, joined_argument(joiner, stage, argument)));
}

static void add_call(Joiner *joiner, const Step *stage, int number) {
    const Launch *launch = launch_of(stage);
    text_format(&joiner->calls, "    run_group_%d(", number);
    for (int i = 0; i < launch->arguments.count; i++)
        add_call_argument(joiner, stage, launch->arguments.items[i]);
    if (launch->local_bytes > 0) {
        text_format(&joiner->declarations, "    SHARED Shared_%d shared%d;\n", number, number);
        text_format(&joiner->calls, "GROUP_ID, &shared%d);\n", number);
    } else {
        text_add(&joiner->calls, "GROUP_ID);\n");
    }
}

/* Only the last stage may overwrite an input, since the others have then read it. */
static void add_stage(Joiner *joiner, const Step *stage, int number, bool may_overwrite) {
    const Launch *launch = launch_of(stage);
    Schedule *schedule = &joiner->step->schedule;
    append_stage_text(&joiner->launch->definitions, launch, number);
    add_call(joiner, stage, number);
    for (int i = 0; i < stage->outputs.count; i++) {
        StepOutput output = stage->outputs.items[i];
        output.may_overwrite &= may_overwrite;
        LIST_PUSH(schedule->arena, joiner->step->outputs, output);
    }
    for (int i = 0; i < stage->schedule.scratch_bytes.count; i++)
        schedule_scratch(schedule, stage->schedule.scratch_bytes.items[i]);
    schedule->ticket_count = max_i64(schedule->ticket_count, stage->schedule.ticket_count);
    joiner->launch->groups = max_i64(joiner->launch->groups, launch->groups);
    joiner->launch->work += launch->work;
}

static Joiner begin(Step *joined, const char *name, int group_size) {
    Arena *arena = joined->schedule.arena;
    Launch *launch = schedule_launch(&joined->schedule, name, 1, group_size, 0);
    text_add(&launch->definitions, joined_basics_text);
    return (Joiner){joined, launch, NULL, text_new(arena), text_new(arena), text_new(arena)};
}

static void end(Joiner *joiner) {
    launch_define(joiner->launch, "GROUP_SIZE", "%d", joiner->launch->group_size);
    text_format(&joiner->launch->definitions, "KERNEL(%s) {\n%s%s}\n", joiner->parameters.data,
                joiner->declarations.data, joiner->calls.data);
}

/* Stages of one group all run in the first, and need wait for no other. */
static void add_barrier(Joiner *joiner, bool is_among_groups) {
    text_add(&joiner->calls,
             is_among_groups ? "    grid_barrier(a0);\n" : "    group_barrier_global();\n");
    joiner->launch->is_cooperative |= is_among_groups;
}

/* Returns the number of a new parameter for a node, which is an input unless a stage makes it. */
static int add_node_parameter(Joiner *joiner, ArgumentKind kind, int node) {
    Argument argument = {.kind = kind, .dtype = BK_I32};
    return add_parameter(joiner, joined_input(joiner, argument, (StepInput){.node = node}));
}

static int add_scratch_parameter(Joiner *joiner, size_t bytes) {
    int scratch = schedule_scratch(&joiner->step->schedule, bytes);
    return add_parameter(joiner, (Argument){.kind = ARGUMENT_SCRATCH, .index = scratch});
}

static void declare_relay(Joiner *joiner, int number) {
    const Relay *relay = &joiner->loop->relays[number];
    int result = add_scratch_parameter(joiner, relay->bytes);
    int spare = add_scratch_parameter(joiner, relay->bytes);
    int state =
        relay->state == NO_STATE ? spare : add_node_parameter(joiner, ARGUMENT_INPUT, relay->state);
    text_format(&joiner->declarations, "    Relay relay%d = {a%d, a%d, a%d};\n", number, state,
                result, spare);
}

/* Puts the calls, which are one trip, in a loop. */
static void add_loop(Joiner *joiner) {
    const StageLoop *loop = joiner->loop;
    Text *calls = &joiner->calls;
    for (int i = 0; i < loop->relay_count; i++)
        declare_relay(joiner, i);
    text_add(&joiner->declarations, "    for (int trip = 1;; trip++) {\n");
    add_barrier(joiner, joiner->launch->groups > 1);
    text_format(calls, "    if (trip == a%d || !holds(relay0.result)) {\n",
                add_node_parameter(joiner, ARGUMENT_CONSTANT, loop->trips));
    for (int i = 0; i < loop->relay_count; i++) {
        int output = add_node_parameter(joiner, ARGUMENT_OUTPUT, loop->relays[i].result);
        Argument bytes = {ARGUMENT_NUMBER, BK_I64, 0, loop->relays[i].bytes};
        text_format(calls, "        deliver(relay%d, a%d, a%d);\n", i, output,
                    add_parameter(joiner, bytes));
    }
    text_add(calls, "        return;\n    }\n");
    for (int i = 0; i < loop->relay_count; i++)
        text_format(calls, "    pass_on(&relay%d);\n", i);
    text_add(calls, "    }\n");
}

bool join_across_grid(int count, const Step *steps, const StageLoop *loop, Step *joined) {
    const Target *target = joined->schedule.target;
    int own_arguments = loop ? 2 + RELAY_ARGUMENTS * loop->relay_count : 1;
    if (count > MAX_JOINED_STEPS || !can_be_stages(count, steps, target, own_arguments))
        return false;
    for (int i = 0; i < count; i++)
        if (launch_of(&steps[i])->groups > max_i64(target->cooperative_groups, 1))
            return false;

    Joiner joiner = begin(joined, loop ? "resident" : "joined", launch_of(steps)->group_size);
    joiner.loop = loop;
    add_parameter(&joiner, (Argument){.kind = ARGUMENT_BARRIER});
    for (int i = 0; i < count; i++) {
        int64_t groups = launch_of(&steps[i])->groups;
        if (i > 0)
            add_barrier(&joiner, groups > 1 || launch_of(&steps[i - 1])->groups > 1);
        text_format(
            &joiner.calls, "    if (GROUP_ID < a%d)\n    ",
            add_parameter(&joiner, (Argument){ARGUMENT_NUMBER, BK_I32, 0, (uint64_t)groups}));
        add_stage(&joiner, &steps[i], i, i == count - 1 && !loop);
    }
    if (loop)
        add_loop(&joiner);
    end(&joiner);
    return true;
}

/* Whether it reads something that an earlier step makes, and only from its own rows. */
static bool follows_by_rows(const Step *steps, int later) {
    bool reads_any = false;
    for (int i = 0; i < steps[later].inputs.count; i++) {
        const StepInput *input = &steps[later].inputs.items[i];
        for (const Step *step = steps; step < steps + later; step++) {
            for (int k = 0; k < step->outputs.count; k++) {
                const StepOutput *output = &step->outputs.items[k];
                if (output->node != input->node)
                    continue;
                if (!(output->may_overwrite ? input->is_read_in_place : input->is_read_by_row))
                    return false;
                reads_any = true;
            }
        }
    }
    return reads_any && launch_of(&steps[later])->groups == launch_of(steps)->groups;
}

bool join_by_rows(int count, const Step *steps, Step *joined) {
    const Target *target = joined->schedule.target;
    if (!can_be_stages(count, steps, target, 0))
        return false;
    for (int i = 1; i < count; i++)
        if (!follows_by_rows(steps, i))
            return false;

    Joiner joiner = begin(joined, "joined_rows", launch_of(steps)->group_size);
    for (int i = 0; i < count; i++) {
        if (i > 0 && target->shape == SHAPE_GPU)
            text_add(&joiner.calls, "    group_barrier_global();\n");
        add_stage(&joiner, &steps[i], i, i == count - 1);
    }
    end(&joiner);
    return true;
}
