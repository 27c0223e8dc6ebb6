#include "tuner/rig.h"

#include <math.h>
#include <stdio.h>

#include "api/context.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "runtime/tuning/journal.h"

/* Compiling ahead only saves time, so it is given up long before a candidate would be. */
enum { BATCH_WATCHDOG_SECONDS = 30 };

void rig_pulse(Rig *rig, double seconds) {
    rig->last_pulse = clock_seconds();
    channel_send(&rig->parent, &(Reply){.patience_seconds = seconds}, sizeof(Reply), INFINITY);
}

bool rig_is_sound(const Rig *rig, bk_error *error) {
    bk_error other;
    bool is_sound = bk_take_error(rig->reference, error) == BK_OK;
    return bk_take_error(rig->cx, is_sound ? error : &other) == BK_OK && is_sound;
}

Target rig_target(const Rig *rig, const Variant *forced) {
    Settings settings = rig->greeting.settings;
    settings.forced_variant = *forced;
    return device_target(rig->device, &settings);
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

static bool open_rig(Rig *rig, bk_error *error) {
    Greeting *greeting = &rig->greeting;
    if (!configure_process(&greeting->settings, error))
        return false;
    /* The verifier would mend a wrong candidate, and earlier choices would replace the default. */
    greeting->settings.verify = VERIFY_OFF;
    greeting->settings.sync = false;
    greeting->device_settings.evergreen = false;
    rig->reference = bk_open("ref");
    rig->cx = bk_open(greeting->settings.device);
    bk_on_error(rig->reference, NULL, NULL);
    bk_on_error(rig->cx, NULL, NULL);
    if (!rig_is_sound(rig, error))
        return false;
    rig->device = device_named(greeting->settings.device, error);
    if (rig->device)
        rig->device->settings = &greeting->device_settings;
    return rig->device &&
           session_configure(context_find(rig->cx.id)->session, &greeting->settings, error);
}

static bool prepare(Rig *rig, const Work *work, Reply *reply) {
    if (!rig->device && !open_rig(rig, &reply->error))
        return false;
    if (rig->scope.id)
        bk_discard(rig->scope);
    rig->scope = bk_enter(rig->cx);
    rig->timed =
        (Problem){*work, workload_matrix(rig->cx, work, 0), workload_operand(rig->cx, work, 0)};
    rig->checked_operand = workload_operand(rig->cx, work, 1);
    bk_sync(rig->cx);
    Target target = rig_target(rig, &(Variant){0});
    reply->journal_key = journal_key(rig->device, &target);
    return rig_is_sound(rig, &reply->error) && rig_describe(rig, reply);
}

static bool answer(Rig *rig, const Request *request, Reply *reply) {
    if (request->kind == REQUEST_PREPARE)
        return prepare(rig, &request->work, reply);
    if (request->kind == REQUEST_TRIAL)
        return rig_trial(rig, request, reply);
    int watchdog =
        (int)min_i64(rig->greeting.device_settings.watchdog_seconds, BATCH_WATCHDOG_SECONDS);
    return rig_compile(rig, request->variant_count, request->variants, watchdog, &reply->error);
}

void rig_serve(Rig *rig) {
    if (channel_receive(&rig->parent, &rig->greeting, sizeof rig->greeting, INFINITY) !=
        CHANNEL_DONE)
        return;
    Request request;
    while (channel_receive(&rig->parent, &request, sizeof request, INFINITY) == CHANNEL_DONE) {
        Reply reply = {0};
        if (answer(rig, &request, &reply))
            reply.error.status = BK_OK;
        channel_send(&rig->parent, &reply, sizeof reply, INFINITY);
    }
}
