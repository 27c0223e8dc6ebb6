#include "kernel/joining.h"

#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "kernel/embedded.h"

typedef struct {
    Step *step;
    Launch *launch;
    Text parameters, calls;
} Joiner;

static const Launch *launch_of(const Step *step) {
    return step->recipe.launches.items[0];
}

static bool suits(int count, const Step *steps, const Target *target) {
    int arguments = 1, local_bytes = 0;
    for (int i = 0; i < count; i++) {
        const Recipe *recipe = &steps[i].recipe;
        if (recipe->launches.count != 1 || recipe->updates_first_input ||
            steps[i].gathers.count > 0)
            return false;
        const Launch *launch = launch_of(&steps[i]);
        if (!launch->can_be_stage || launch->group_size != target->group_size ||
            launch->groups > target->compute_units)
            return false;
        arguments += launch->arguments.count + 1;
        local_bytes += launch->local_bytes;
    }
    return arguments * (int)sizeof(uint64_t) <= target->argument_bytes &&
           local_bytes <= target->local_bytes;
}

/* Takes a stage's input from the output of an earlier stage, if it is one. */
static Argument joined_input(Joiner *joiner, Argument argument, int node) {
    Step *step = joiner->step;
    for (int i = 0; i < step->outputs.count; i++)
        if (step->outputs.items[i].node == node)
            return (Argument){.kind = ARGUMENT_OUTPUT, .index = i};
    argument.index = step->inputs.count;
    LIST_PUSH(step->recipe.arena, step->inputs, (StepInput){node, false});
    return argument;
}

/* The stage's own outputs and scratch are not yet among the joined step's. */
static Argument joined_argument(Joiner *joiner, const Step *stage, Argument argument) {
    if (argument.kind == ARGUMENT_INPUT || argument.kind == ARGUMENT_CONSTANT)
        return joined_input(joiner, argument, stage->inputs.items[argument.index].node);
    if (argument.kind == ARGUMENT_OUTPUT)
        argument.index += joiner->step->outputs.count;
    if (argument.kind == ARGUMENT_SCRATCH)
        argument.index += joiner->step->recipe.scratch_bytes.count;
    return argument;
}

static void add_parameter(Joiner *joiner, Argument argument) {
    Launch *launch = joiner->launch;
    bool is_number = argument.kind == ARGUMENT_NUMBER || argument.kind == ARGUMENT_CONSTANT;
    text_format(&joiner->parameters, ",\n    %s a%d",
                is_number ? dtype_memory_type(argument.dtype) : "Address", launch->arguments.count);
    LIST_PUSH(launch->definitions.arena, launch->arguments, argument);
}

static void undefine_macros(Text *out, const char *text) {
    static const char directive[] = "#define ";
    while (text && (text = strstr(text, directive))) {
        text += strlen(directive);
        text_line(out, "#undef %.*s", (int)strcspn(text, " (\n"), text);
    }
}

static void add_stage_text(Text *out, const Launch *stage, int number) {
    text_format(out, "namespace stage%d {\n%s", number, stage->definitions.data);
    for (int i = 0; i < MAX_TEMPLATES && stage->templates[i]; i++)
        text_add(out, stage->templates[i]);
    text_add(out, "}\n");
    undefine_macros(out, stage->definitions.data);
    for (int i = 0; i < MAX_TEMPLATES; i++)
        undefine_macros(out, stage->templates[i]);
}

static void add_stage(Joiner *joiner, const Step *stage, int number) {
    const Launch *launch = launch_of(stage);
    Recipe *recipe = &joiner->step->recipe;
    add_stage_text(&joiner->launch->definitions, launch, number);
    text_format(&joiner->calls, "    if (blockIdx.x < a%d)\n        stage%d::run(blockIdx.x",
                joiner->launch->arguments.count, number);
    add_parameter(joiner, (Argument){ARGUMENT_NUMBER, BK_U32, 0, (uint64_t)launch->groups});
    for (int i = 0; i < launch->arguments.count; i++) {
        text_format(&joiner->calls, ", a%d", joiner->launch->arguments.count);
        add_parameter(joiner, joined_argument(joiner, stage, launch->arguments.items[i]));
    }
    text_add(&joiner->calls, ");\n");

    for (int i = 0; i < stage->outputs.count; i++)
        LIST_PUSH(recipe->arena, joiner->step->outputs,
                  (StepOutput){.node = stage->outputs.items[i].node});
    for (int i = 0; i < stage->recipe.scratch_bytes.count; i++)
        recipe_scratch(recipe, stage->recipe.scratch_bytes.items[i]);
    recipe->ticket_count = max_i64(recipe->ticket_count, stage->recipe.ticket_count);
    joiner->launch->groups = max_i64(joiner->launch->groups, launch->groups);
}

bool join_steps(int count, const Step *steps, Step *joined) {
    Recipe *recipe = &joined->recipe;
    if (!suits(count, steps, recipe->target))
        return false;
    Launch *launch = recipe_launch(recipe, "joined", 1, recipe->target->group_size, 0);
    Joiner joiner = {joined, launch, text_new(recipe->arena), text_new(recipe->arena)};
    text_add(&launch->definitions, joined_cuda_text);
    launch_memory(launch, ARGUMENT_BARRIER, 0);
    for (int i = 0; i < count; i++) {
        /* Stages of one group all run in the first, and need wait for no other. */
        bool is_local =
            i > 0 && launch_of(&steps[i - 1])->groups == 1 && launch_of(&steps[i])->groups == 1;
        if (i > 0)
            text_add(&joiner.calls,
                     is_local ? "    __syncthreads();\n" : "    grid_barrier(arrivals);\n");
        launch->is_cooperative |= i > 0 && !is_local;
        add_stage(&joiner, &steps[i], i);
    }
    text_format(
        &launch->definitions,
        "extern \"C\" __global__ void __launch_bounds__(%d) KERNEL_NAME(u32 *arrivals%s) {\n%s}\n",
        launch->group_size, joiner.parameters.data, joiner.calls.data);
    return true;
}
