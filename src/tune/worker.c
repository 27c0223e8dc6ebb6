#include "tune/worker.h"

#include <math.h>
#include <stdio.h>

#include "api/context.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "runtime/tuning/journal.h"

/* Compiling ahead only saves time, so it is given up long before a candidate would be. */
enum { BATCH_WATCHDOG_SECONDS = 30 };

void worker_pulse(Worker *worker, double seconds) {
    worker->last_pulse = clock_seconds();
    channel_send(&worker->parent, &(Reply){.patience_seconds = seconds}, sizeof(Reply), INFINITY);
}

bool worker_is_sound(const Worker *worker, bk_error *error) {
    bk_error other;
    bool is_sound = bk_take_error(worker->reference, error) == BK_OK;
    return bk_take_error(worker->cx, is_sound ? error : &other) == BK_OK && is_sound;
}

Target worker_target(const Worker *worker, const Variant *forced) {
    Settings settings = worker->greeting.settings;
    settings.forced_variant = *forced;
    return device_target(worker->device, &settings);
}

/* The device file may have been a text in the other process, so its outcome is all that comes. */
static bool configure_process(const Settings *settings, bk_error *error) {
    char mebibytes[16];
    snprintf(mebibytes, sizeof mebibytes, "%d", settings->cache_mib);
    return settings_configure("config", "", error) &&
           settings_configure("cc", settings->cc, error) &&
           settings_configure("cache_dir", settings->cache_dir, error) &&
           settings_configure("cache_mib", mebibytes, error) &&
           settings_configure("log", settings->log >= LOG_PLANS ? "plans" : "off", error);
}

static bool open_device(Worker *worker, bk_error *error) {
    Greeting *greeting = &worker->greeting;
    if (!configure_process(&greeting->settings, error))
        return false;
    /* The verifier would mend a wrong candidate, and earlier choices would replace the default. */
    greeting->settings.verify = VERIFY_OFF;
    greeting->settings.sync = false;
    greeting->device_settings.evergreen = false;
    worker->reference = bk_open("ref");
    worker->cx = bk_open(greeting->settings.device);
    bk_on_error(worker->reference, NULL, NULL);
    bk_on_error(worker->cx, NULL, NULL);
    if (!worker_is_sound(worker, error))
        return false;
    worker->device = device_named(greeting->settings.device, error);
    if (worker->device)
        worker->device->settings = &greeting->device_settings;
    return worker->device &&
           session_configure(context_find(worker->cx.id)->session, &greeting->settings, error);
}

static bool prepare(Worker *worker, const Work *work, Reply *reply) {
    if (!worker->device && !open_device(worker, &reply->error))
        return false;
    if (worker->scope.id)
        bk_discard(worker->scope);
    worker->scope = bk_enter(worker->cx);
    worker->timed = (Problem){*work, workload_matrix(worker->cx, work, 0),
                              workload_operand(worker->cx, work, 0)};
    worker->checked_operand = workload_operand(worker->cx, work, 1);
    bk_sync(worker->cx);
    Target target = worker_target(worker, &(Variant){0});
    reply->journal_key = journal_key(worker->device, &target);
    return worker_is_sound(worker, &reply->error) && worker_describe(worker, reply);
}

static bool answer(Worker *worker, const Request *request, Reply *reply) {
    if (request->kind == REQUEST_PREPARE)
        return prepare(worker, &request->work, reply);
    if (request->kind == REQUEST_TRIAL)
        return worker_trial(worker, request, reply);
    int watchdog =
        (int)min_i64(worker->greeting.device_settings.watchdog_seconds, BATCH_WATCHDOG_SECONDS);
    return worker_compile(worker, request->variant_count, request->variants, watchdog,
                          &reply->error);
}

void worker_serve(Worker *worker) {
    if (channel_receive(&worker->parent, &worker->greeting, sizeof worker->greeting, INFINITY) !=
        CHANNEL_DONE)
        return;
    Request request;
    while (channel_receive(&worker->parent, &request, sizeof request, INFINITY) == CHANNEL_DONE) {
        Reply reply = {0};
        if (answer(worker, &request, &reply))
            reply.error.status = BK_OK;
        channel_send(&worker->parent, &reply, sizeof reply, INFINITY);
    }
}
