/* The public functions of beck/tuning.h. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "api/call.h"
#include "api/context.h"
#include "os/clock.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/state.h"
#include "tune/search.h"
#include "tune/workload.h"

static const double usual_budget_seconds = 60;

static Device *device_to_tune(const Session *session, bk_error *error) {
    Device *device = session_fixed_device(session);
    if (device)
        return device;
    FpMode mode = runtime_enter();
    for (int i = 0; (device = device_at(i)); i++)
        if (device->info.is_gpu && !device_obstacle(device))
            break;
    runtime_leave(mode);
    return device ? device : device_named("cpu", error);
}

static bool open_for_tuning(Device *device, bk_error *error) {
    if (!device->backend)
        return FAIL(error, BK_ERROR_ARGUMENT, "the interpreter has no kernels to tune");
    if (!device_settings(device)->evergreen)
        return FAIL(error, BK_ERROR_ARGUMENT,
                    "%s may not run tuned kernels: the device file does not give it Evergreen",
                    device->info.id);
    FpMode mode = runtime_enter();
    bool is_open = device_open(device, error);
    runtime_leave(mode);
    return is_open;
}

static bool parse_shapes(Call *call, const Device *device, int count, const char *const *shapes,
                         Work *works) {
    for (int i = 0; i < count; i++) {
        if (!call_check_pointer(call, shapes[i], "a shape") ||
            !work_parse(shapes[i], &works[i], &call->error) ||
            !workload_check(&works[i], &call->error))
            return false;
        if (works[i].dtype == BK_F64 && !device_runs_f64(device))
            return FAIL(&call->error, BK_ERROR_TYPE, "%s: %s does not run f64 work", shapes[i],
                        device->info.id);
    }
    return true;
}

static bool take_options(Tuner *tuner, const bk_tuning_options *given, bk_error *error) {
    bk_tuning_options *options = &tuner->options;
    if (given)
        *options = *given;
    if (isnan(options->budget_seconds) || options->budget_seconds < 0 ||
        options->most_candidates < 0)
        return FAIL(error, BK_ERROR_ARGUMENT, "budget_seconds and most_candidates are 0 or more");
    if (options->budget_seconds == 0)
        options->budget_seconds = usual_budget_seconds;
    return true;
}

static bool open_tuner(Tuner *tuner, const Session *session, const Device *device,
                       bk_error *error) {
    Greeting *greeting = &tuner->proxy.greeting;
    const Settings *own = session_settings(session);
    settings_get(&greeting->settings, &(bk_error){0}); /* bk_open reports bad values */
    greeting->settings.threads = own->threads;
    greeting->settings.opencl_shape = own->opencl_shape;
    greeting->settings.fast_math = own->fast_math;
    memcpy(greeting->settings.device, device->info.id, sizeof device->info.id);
    greeting->device_settings = *device_settings(device);
    Target target = device_target(device, &greeting->settings);
    tuner->proxy.journal_key = journal_key(device, &target);
    return journal_open(&tuner->journal, device, &target, true, error);
}

/* Each shape gets an equal share of the time that is left. */
static void tune_shapes(Tuner *tuner, int count, const Work *works, bk_tuning_result *results,
                        bk_error *error) {
    for (int i = 0; i < count; i++) {
        work_text(&works[i], results[i].shape);
        snprintf(results[i].device, sizeof results[i].device, "%s", tuner->journal.device->info.id);
    }
    double deadline = clock_seconds() + tuner->options.budget_seconds;
    for (int i = 0; i < count && !tuner->is_stopped; i++) {
        double seconds = (deadline - clock_seconds()) / (count - i);
        if (!search_shape(tuner, &works[i], seconds, &results[i], error)) {
            error_prefix(error, "%s: ", results[i].shape);
            return;
        }
    }
    error->status = BK_OK;
}

static void tune(Call *call, int count, const char *const *shapes, const bk_tuning_options *options,
                 bk_tuning_result *results) {
    Session *session = call->context->session;
    bk_error *error = &call->error;
    Tuner *tuner = call_allocate(call, 1, sizeof *tuner);
    Work *works = call_allocate(call, count, sizeof *works);
    Device *device = call_failed(call) ? NULL : device_to_tune(session, error);
    if (!device || !take_options(tuner, options, error) ||
        !parse_shapes(call, device, count, shapes, works) || !open_for_tuning(device, error) ||
        !open_tuner(tuner, session, device, error))
        return;
    tune_shapes(tuner, count, works, results, error);
    proxy_close(&tuner->proxy);
    journal_close(&tuner->journal);
    plan_cache_clear(&session->plans);
}

bk_status bk_tune(bk_context cx, int count, const char *const *shapes,
                  const bk_tuning_options *options, bk_tuning_result *results) {
    Call call;
    call_begin(&call, NULL, "tune");
    if (call_context(&call, cx) && call_check_list(&call, count, (const void *)shapes, "shapes") &&
        call_check_list(&call, count, results, "results")) {
        for (int i = 0; i < count; i++)
            results[i] = (bk_tuning_result){0};
        FpMode mode = fp_mode_enter();
        /* Its own work would disturb the timings. */
        if (session_sync(call.context->session, &call.error))
            tune(&call, count, shapes, options, results);
        fp_mode_leave(mode);
    }
    return call_end(&call);
}

const char *const *bk_usual_tuning_shapes(bk_context cx) {
    enum { WITH_F64 = 2 };
    static const char *const for_cpu[] = {"f64:1024", "spmv_dot:f64:1000000",     "f32:1024",
                                          "f32:256",  "column_sum:f32:4096x4096", NULL};
    static const char *const for_gpu[] = {"f64:4096", "spmv_dot:f64:1000000", "f32:4096",
                                          "f32:1024", "sum:f32:16777216",     NULL};
    const Context *context = context_find(cx.id);
    const Device *device = context ? device_to_tune(context->session, &(bk_error){0}) : NULL;
    const char *const *shapes = device && device->info.is_gpu ? for_gpu : for_cpu;
    return device && !device_runs_f64(device) ? shapes + WITH_F64 : shapes;
}
