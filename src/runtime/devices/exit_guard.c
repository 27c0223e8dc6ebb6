#include "runtime/devices/exit_guard.h"

#include <math.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/threads.h"
#include "runtime/cache/background.h"
#include "runtime/devices/device.h"
#include "runtime/profiling/spans.h"

/* Neither wait is for ever: a call may hang, and an exit handler may be waiting for a
 * held thread. */
static const double DRAIN_SECONDS = 10, HOLD_SECONDS = 2, NAP_SECONDS = 1e-3;

static atomic_int inside;
static _Atomic double closed_until; /* 0 until the process exits */
static _Thread_local int depth;
static _Thread_local bool is_exiting;

static bool is_closed(void) {
    return closed_until != 0 && !is_exiting && clock_seconds() < closed_until;
}

FpMode runtime_enter(void) {
    FpMode mode = fp_mode_enter();
    if (depth++ > 0)
        return mode;
    for (inside++; is_closed(); inside++) {
        inside--;
        thread_nap(NAP_SECONDS);
    }
    return mode;
}

void runtime_leave(FpMode mode) {
    if (--depth == 0)
        inside--;
    fp_mode_leave(mode);
}

static DeviceSet devices_to_drain(void) {
    DeviceSet set = 0;
    for (int number = 0; number < MAX_DEVICES; number++) {
        const Device *device = device_numbered(number);
        if (device->driver && !device_is_host(device) && !device_settings(device)->shutdown_nop)
            set |= device_bit(device);
    }
    return set;
}

static void block_new_calls(void) {
    background_close();
    DeviceSet open = devices_to_drain();
    if (!open)
        return;
    FpMode mode = fp_mode_enter();
    is_exiting = true;
    double deadline = clock_seconds() + DRAIN_SECONDS;
    closed_until = INFINITY;
    while (inside > (depth > 0) && clock_seconds() < deadline)
        thread_nap(NAP_SECONDS);
    if (inside <= (depth > 0)) {
        for (Device *device; (device = device_take(&open));)
            device_finish(device, &(bk_error){0});
        spans_flush();
    }
    closed_until = clock_seconds() + HOLD_SECONDS;
    fp_mode_leave(mode);
}

/* For an exit from any thread. The newest handlers run first. */
void runtime_watch_exit(void) {
    (void)atexit(block_new_calls);
}

static void forget_other_threads(void) {
    inside = depth > 0;
    closed_until = 0;
}

/* Drivers go on adding handlers as they load their compilers. */
__attribute__((constructor)) static void watch_main_thread(void) {
    run_when_main_exits(block_new_calls);
    pthread_atfork(NULL, NULL, forget_other_threads);
}
