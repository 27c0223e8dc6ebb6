/* The subprocess's side of tuning: it compiles, checks and times candidates. */
#pragma once

#include "base/subprocess.h"
#include "runtime/device.h"
#include "tuner/messages.h"
#include "tuner/workload.h"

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
} Rig;

/* Answers requests until the channel closes. */
void rig_serve(Rig *rig);

/* Says that the next step may take this long. */
void rig_pulse(Rig *rig, double seconds);
/* Takes any error from both contexts. */
bool rig_is_sound(const Rig *rig, bk_error *error);
Target rig_target(const Rig *rig, const Variant *forced);

/* The class and default variant of the timed work. */
bool rig_describe(Rig *rig, Reply *reply);
/* Loads each variant's kernels for the timed and the ragged work. */
bool rig_compile(Rig *rig, int count, const Variant *variants, int watchdog_seconds,
                 bk_error *error);
bool rig_trial(Rig *rig, const Request *request, Reply *reply);
