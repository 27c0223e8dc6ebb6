/* Plans for a candidate, made without running them. */
#include "api/context.h"
#include "plan/plan.h"
#include "runtime/cache/kernels.h"
#include "runtime/devices/exit_guard.h"
#include "tune/worker.h"

enum { WORK_COUNT = 1 + RAGGED_COUNT, MAX_LAUNCHES = 4 /* of a workload's plan */ };

/* The first work is the timed one. Each gets a plan for each variant. */
typedef struct {
    int count;
    const Variant *variants;
    Plan plans[WORK_COUNT][MAX_BATCH];
} Drafts;

static bool draft_problem(Worker *worker, const Problem *problem, Drafts *drafts, int which,
                          bk_error *error) {
    Context *context = context_find(worker->cx.id);
    bk_array results[WORKLOAD_RESULTS];
    Node *nodes[WORKLOAD_RESULTS] = {0};
    int count = workload_apply(&problem->work, problem->matrix, problem->operand, results);
    if (!worker_is_sound(worker, error))
        return false;
    for (int i = 0; i < count; i++)
        nodes[i] = handles_find(&context->handles, results[i].id);
    Subgraph subgraph = {0};
    bool made = count == 1 && nodes[0]->kind == NODE_FINAL
                    ? subgraph_trace_loop(&subgraph, context->graph, nodes[0]->inputs[0], error)
                    : subgraph_trace(&subgraph, context->graph, count, nodes, error);
    for (int i = 0; made && i < drafts->count; i++) {
        Target target = worker_target(worker, &drafts->variants[i]);
        if (problem->work.kind ==
            WORK_STENCIL) /* a search may gain where the model would decline */
            target.sweeps = SWEEP_ALWAYS;
        made = plan_make(&drafts->plans[which][i], &subgraph, &target, error);
    }
    subgraph_free(&subgraph);
    return made;
}

static bool draft(Worker *worker, Drafts *drafts, bk_error *error) {
    bool made = true;
    for (int which = 0; made && which < WORK_COUNT; which++) {
        bk_scope scope = bk_enter(worker->cx);
        Problem problem = worker->timed;
        if (which > 0) {
            Work work = workload_ragged(&worker->timed.work, which - 1);
            problem = (Problem){work, workload_matrix(worker->cx, &work, 0),
                                workload_operand(worker->cx, &work, 0)};
        }
        made = draft_problem(worker, &problem, drafts, which, error);
        bk_discard(scope);
    }
    return made;
}

static void discard(Drafts *drafts) {
    for (int which = 0; which < WORK_COUNT; which++)
        for (int i = 0; i < drafts->count; i++)
            plan_free(&drafts->plans[which][i]);
}

static const Schedule *tunable_schedule(const Plan *plan) {
    static const Schedule none = {.work.kind = WORK_NONE};
    for (int i = 0; i < plan->steps.count; i++) {
        const Schedule *schedule = &plan->steps.items[i].schedule;
        if (schedule->work.kind != WORK_NONE && schedule->work.kind != WORK_SWEEP)
            return schedule;
    }
    return &none;
}

/* The plan says what the work is: a product with one column, say, is turned into one row. Where the
 * ragged work would run in another kind of kernel, no candidate could be checked. */
bool worker_describe(Worker *worker, Reply *reply) {
    Drafts drafts = {.count = 1, .variants = &(Variant){0}};
    bool made = draft(worker, &drafts, &reply->error);
    const Schedule *schedule = tunable_schedule(&drafts.plans[0][0]);
    reply->class = work_class(&schedule->work);
    reply->default_variant = schedule->variant;
    for (int which = 1; which < WORK_COUNT; which++)
        if (tunable_schedule(&drafts.plans[which][0])->work.kind != reply->class.kind)
            reply->class.kind = WORK_NONE;
    discard(&drafts);
    return made;
}

static int list_launches(const Plan *plan, KernelRequest requests[MAX_LAUNCHES]) {
    int count = 0;
    for (int s = 0; s < plan->steps.count; s++) {
        const Schedule *schedule = &plan->steps.items[s].schedule;
        for (int i = 0; i < schedule->launches.count && count < MAX_LAUNCHES; i++)
            requests[count++] = (KernelRequest){.launch = schedule->launches.items[i]};
    }
    return count;
}

/* Released kernels stay loaded, so the trials find them. */
static bool load(Worker *worker, const Drafts *drafts, int watchdog_seconds, bk_error *error) {
    KernelRequest requests[MAX_BATCH * WORK_COUNT * MAX_LAUNCHES];
    int count = 0;
    for (int i = 0; i < drafts->count; i++)
        for (int which = 0; which < WORK_COUNT; which++)
            count += list_launches(&drafts->plans[which][i], requests + count);
    if (count == 0) /* a loop of one trip a pass is replayed, and has no step of its own */
        return true;

    /* The back end's own watchdog is to speak first, since it also stops a compiler's process. */
    int *watchdog = &worker->greeting.device_settings.watchdog_seconds, usual = *watchdog;
    *watchdog = watchdog_seconds;
    worker_pulse(worker, 2.0 * count * watchdog_seconds);
    FpMode mode = runtime_enter();
    bool loaded = kernels_acquire(worker->device, &drafts->plans[0][0].target, count, requests,
                                  &(bk_stats){0}, error);
    runtime_leave(mode);
    *watchdog = usual;
    for (int i = 0; i < count; i++)
        if (requests[i].kernel)
            kernel_release(requests[i].kernel);
    return loaded;
}

bool worker_compile(Worker *worker, int count, const Variant *variants, int watchdog_seconds,
                    bk_error *error) {
    Drafts drafts = {.count = count, .variants = variants};
    bool loaded = draft(worker, &drafts, error) && load(worker, &drafts, watchdog_seconds, error);
    discard(&drafts);
    return loaded;
}
