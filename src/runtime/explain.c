/* Behind bk_explain. */
#include "plan/explain.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/devices/exit_guard.h"
#include "runtime/exec/evaluate.h"

typedef struct {
    Session *session;
    const Subgraph *subgraph;
    ExplainRequest request;
    Arena arena;
} Job;

static bool keep_text(Session *session, const Text *text, bk_error *error) {
    free(session->explanation);
    session->explanation = strdup(text->data);
    return session->explanation || FAIL_NO_MEMORY(error);
}

static bool write_plan(Planner *planner, const Plan *plan, void *state, bk_error *error) {
    Job *job = state;
    Text text = text_new(planner->arena);
    explain_plan(&text, planner, plan, &job->request);
    return keep_text(job->session, &text, error);
}

static bool write_sentence(void *state, bk_error *error) {
    Job *job = state;
    const Subgraph *subgraph = job->subgraph;
    const char *sentence = "No kernels: ref computes each operation by itself.";
    if (subgraph->entries.count == 0)
        sentence = "No kernels: there is nothing left to compute.";
    else if (subgraph->is_scalar)
        sentence = "No kernels: the host computes operations on scalars.";
    Text text = text_new(&job->arena);
    explain_in_a_sentence(&text, sentence, &job->request);
    return keep_text(job->session, &text, error);
}

static bool write_remarks(void *state, bk_error *error) {
    (void)error;
    Job *job = state;
    Text text = text_new(&job->arena);
    describe_loops(&text, &job->session->loop_notes);
    job->request.remarks = text.data;
    return true;
}

static bool explain(Job *job, int count, Node *const *nodes, bk_error *error) {
    Session *session = job->session;
    if (session->distributor)
        return FAIL(error, BK_ERROR_ARGUMENT,
                    "a sharded context plans only once its ranks meet, so explain the work in an "
                    "ordinary one");
    job->subgraph = trace_for_showing(session, count, nodes, error);
    Device *device = job->subgraph ? predict_device(session, job->subgraph, true, error) : NULL;
    if (!device || !arena_run(&job->arena, write_remarks, job, error))
        return false;
    job->request.device = device->info.id;
    if (!device->backend)
        return arena_run(&job->arena, write_sentence, job, error);
    if (!device_open(device, error))
        return false;
    Target target = device_target(device, &session->settings);
    const Tuning *tuning = tuning_for(&session->plans.tunings, device, &target);
    return plan_inspect(job->subgraph, &target, tuning, write_plan, job, error);
}

const char *session_explain(Session *session, int count, Node *const *nodes, bool as_graphviz,
                            bk_error *error) {
    FpMode mode = runtime_enter();
    Job job = {.session = session, .request.as_graphviz = as_graphviz};
    bool is_written = explain(&job, count, nodes, error);
    arena_free(&job.arena);
    runtime_leave(mode);
    return is_written ? session->explanation : NULL;
}
