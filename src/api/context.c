#include "api/context.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/call.h"
#include "formula/environment.h"

ContextPlace context_places[CONTEXT_PLACES];

void default_error_handler(const bk_error *error, void *unused) {
    (void)unused;
    (void)fprintf(stderr, "beck: %s\n", error->message);
}

/* Takes no lock, which a fork could leave held. */
static bool take_place(Context *context, bk_error *error) {
    static _Atomic(uint64_t) opened;
    for (int attempt = 0; attempt < 2 * CONTEXT_PLACES; attempt++) {
        uint64_t id = atomic_fetch_add(&opened, 1) << (64 - CONTEXT_BITS);
        ContextPlace *place = context_place(id);
        Context *none = NULL;
        if (id && atomic_compare_exchange_strong(&place->context, &none, context)) {
            context->id = id;
            atomic_store(&place->id, id);
            return true;
        }
    }
    return FAIL(error, BK_ERROR_MEMORY, "%d contexts are open already", CONTEXT_PLACES);
}

static void context_free(Context *context) {
    if (context->id) {
        atomic_store(&context_place(context->id)->id, 0);
        atomic_store(&context_place(context->id)->context, NULL);
    }
    handles_free(&context->handles);
    if (context->running_loops > 0)
        graph_abandon_nodes(context->graph);
    if (context->session)
        session_free(context->session);
    environment_free(context->formulas);
    arena_free(&context->kernels.arena);
    free((void *)context->temporaries);
    free(context);
}

static bool context_init(Context *context, bk_error *error) {
    context->handler = default_error_handler;
    context->session = session_new();
    if (!context->session)
        return FAIL_NO_MEMORY(error);
    context->graph = session_graph(context->session);
    context->tape = session_tape(context->session);
    return take_place(context, error) &&
           (handles_init(&context->handles, context->id, context->graph) || FAIL_NO_MEMORY(error));
}

static bool configure(Context *context, const Settings *settings, bk_error *error) {
    if (!session_configure(context->session, settings, error))
        return false;
    context->has_device = true;
    return true;
}

static bool open_device(Context *context, const char *device, bk_error *error) {
    Settings settings;
    return settings_get(&settings, error) &&
           (!device || settings_change(&settings, "device", device, error)) &&
           configure(context, &settings, error);
}

bk_context bk_open(const char *device) {
    bk_error error;
    Context *context = calloc(1, sizeof *context);
    if (!(context ? context_init(context, &error) : FAIL_NO_MEMORY(&error))) {
        if (context)
            context_free(context);
        error_prefix(&error, "open: ");
        default_error_handler(&error, NULL);
        return (bk_context){STRAY_POISON};
    }
    if (!open_device(context, device, &error)) {
        context->error = error;
        context->owes_report = true;
    }
    return (bk_context){context->id};
}

/* For the functions that work whether or not the context holds an error. */
static Context *find_or_report(bk_context cx, const char *name) {
    Context *context = context_find(cx.id);
    if (!context) {
        Call call;
        call_begin(&call, NULL, name);
        call_context(&call, cx);
        call_end(&call);
    }
    return context;
}

bk_status bk_close(bk_context cx) {
    Context *context = find_or_report(cx, "close");
    if (!context)
        return BK_ERROR_HANDLE;
    bk_error news;
    if (context->distributor && !context->distributor->close(context->distributor, &news) &&
        context->error.status == BK_OK) {
        context->error = news;
        context->owes_report = true;
    }
    Context last = *context;
    context_free(context);
    if (last.owes_report && last.handler)
        last.handler(&last.error, last.handler_data);
    return last.error.status;
}

bk_status bk_configure(const char *name, const char *value, bk_error *error) {
    bk_error outcome = {BK_OK, ""};
    if (name)
        settings_configure(name, value, &outcome);
    else
        error_set(&outcome, BK_ERROR_ARGUMENT, "the setting's name is NULL");
    if (error)
        *error = outcome;
    return outcome.status;
}

static bool change_setting(Context *context, const char *name, const char *value, bk_error *error) {
    Settings settings;
    if (context->has_device)
        settings = *session_settings(context->session);
    else if (!settings_get(&settings, error))
        return false;
    return settings_change(&settings, name, value, error) && configure(context, &settings, error);
}

bk_status bk_set(bk_context cx, const char *name, const char *value) {
    Call call;
    call_begin(&call, NULL, "set");
    call_bind(&call, cx.id, "context");
    call_inherit_error(&call);
    if (call_check_pointer(&call, name, "the setting's name") &&
        call_check_pointer(&call, value, "the setting's value"))
        change_setting(call.context, name, value, &call.error);
    return call_end(&call);
}

void bk_on_error(bk_context cx, bk_error_handler handler, void *user) {
    Context *context = find_or_report(cx, "on_error");
    if (context) {
        context->handler = handler;
        context->handler_data = user;
    }
}

bk_status bk_check(bk_context cx) {
    const Context *context = context_find(cx.id);
    return context ? context->error.status : BK_ERROR_HANDLE;
}

bk_status bk_take_error(bk_context cx, bk_error *error) {
    Context *context = context_find(cx.id);
    bk_error taken = {BK_ERROR_HANDLE, "the context is not open"};
    if (context) {
        taken = context->error;
        context->error = (bk_error){BK_OK, ""};
        context->owes_report = false;
    }
    if (error)
        *error = taken;
    return taken.status;
}

bk_array bk_fail(bk_context cx, bk_status status, const char *format, ...) {
    Call call;
    call_begin(&call, NULL, NULL);
    call_bind(&call, cx.id, "context");
    if (call_check_pointer(&call, format, "the message of bk_fail")) {
        va_list arguments;
        va_start(arguments, format);
        error_set_list(&call.error, status == BK_OK ? BK_ERROR_ARGUMENT : status, format,
                       arguments);
        va_end(arguments);
    }
    return call_finish(&call, NULL);
}

bk_status bk_sync(bk_context cx) {
    Call call;
    call_begin(&call, NULL, "sync");
    if (call_context(&call, cx))
        session_sync(call.context->session, &call.error);
    return call_end(&call);
}

bk_status bk_get_stats(bk_context cx, bk_stats *stats) {
    Call call;
    call_begin(&call, NULL, "get_stats");
    if (stats)
        *stats = (bk_stats){0};
    call_bind(&call, cx.id, "context");
    if (call_check_pointer(&call, stats, "the destination"))
        session_stats(call.context->session, stats);
    return call_end(&call);
}

uint64_t bk_launches_on(bk_context cx, const char *device) {
    Call call;
    call_begin(&call, NULL, "launches_on");
    call_bind(&call, cx.id, "context");
    uint64_t launches = call_check_pointer(&call, device, "the device")
                            ? session_launches_on(call.context->session, device)
                            : 0;
    call_end(&call);
    return launches;
}

const char *bk_version(void) {
    return BECK_VERSION;
}
