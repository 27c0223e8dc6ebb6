#include "tune/proxy.h"

#include "tune/worker.h"

#define ROLE "beck-tuner"

SUBPROCESS_ENTRY serve_if_asked(void) {
    static Worker worker;
    if (!subprocess_awake(ROLE, &worker.parent))
        return;
    worker_serve(&worker);
    subprocess_exit();
}

void proxy_close(Proxy *proxy) {
    subprocess_stop(&proxy->subprocess, &(bk_error){0});
}

bool proxy_ask(Proxy *proxy, const Request *request, Reply *reply) {
    reply->patience_seconds =
        STARTING_SECONDS + 4.0 * proxy->greeting.device_settings.watchdog_seconds;
    ChannelState state =
        channel_send(&proxy->subprocess, request, sizeof *request, STARTING_SECONDS);
    while (state == CHANNEL_DONE && reply->patience_seconds > 0)
        state = channel_receive(&proxy->subprocess, reply, sizeof *reply, reply->patience_seconds);
    if (state == CHANNEL_DONE && reply->error.status == BK_OK)
        return true;

    /* Even one that answers may have a spoilt heap or a lost device. */
    bk_error fate;
    subprocess_stop(&proxy->subprocess, &fate);
    if (state == CHANNEL_SILENT)
        error_set(&reply->error, BK_ERROR_DEVICE, "it hung, and the watchdog stopped its process");
    else if (state == CHANNEL_CLOSED)
        error_set(&reply->error, BK_ERROR_DEVICE, "its process %.100s", fate.message);
    return false;
}

static bool start(Proxy *proxy, bk_error *error) {
    if (!subprocess_start(&proxy->subprocess, ROLE, STDERR_SHARED, error)) {
        error_prefix(error, "no process for the trials: ");
        return false;
    }
    channel_send(&proxy->subprocess, &proxy->greeting, sizeof proxy->greeting, STARTING_SECONDS);
    return true; /* if that failed, so does the first request */
}

bool proxy_prepare(Proxy *proxy, const Work *work, bk_error *error) {
    if (proxy->subprocess.process && work_equal(work, &proxy->work))
        return true;
    if (!proxy->subprocess.process && !start(proxy, error))
        return false;
    proxy->work = *work;
    if (!proxy_ask(proxy, &(Request){.kind = REQUEST_PREPARE, .work = *work}, &proxy->prepared)) {
        *error = proxy->prepared.error;
        error_prefix(error, "cannot set up the trials: ");
        return false;
    }
    return hash_equal(proxy->prepared.journal_key, proxy->journal_key) ||
           FAIL(error, BK_ERROR_DEVICE,
                "%s is no longer what this process opened: its driver, its compiler or the "
                "environment has changed",
                proxy->greeting.settings.device);
}
