/* No kernel is trusted until it has given the interpreter's bits. See docs/diagnosing.md. */
#pragma once

#include "os/settings.h"
#include "runtime/cache/plans.h"

/* A step of a subgraph that has all its memory, and is about to be launched. */
typedef struct {
    const Settings *settings;
    bk_stats *stats;
    const Subgraph *subgraph;
    Device *device;
    const Step *step;
    const KernelRequest *requests; /* of its launches that have groups */
    Buffer *const *outputs, *const *scratch;
    Memory *tickets;

    /* Starts all its launches. It may be called again. */
    bool (*launch)(void *state);
    void *state;
    bool has_restored_inputs; /* after a failure: they are as they were before any launch */
} ReadyStep;

/* Whether a step must go through verify_and_launch. */
bool step_needs_verifying(const Settings *settings, const Subgraph *subgraph, const Step *step,
                          KernelRequest *requests);

/* Launches it, and again if a cautious build has to take over. If that is wrong too, the error is
 * BK_ERROR_VERIFY. `error` is also where `launch` reports. */
bool verify_and_launch(ReadyStep *ready, bk_error *error);
