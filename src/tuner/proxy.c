#include "tuner/proxy.h"

#include "tuner/rig.h"

/* The least that a twin gets for starting a driver and making operands, whatever Watchdog says. */
static const double starting_seconds = 120;

/* It runs ahead of the program's own constructors, which a twin has no business running. */
__attribute__((constructor(101))) static void serve_if_twin(void) {
    static Rig rig;
    if (!twin_awake(&rig.channel))
        return;
    rig_serve(&rig);
    twin_exit();
}

void proxy_close(Proxy *proxy) {
    twin_stop(&proxy->twin, &(bk_error){0});
}

bool proxy_ask(Proxy *proxy, const Request *request, Reply *reply) {
    int channel = proxy->twin.channel, watchdog = proxy->greeting.device_settings.watchdog_seconds;
    ChannelState state =
        channel_send(channel, request, sizeof *request) ? CHANNEL_RECEIVED : CHANNEL_CLOSED;
    reply->patience_seconds = starting_seconds + 4.0 * watchdog;
    while (state == CHANNEL_RECEIVED && reply->patience_seconds > 0)
        state = channel_receive(channel, reply, sizeof *reply, reply->patience_seconds);
    if (state == CHANNEL_RECEIVED && reply->error.status == BK_OK)
        return true;

    /* Even one that answers may have a spoilt heap, a lost device or a compiler still spinning. */
    bk_error fate;
    twin_stop(&proxy->twin, &fate);
    if (state == CHANNEL_SILENT)
        error_set(&reply->error, BK_ERROR_DEVICE, "it hung, and the watchdog stopped its process");
    else if (state == CHANNEL_CLOSED)
        error_set(&reply->error, BK_ERROR_DEVICE, "its process %.100s", fate.message);
    return false;
}

static bool start(Proxy *proxy, bk_error *error) {
    if (!twin_start(&proxy->twin, error)) {
        error_prefix(error, "no process for the trials: ");
        return false;
    }
    channel_send(proxy->twin.channel, &proxy->greeting, sizeof proxy->greeting);
    return true; /* if that failed, so does the first request */
}

bool proxy_prepare(Proxy *proxy, const Work *work, bk_error *error) {
    if (proxy->twin.process && work_equal(work, &proxy->work))
        return true;
    if (!proxy->twin.process && !start(proxy, error))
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
