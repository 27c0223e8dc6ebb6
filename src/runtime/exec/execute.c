#include "runtime/exec/execute.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "runtime/exec/interpret.h"
#include "runtime/exec/user_kernels.h"
#include "runtime/memory/image.h"
#include "runtime/memory/reuse.h"
#include "runtime/profiling/spans.h"
#include "verify/verify.h"

typedef struct {
    Session *session;
    const Subgraph *subgraph;
    LoadedPlan *loaded;
    Device *device;
    DeviceUse *use;
    KernelRequest *next_launch;
    bk_error *error;

    const Step *step;
    KernelRequest *first_launch;
    const KernelRequest *past_started; /* launches, whose work has not been undone */
    int temporary_count;               /* the schedule's scratch comes first */
    Memory *tickets, *fault;
} Run;

static Node *node_at(const Run *run, int number) {
    return run->subgraph->entries.items[number].node;
}

static Buffer *keep_for_step(Run *run, Buffer *buffer) {
    if (buffer)
        run->loaded->temporaries[run->temporary_count++] = buffer;
    return buffer;
}

static bool allocate_scratch(Run *run) {
    const Schedule *schedule = &run->step->schedule;
    for (int i = 0; i < schedule->scratch_bytes.count; i++)
        if (!keep_for_step(run, buffer_new(&run->session->store, schedule->scratch_bytes.items[i],
                                           run->device, run->error)))
            return false;
    if (schedule->ticket_count > 0)
        run->tickets = signals_reserve(&run->use->tickets, &run->session->store, run->device,
                                       schedule->ticket_count, run->error);
    if (run->step->gathers.count > 0)
        run->fault =
            signals_reserve(&run->use->fault, &run->session->store, run->device, 1, run->error);
    return (schedule->ticket_count == 0 || run->tickets) &&
           (run->step->gathers.count == 0 || run->fault);
}

static Buffer *buffer_of_constant(const Run *run, const Node *node) {
    return buffer_from(&run->session->store, &node->bits, node_bytes(node), run->device,
                       run->error);
}

/* A constant gets memory only when a launch asks for that. */
static Memory *input_memory(Run *run, int index) {
    Memory **memory = &run->loaded->inputs[index];
    if (!*memory) {
        const Node *node = node_at(run, run->step->inputs.items[index].node);
        Buffer *buffer = keep_for_step(run, buffer_of_constant(run, node));
        *memory = buffer ? buffer_on(buffer, run->device) : NULL;
    }
    return *memory;
}

static Memory *input_image(const Run *run, int index) {
    const Buffer *buffer = node_at(run, run->step->inputs.items[index].node)->buffer;
    return block_image(buffer_block_on(buffer, run->device), buffer->bytes, run->error);
}

static bool bring_inputs(Run *run) {
    for (int i = 0; i < run->step->inputs.count; i++) {
        const Node *node = node_at(run, run->step->inputs.items[i].node);
        bool is_data = node->kind == NODE_DATA;
        run->loaded->inputs[i] =
            is_data ? buffer_bring(node->buffer, run->device, run->error) : NULL;
        if (is_data && !run->loaded->inputs[i])
            return false;
        if (is_data)
            shed_spare_copies(run->subgraph, node, run->device);
    }
    return true;
}

static Buffer *new_output(const Run *run, int index) {
    const Step *step = run->step;
    if (step_base(step, index) < 0)
        return buffer_new(&run->session->store,
                          node_bytes(node_at(run, step->outputs.items[index].node)), run->device,
                          run->error);
    const Node *base = node_at(run, step->inputs.items[step_base(step, index)].node);
    return base->kind == NODE_DATA ? buffer_duplicate(base->buffer, run->device,
                                                      run->session->settings.threads, run->error)
                                   : buffer_of_constant(run, base);
}

static bool allocate_outputs(Run *run) {
    Buffer **outputs = run->loaded->outputs;
    claim_dying_inputs(run->loaded, run->step, run->subgraph);
    for (int i = 0; i < run->step->outputs.count; i++) {
        if (!outputs[i])
            outputs[i] = new_output(run, i);
        if (!outputs[i])
            return false;
    }
    return true;
}

static Memory *memory_for(Run *run, const Argument *argument) {
    switch (argument->kind) {
    case ARGUMENT_INPUT:
        return input_memory(run, argument->index);
    case ARGUMENT_IMAGE:
        return input_image(run, argument->index);
    case ARGUMENT_OUTPUT:
        return buffer_on(run->loaded->outputs[argument->index], run->device);
    case ARGUMENT_SCRATCH:
        return buffer_on(run->loaded->temporaries[argument->index], run->device);
    case ARGUMENT_BARRIER:
        return signals_reserve(&run->use->barrier, &run->session->store, run->device, 1,
                               run->error);
    case ARGUMENT_TICKETS:
        return run->tickets;
    default:
        return run->fault;
    }
}

static bool bind_arguments(Run *run, const Launch *launch) {
    for (int i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        Word *word = &run->loaded->arguments[i];
        run->loaded->sizes[i] = (uint8_t)dtype_size(argument->dtype);
        if (argument->kind == ARGUMENT_NUMBER) {
            word->bits = argument->bits;
        } else if (argument->kind == ARGUMENT_LOCAL) {
            run->loaded->sizes[i] = LOCAL_ARGUMENT;
            word->bits = argument->bits;
        } else if (argument->kind == ARGUMENT_START) {
            word->bits = start_argument(argument, node_at(run, argument->index));
        } else if (argument->kind == ARGUMENT_CONSTANT) {
            word->bits = node_at(run, run->step->inputs.items[argument->index].node)->bits;
        } else {
            run->loaded->sizes[i] = 0;
            word->memory = memory_for(run, argument);
            if (!word->memory)
                return false;
        }
    }
    return true;
}

static bool hand_to_driver(const Run *run, const Launch *launch, LoadedKernel *kernel,
                           const Dispatch *dispatch) {
    Device *device = run->device;
    Program *program = kernel_build(kernel)->program;
    if (!spans_are_on())
        return device->backend->launch(device->driver, program, dispatch, run->error);
    Span span = span_start(device, SPAN_IN_QUEUE);
    bool started = device->backend->launch(device->driver, program, dispatch, run->error);
    span_launched(&span, run->subgraph, run->step, launch, kernel->key);
    return started;
}

static bool start_launch(Run *run, const Launch *launch) {
    Session *session = run->session;
    Device *device = run->device;
    LoadedKernel *kernel = (run->next_launch++)->kernel;
    Dispatch dispatch = {
        .argument_count = launch->arguments.count,
        .arguments = run->loaded->arguments,
        .sizes = run->loaded->sizes,
        .groups = launch->groups,
        .group_size = launch->group_size,
        .grid = launch->grid,
        .asked_bytes = launch->asked_bytes,
        .is_cooperative = launch->is_cooperative,
        .threads = (int)min_i64(session->settings.threads, 1 + launch->work / WORK_PER_THREAD)};
    log_line(LOG_COPIES, "launch %s on %s: %" PRId64 " groups of %d", launch->name, device->info.id,
             launch->groups, launch->group_size);
    bool is_bound = bind_arguments(run, launch);
    run->loaded->was_refused = is_bound && !hand_to_driver(run, launch, kernel, &dispatch);
    if (!is_bound || run->loaded->was_refused)
        return launch->grid && blame_user_launch(device, run->error);
    run->past_started = run->next_launch;
    run->use->launches++;
    session->stats.launches++;
    if (!session->settings.sync || device_finish(device, run->error))
        return true;
    error_prefix(run->error, "in kernel %s: ", launch->name);
    return false;
}

/* All memory is found before the first launch, which may overwrite an input. */
static bool start_launches(Run *run) {
    const Schedule *schedule = &run->step->schedule;
    for (int i = 1; i < schedule->launches.count; i++)
        if (schedule->launches.items[i]->groups > 0 &&
            !bind_arguments(run, schedule->launches.items[i]))
            return false;
    uint64_t launched = run->use->launches;
    bool started = true;
    for (int i = 0; started && i < schedule->launches.count; i++)
        started = schedule->launches.items[i]->groups == 0 ||
                  start_launch(run, schedule->launches.items[i]);
    if (!started && run->use->launches > launched)
        signals_drop(&run->use->fault);
    return started;
}

static bool check_gathers(Run *run) {
    const IntList *gathers = &run->step->gathers;
    uint32_t fault = 0;
    if (gathers->count > 0 && !signals_take_first(&run->use->fault, &fault, run->error))
        return false;
    return fault == 0 ||
           fail_gather(run->session, node_at(run, gathers->items[fault - 1]), run->error);
}

static bool launch_step(void *state) {
    Run *run = state;
    run->next_launch = run->first_launch;
    return start_launches(run) && check_gathers(run);
}

static bool launch_if_trusted(Run *run) {
    if (!step_needs_verifying(&run->session->settings, run->subgraph, run->step, run->first_launch))
        return launch_step(run);
    ReadyStep ready = {.settings = &run->session->settings,
                       .stats = &run->session->stats,
                       .subgraph = run->subgraph,
                       .device = run->device,
                       .step = run->step,
                       .requests = run->first_launch,
                       .outputs = run->loaded->outputs,
                       .scratch = run->loaded->temporaries,
                       .tickets = run->tickets,
                       .launch = launch_step,
                       .state = run};
    bool is_right = verify_and_launch(&ready, run->error);
    if (ready.has_restored_inputs)
        run->past_started = run->first_launch;
    return is_right;
}

/* A scatter's earlier launches only sort, so if its last cannot start, nothing is lost. */
static bool has_written(const Run *run) {
    for (const KernelRequest *request = run->first_launch; request != run->past_started; request++)
        for (int i = 0; i < request->launch->arguments.count; i++)
            if (request->launch->arguments.items[i].kind == ARGUMENT_OUTPUT)
                return true;
    return false;
}

static void commit_outputs(Run *run) {
    for (int i = 0; i < run->step->outputs.count; i++) {
        buffer_written(run->loaded->outputs[i], run->device);
        node_become_data(&run->session->graph, node_at(run, run->step->outputs.items[i].node),
                         run->loaded->outputs[i]);
        run->loaded->outputs[i] = NULL;
    }
}

static bool prefetch_wanted(const Run *run) {
    for (int i = 0; i < run->step->outputs.count; i++) {
        const SubgraphEntry *entry =
            &run->subgraph->entries.items[run->step->outputs.items[i].node];
        if (entry->is_wanted && !buffer_prefetch(entry->node->buffer, run->error))
            return false;
    }
    return true;
}

static void release_leftovers(Run *run) {
    for (int i = 0; i < run->step->outputs.count; i++) {
        buffer_release(run->loaded->outputs[i]);
        run->loaded->outputs[i] = NULL;
    }
    while (run->temporary_count > 0)
        buffer_release(run->loaded->temporaries[--run->temporary_count]);
}

bool execute_plan(Session *session, const Subgraph *subgraph, LoadedPlan *loaded, bool for_reading,
                  bk_error *error) {
    Run run = {.session = session,
               .subgraph = subgraph,
               .loaded = loaded,
               .device = loaded->device,
               .use = &session->uses[loaded->device->number],
               .error = error};
    for (int i = 0; i < subgraph->entries.count; i++)
        node_at(&run, i)->was_inlined = true;

    for (int i = 0; i < loaded->plan.steps.count && plan_can_run(&loaded->plan, subgraph); i++) {
        run.step = &loaded->plan.steps.items[i];
        if (!loaded->is_ready && !step_is_ready(loaded, i)) {
            if (!interpret_step(session, subgraph, &loaded->plan, run.step, error))
                return false;
            continue;
        }
        run.past_started = run.first_launch = loaded->launches.items + loaded->first_launches[i];
        store_begin_step(&session->store);
        bool done = bring_inputs(&run) && allocate_scratch(&run) && allocate_outputs(&run) &&
                    launch_if_trusted(&run);
        if (done)
            commit_outputs(&run);
        else if (has_written(&run))
            spoil_claimed_inputs(loaded, run.step);
        release_leftovers(&run);
        if (!done || (for_reading && !prefetch_wanted(&run)))
            return false;
    }
    return true;
}
