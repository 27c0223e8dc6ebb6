/* One candidate's trial: it is checked, and only then timed. */
#include <math.h>

#include "api/context.h"
#include "base/dtype.h"
#include "os/clock.h"
#include "tune/worker.h"

/* Short work is repeated for this long, so that a sample shows more than the cost of waiting. */
static const double sample_seconds = 1e-3;
/* Pulses are rarer than this, since waking the other process disturbs a CPU's timings. */
static const double pulse_seconds = 0.25;
/* Under fast math, without Paranoid. Operands are below 1, and a lost term typically
 * weighs more. */
static const double usual_tolerance = 1e-3;

static void start_step(Worker *worker) {
    worker_pulse(worker, worker->greeting.device_settings.watchdog_seconds + pulse_seconds);
}

static int apply_to_new_values(bk_context cx, const Work *work, uint64_t seed,
                               bk_array results[WORKLOAD_RESULTS]) {
    int count = workload_apply(work, workload_matrix(cx, work, seed),
                               workload_operand(cx, work, seed), results);
    bk_eval_at(BK_HERE, count, results);
    return count;
}

static bool agrees(const Worker *worker, bk_array actual, bk_array expected) {
    if (!worker->greeting.settings.fast_math || !dtype_is_float(bk_dtype_of(expected)))
        return bk_hash(actual) == bk_hash(expected);
    const DeviceSettings *settings = &worker->greeting.device_settings;
    double distance =
        bk_value(bk_max(bk_abs(bk_sub(bk_share(worker->reference, actual), expected))));
    return distance <= (settings->is_paranoid ? settings->paranoid : usual_tolerance);
}

static bool check_ragged(Worker *worker, const Work *work, bk_error *error) {
    start_step(worker);
    bk_scope scopes[] = {bk_enter(worker->cx), bk_enter(worker->reference)};
    bk_array actual[WORKLOAD_RESULTS], expected[WORKLOAD_RESULTS];
    uint64_t seed = ++worker->check_count;
    int count = apply_to_new_values(worker->cx, work, seed, actual);
    apply_to_new_values(worker->reference, work, seed, expected);
    bool is_right = true;
    for (int i = 0; i < count; i++)
        is_right &= agrees(worker, actual[i], expected[i]);
    bool has_run = worker_is_sound(worker, error);
    bk_discard(scopes[0]);
    bk_discard(scopes[1]);
    char text[WORK_TEXT_SIZE];
    return has_run &&
           (is_right || FAIL(error, BK_ERROR_NUMERICAL, "it differs from the interpreter on %s",
                             work_text(work, text)));
}

/* Aligned work gets other code than ragged work, but would take the interpreter too long. */
static bool digest_at_full_size(Worker *worker, Reply *reply) {
    start_step(worker);
    bk_scope scope = bk_enter(worker->cx);
    bk_array results[WORKLOAD_RESULTS];
    int count =
        workload_apply(&worker->timed.work, worker->timed.matrix, worker->checked_operand, results);
    bk_eval_at(BK_HERE, count, results);
    for (int i = 0; i < count; i++)
        reply->digest += bk_hash(results[i]);
    bk_discard(scope);
    return worker_is_sound(worker, &reply->error);
}

static bool check(Worker *worker, const Variant *variant, Reply *reply) {
    if (!worker_compile(worker, 1, variant, worker->greeting.device_settings.watchdog_seconds,
                        &reply->error))
        return false;
    for (int which = 0; which < RAGGED_COUNT; which++) {
        Work work = workload_ragged(&worker->timed.work, which);
        if (!check_ragged(worker, &work, &reply->error))
            return false;
    }
    return digest_at_full_size(worker, reply);
}

static double seconds_per_run(Worker *worker, int runs) {
    if (clock_seconds() - worker->last_pulse > pulse_seconds)
        start_step(worker);
    double start = clock_seconds();
    for (int run = 0; run < runs; run++) {
        bk_scope scope = bk_enter(worker->cx);
        bk_array results[WORKLOAD_RESULTS];
        int count = workload_apply(&worker->timed.work, worker->timed.matrix, worker->timed.operand,
                                   results);
        bk_eval_at(BK_HERE, count, results);
        bk_discard(scope);
    }
    bk_sync(worker->cx);
    return (clock_seconds() - start) / runs;
}

static double least_seconds(Worker *worker, const Request *request) {
    start_step(worker);
    double first = seconds_per_run(worker, 1), least = INFINITY;
    int runs = (int)ceil(sample_seconds / fmax(first, 1e-6));
    for (int i = 0; i < request->samples && bk_check(worker->cx) == BK_OK; i++) {
        least = fmin(least, i == 0 && runs == 1 ? first : seconds_per_run(worker, runs));
        if (request->hopeless_nanoseconds && 1e9 * least > (double)request->hopeless_nanoseconds)
            break;
    }
    return fmin(least, first);
}

static bool force(Worker *worker, const Variant *variant, bk_error *error) {
    Settings settings = worker->greeting.settings;
    settings.forced_variant = *variant;
    return session_configure(context_find(worker->cx.id)->session, &settings, error);
}

bool worker_trial(Worker *worker, const Request *request, Reply *reply) {
    if (!force(worker, &request->variants[0], &reply->error) ||
        (request->checks && !check(worker, &request->variants[0], reply)))
        return false;
    reply->nanoseconds = (int64_t)ceil(1e9 * least_seconds(worker, request));
    return worker_is_sound(worker, &reply->error);
}
