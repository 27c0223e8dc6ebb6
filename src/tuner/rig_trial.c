/* One candidate's trial: it is checked, and only then timed. */
#include <math.h>

#include "api/context.h"
#include "base/clock.h"
#include "base/dtype.h"
#include "tuner/rig.h"

/* Short work is repeated for this long, so that a sample shows more than the cost of waiting. */
static const double sample_seconds = 1e-3;
/* Pulses are rarer than this, since waking the other process disturbs a CPU's timings. */
static const double pulse_seconds = 0.25;
/* Under fast math, without Paranoid. Operands are below 1, and a lost term typically weighs more.
 */
static const double usual_tolerance = 1e-3;

static void start_step(Rig *rig) {
    rig_pulse(rig, rig->greeting.device_settings.watchdog_seconds + pulse_seconds);
}

static int apply_to_new_values(bk_context cx, const Work *work, uint64_t seed,
                               bk_array results[WORKLOAD_RESULTS]) {
    int count = workload_apply(work, workload_matrix(cx, work, seed),
                               workload_operand(cx, work, seed), results);
    bk_eval_at(BK_HERE, count, results);
    return count;
}

static bool agrees(const Rig *rig, bk_array actual, bk_array expected) {
    if (!rig->greeting.settings.fast_math || !dtype_is_float(bk_dtype_of(expected)))
        return bk_hash(actual) == bk_hash(expected);
    const DeviceSettings *settings = &rig->greeting.device_settings;
    double distance = bk_value(bk_max(bk_abs(bk_sub(bk_share(rig->reference, actual), expected))));
    return distance <= (settings->is_paranoid ? settings->paranoid : usual_tolerance);
}

static bool check_ragged(Rig *rig, const Work *work, bk_error *error) {
    start_step(rig);
    bk_scope scopes[] = {bk_enter(rig->cx), bk_enter(rig->reference)};
    bk_array actual[WORKLOAD_RESULTS], expected[WORKLOAD_RESULTS];
    uint64_t seed = ++rig->check_count;
    int count = apply_to_new_values(rig->cx, work, seed, actual);
    apply_to_new_values(rig->reference, work, seed, expected);
    bool is_right = true;
    for (int i = 0; i < count; i++)
        is_right &= agrees(rig, actual[i], expected[i]);
    bool has_run = rig_is_sound(rig, error);
    bk_discard(scopes[0]);
    bk_discard(scopes[1]);
    char text[WORK_TEXT_SIZE];
    return has_run &&
           (is_right || FAIL(error, BK_ERROR_NUMERICAL, "it differs from the interpreter on %s",
                             work_text(work, text)));
}

/* Aligned work gets other code than ragged work, but would take the interpreter too long. */
static bool digest_at_full_size(Rig *rig, Reply *reply) {
    start_step(rig);
    bk_scope scope = bk_enter(rig->cx);
    bk_array results[WORKLOAD_RESULTS];
    int count = workload_apply(&rig->timed.work, rig->timed.matrix, rig->checked_operand, results);
    bk_eval_at(BK_HERE, count, results);
    for (int i = 0; i < count; i++)
        reply->digest += bk_hash(results[i]);
    bk_discard(scope);
    return rig_is_sound(rig, &reply->error);
}

static bool check(Rig *rig, const Variant *variant, Reply *reply) {
    if (!rig_compile(rig, 1, variant, rig->greeting.device_settings.watchdog_seconds,
                     &reply->error))
        return false;
    for (int which = 0; which < RAGGED_COUNT; which++) {
        Work work = workload_ragged(&rig->timed.work, which);
        if (!check_ragged(rig, &work, &reply->error))
            return false;
    }
    return digest_at_full_size(rig, reply);
}

static double seconds_per_run(Rig *rig, int runs) {
    if (clock_seconds() - rig->last_pulse > pulse_seconds)
        start_step(rig);
    double start = clock_seconds();
    for (int run = 0; run < runs; run++) {
        bk_scope scope = bk_enter(rig->cx);
        bk_array results[WORKLOAD_RESULTS];
        int count =
            workload_apply(&rig->timed.work, rig->timed.matrix, rig->timed.operand, results);
        bk_eval_at(BK_HERE, count, results);
        bk_discard(scope);
    }
    bk_sync(rig->cx);
    return (clock_seconds() - start) / runs;
}

static double least_seconds(Rig *rig, const Request *request) {
    start_step(rig);
    double first = seconds_per_run(rig, 1), least = INFINITY;
    int runs = (int)ceil(sample_seconds / fmax(first, 1e-6));
    for (int i = 0; i < request->samples && bk_check(rig->cx) == BK_OK; i++) {
        least = fmin(least, i == 0 && runs == 1 ? first : seconds_per_run(rig, runs));
        if (request->hopeless_nanoseconds && 1e9 * least > (double)request->hopeless_nanoseconds)
            break;
    }
    return fmin(least, first);
}

static bool force(Rig *rig, const Variant *variant, bk_error *error) {
    Settings settings = rig->greeting.settings;
    settings.forced_variant = *variant;
    return session_configure(context_find(rig->cx.id)->session, &settings, error);
}

bool rig_trial(Rig *rig, const Request *request, Reply *reply) {
    if (!force(rig, &request->variants[0], &reply->error) ||
        (request->checks && !check(rig, &request->variants[0], reply)))
        return false;
    reply->nanoseconds = (int64_t)ceil(1e9 * least_seconds(rig, request));
    return rig_is_sound(rig, &reply->error);
}
