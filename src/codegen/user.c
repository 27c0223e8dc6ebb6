#include "codegen/user.h"

#include "base/dtype.h"
#include "graph/kernel_call.h"

/* CUDA's driver reads as many arguments as the kernel declares, whatever it was given. */
static void assert_parameters(Text *text, const KernelCall *call) {
    text_line(text, "template <int... Sizes> struct beck_sizes {};");
    text_line(text, "template <class Kernel, class Sizes, class = Sizes> struct beck_takes "
                    "{ enum { yes = 0 }; };");
    text_line(text,
              "template <class... P, class Sizes> struct "
              "beck_takes<void(P...), Sizes, beck_sizes<sizeof(P)...>> { enum { yes = 1 }; };");
    text_format(text, "static_assert(beck_takes<decltype(%s), beck_sizes<", call->kernel->name);
    const char *separator = "";
    for (int i = 0; i < call->count; i++) {
        const KernelArgument *argument = &call->arguments[i];
        if (argument->kind == BK_ARGUMENT_LOCAL)
            continue;
        text_format(text, "%s%zu", separator,
                    argument->kind == BK_ARGUMENT_VALUE ? dtype_size(argument->dtype)
                                                        : sizeof(uint64_t));
        separator = ", ";
    }
    text_add(text, ">>::yes, \"the arguments differ from the parameters in number or size\");\n");
}

/* Whatever is added comes last, so that the compiler's line numbers are the user's. */
static Text whole_source(const Schedule *schedule, const KernelCall *call) {
    Text text = text_new(schedule->arena);
    text_add(&text, call->kernel->source);
    /* Caches go by the text, and an OpenCL kernel remembers the arguments of its last launch. */
    text_format(&text, "\n\n// %d arguments, fast math %d\n", call->count,
                schedule->target->fast_math);
    if (call->kernel->dialect == DIALECT_CUDA)
        assert_parameters(&text, call);
    return text;
}

static Argument bind(const KernelArgument *argument, const Node *result, Step *step) {
    int input = (int)argument->input;
    if (argument_has_result(argument)) {
        int base = argument->kind == BK_ARGUMENT_INOUT ? 1 + input : 0;
        LIST_PUSH(step->schedule.arena, step->outputs,
                  (StepOutput){.node = result->number, .base = base});
        return (Argument){.kind = ARGUMENT_OUTPUT, .index = step->outputs.count - 1};
    }
    if (argument_is_written(argument))
        return (Argument){.kind = ARGUMENT_SCRATCH, .index = schedule_scratch(&step->schedule, 1)};
    if (argument->kind == BK_ARGUMENT_LOCAL)
        return (Argument){.kind = ARGUMENT_LOCAL, .bits = (uint64_t)argument->count};
    return (Argument){.kind = argument->kind == BK_ARGUMENT_IN ? ARGUMENT_INPUT : ARGUMENT_CONSTANT,
                      .dtype = argument->dtype,
                      .index = input};
}

void user_kernel_step(const Node *node, Step *step) {
    const KernelCall *call = node->call;
    Schedule *schedule = &step->schedule;
    Arena *arena = schedule->arena;
    for (int i = 0; i < node->input_count; i++)
        LIST_PUSH(arena, step->inputs, (StepInput){.node = node->inputs[i]->number});

    const char *name = arena_format(arena, "%s", call->kernel->name);
    Launch *launch = schedule_launch(schedule, name, 1, 1, node->count);
    launch->grid = arena_copy(arena, &call->grid, sizeof call->grid);
    launch->definitions = whole_source(schedule, call);
    for (int i = 0; i < call->count; i++) {
        Argument argument = bind(&call->arguments[i], call->results[i], step);
        if (argument.kind != ARGUMENT_LOCAL || call->kernel->dialect == DIALECT_OPENCL)
            LIST_PUSH(arena, launch->arguments, argument);
    }
}
