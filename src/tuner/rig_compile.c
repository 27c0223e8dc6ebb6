/* Plans for a candidate, made without running them. */
#include "api/context.h"
#include "plan/plan.h"
#include "runtime/gate.h"
#include "runtime/kernels.h"
#include "tuner/rig.h"

enum { WORK_COUNT = 1 + RAGGED_COUNT, MAX_LAUNCHES = 4 /* of a workload's plan */ };

/* The first work is the timed one. Each gets a plan for each variant. */
typedef struct {
    int count;
    const Variant *variants;
    Plan plans[WORK_COUNT][MAX_BATCH];
} Drafts;

static bool draft_problem(Rig *rig, const Problem *problem, Drafts *drafts, int which,
                          bk_error *error) {
    Context *context = context_find(rig->cx.id);
    bk_array results[WORKLOAD_RESULTS];
    Node *nodes[WORKLOAD_RESULTS];
    int count = workload_apply(&problem->work, problem->matrix, problem->operand, results);
    if (!rig_is_sound(rig, error))
        return false;
    for (int i = 0; i < count; i++)
        nodes[i] = handles_find(&context->handles, results[i].id);
    Outline outline = {0};
    bool made = outline_trace(&outline, context->graph, count, nodes, error);
    for (int i = 0; made && i < drafts->count; i++) {
        Target target = rig_target(rig, &drafts->variants[i]);
        made = plan_make(&drafts->plans[which][i], &outline, &target, error);
    }
    outline_free(&outline);
    return made;
}

static bool draft(Rig *rig, Drafts *drafts, bk_error *error) {
    bool made = true;
    for (int which = 0; made && which < WORK_COUNT; which++) {
        bk_scope scope = bk_enter(rig->cx);
        Problem problem = rig->timed;
        if (which > 0) {
            Work work = workload_ragged(&rig->timed.work, which - 1);
            problem = (Problem){work, workload_matrix(rig->cx, &work, 0),
                                workload_operand(rig->cx, &work, 0)};
        }
        made = draft_problem(rig, &problem, drafts, which, error);
        bk_discard(scope);
    }
    return made;
}

static void discard(Drafts *drafts) {
    for (int which = 0; which < WORK_COUNT; which++)
        for (int i = 0; i < drafts->count; i++)
            plan_free(&drafts->plans[which][i]);
}

static const Recipe *tunable_recipe(const Plan *plan) {
    static const Recipe none = {.work.kind = WORK_NONE};
    for (int i = 0; i < plan->steps.count; i++)
        if (plan->steps.items[i].recipe.work.kind != WORK_NONE)
            return &plan->steps.items[i].recipe;
    return &none;
}

/* The plan says what the work is: a product with one column, say, is turned into one row. Where the
 * ragged work would run in another kind of kernel, no candidate could be checked. */
bool rig_describe(Rig *rig, Reply *reply) {
    Drafts drafts = {.count = 1, .variants = &(Variant){0}};
    bool made = draft(rig, &drafts, &reply->error);
    const Recipe *recipe = tunable_recipe(&drafts.plans[0][0]);
    reply->class = work_class(&recipe->work);
    reply->default_variant = recipe->variant;
    for (int which = 1; which < WORK_COUNT; which++)
        if (tunable_recipe(&drafts.plans[which][0])->work.kind != reply->class.kind)
            reply->class.kind = WORK_NONE;
    discard(&drafts);
    return made;
}

static int list_launches(const Plan *plan, KernelRequest requests[MAX_LAUNCHES]) {
    int count = 0;
    for (int s = 0; s < plan->steps.count; s++) {
        const Recipe *recipe = &plan->steps.items[s].recipe;
        for (int i = 0; i < recipe->launches.count && count < MAX_LAUNCHES; i++)
            requests[count++] = (KernelRequest){.launch = recipe->launches.items[i]};
    }
    return count;
}

/* Released kernels stay loaded, so the trials find them. */
static bool load(Rig *rig, const Drafts *drafts, int watchdog_seconds, bk_error *error) {
    KernelRequest requests[MAX_BATCH * WORK_COUNT * MAX_LAUNCHES];
    int count = 0;
    for (int i = 0; i < drafts->count; i++)
        for (int which = 0; which < WORK_COUNT; which++)
            count += list_launches(&drafts->plans[which][i], requests + count);

    /* The back end's own watchdog is to speak first, since it also stops a compiler's process. */
    int *watchdog = &rig->greeting.device_settings.watchdog_seconds, usual = *watchdog;
    *watchdog = watchdog_seconds;
    rig_pulse(rig, 2.0 * count * watchdog_seconds);
    FpMode mode = gate_enter();
    bool loaded = kernels_acquire(rig->device, &drafts->plans[0][0].target, count, requests,
                                  &(bk_stats){0}, error);
    gate_leave(mode);
    *watchdog = usual;
    for (int i = 0; i < count; i++)
        if (requests[i].kernel)
            kernel_release(requests[i].kernel);
    return loaded;
}

bool rig_compile(Rig *rig, int count, const Variant *variants, int watchdog_seconds,
                 bk_error *error) {
    Drafts drafts = {.count = count, .variants = variants};
    bool loaded = draft(rig, &drafts, error) && load(rig, &drafts, watchdog_seconds, error);
    discard(&drafts);
    return loaded;
}
