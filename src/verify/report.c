#include "verify/report.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "verify/primitives/checks.h"
#include "verify/reproducer.h"
#include "verify/samples.h"

enum {
    /* A broken compiler fails every kernel, and a few reproducers say all there is to say. */
    MAX_REPRODUCERS = 4,
    /* Of a real launch that is repeated with synthetic data. */
    MOST_REPEATED_WORK = 32 * WHOLE_WORK
};

static const char withheld_note[] =
    "the fault was seen only with the program's own numbers, which the reproducer leaves out; to "
    "include them, run `beck cache clear`, and then the program with BECK_REPORT_DATA=1";
static const char oversized_note[] = "the arrays are too large for the reproducer to hold";

static const char *describe_place(const Failure *failure, bool shows_data) {
    const Expectation *expectation = failure->mismatch.expectation;
    const Problem *problem = failure->trial.problem;
    const char *array = problem_describe(problem, expectation->node);
    const Node *node = expectation->node;
    if (node->kind == NODE_PRIMITIVE && checks_of(node)->places_are_data && !shows_data)
        return arena_format(problem->arena, "an element of %s", array);
    return arena_format(problem->arena, "%s %" PRId64 " of %s",
                        expectation->is_of_blocks ? "block" : "element", failure->mismatch.index,
                        array);
}

static bool is_poison(const Mismatch *mismatch) {
    uint64_t poison = 0;
    memset(&poison, POISON, mismatch->expectation->layout.size);
    return mismatch->expectation->layout.size > 1 && mismatch->found == poison;
}

static const char *describe(const Failure *failure, bool shows_data) {
    const Mismatch *mismatch = &failure->mismatch;
    Arena *arena = failure->trial.problem->arena;
    const char *place = describe_place(failure, shows_data);
    if (is_poison(mismatch))
        return arena_format(arena, "%s is 0x%" PRIx64 ", and so was never written", place,
                            mismatch->found);
    return shows_data ? arena_format(arena, "%s is 0x%" PRIx64 ", not 0x%" PRIx64, place,
                                     mismatch->found, mismatch->expected)
                      : arena_format(arena, "%s is wrong", place);
}

/* Even a small problem keeps some of the program's scalars and keys. */
const char *describe_failure(const Failure *failure, const Scene *scene) {
    return arena_format(failure->trial.problem->arena, "on %s data, %s",
                        scene->arrays ? "the program's" : "synthetic",
                        describe(failure, scene->settings->report_data));
}

static bool is_solved(const Problem *problem) {
    return problem->elements[problem->outputs.items[0]] != NULL;
}

static bool fits_in_reproducer(const Trial *trial) {
    size_t bytes = 0;
    for (int i = 0; i < trial->step->inputs.count; i++)
        bytes += trial_contents(trial, i).bytes;
    return bytes <= MAX_REPRODUCER_BYTES;
}

/* A sparse matrix is invented only in the layout that resizing gives it. */
static bool can_repeat(const Trial *trial) {
    const Problem *problem = trial->problem;
    for (int i = 0; i < problem->nodes.count; i++)
        if (problem->nodes.items[i]->kind == NODE_SPARSE_ROWS)
            return false;
    return problem_work(problem) <= MOST_REPEATED_WORK && fits_in_reproducer(trial) &&
           node_bytes(problem_output(problem, 0)) <= MAX_REPRODUCER_BYTES;
}

/* Whether the failure now has all its inputs, and may show them. */
static bool make_presentable(Failure *failure, const Scene *scene, const Bench *bench) {
    Trial *trial = &failure->trial;
    if (scene->settings->report_data)
        return is_solved(trial->problem) ||
               (fits_in_reproducer(trial) && read_inputs(trial, scene->arrays, &(bk_error){0}));
    return (!scene->arrays || can_repeat(trial)) &&
           make_failure_synthetic(failure, scene->arrays != NULL, bench);
}

const char *report_failure(const Failure *original, const Scene *scene) {
    static atomic_int written;
    if (written >= MAX_REPRODUCERS)
        return "";
    written++;
    Bench bench = {scene->device, scene->settings->threads, scene->is_cautious};
    Failure failure = *original;
    bool has_data = make_presentable(&failure, scene, &bench);
    Text text = text_new(failure.trial.problem->arena);
    if (is_solved(failure.trial.problem) && !scene->is_cautious) {
        shrink_failure(&failure, &bench);
        text_format(&text, "; shrunk, %s", describe(&failure, has_data));
    }

    const char *summary = describe(&failure, has_data);
    if (!has_data) {
        const char *note = fits_in_reproducer(&original->trial) ? withheld_note : oversized_note;
        summary = arena_format(text.arena, "%s; %s", describe(original, false), note);
        text_format(&text, "; %s", note);
    }
    bk_error error;
    const char *path =
        write_reproducer(&(has_data ? &failure : original)->trial,
                         has_data ? failure.mismatch.expectation : NULL, summary, &bench, &error);
    text_format(&text, "; %s %s",
                path ? "the reproducer is" : "no reproducer:", path ? path : error.message);
    return text.data;
}
