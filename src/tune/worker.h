/* The subprocess's side of tuning: it compiles, checks and times candidates. */
#pragma once

#include "os/subprocess.h"
#include "runtime/devices/device.h"
#include "tune/messages.h"
#include "tune/workload.h"

typedef struct {
    Work work;
    bk_array matrix, operand;
} Problem;

/* Starts zeroed, but for the parent. It lasts as long as the process. */
typedef struct {
    Subprocess parent;
    double last_pulse;
    Greeting greeting; /* the device's settings point into it */
    Device *device;
    bk_context cx, reference;

    bk_scope scope; /* of the arrays below */
    Problem timed;
    /* Each check has values of its own: memory is reused, and a candidate that failed to write its
     * result could otherwise pass on its predecessor's. */
    bk_array checked_operand;
    uint64_t check_count;
} Worker;

/* Answers requests until the channel closes. */
void worker_serve(Worker *worker);

/* Says that the next step may take this long. */
void worker_pulse(Worker *worker, double seconds);
/* Takes any error from both contexts. */
bool worker_is_sound(const Worker *worker, bk_error *error);
Target worker_target(const Worker *worker, const Variant *forced);

/* The class and default variant of the timed work. */
bool worker_describe(Worker *worker, Reply *reply);
/* Loads each variant's kernels for the timed and the ragged work. */
bool worker_compile(Worker *worker, int count, const Variant *variants, int watchdog_seconds,
                    bk_error *error);
bool worker_trial(Worker *worker, const Request *request, Reply *reply);
