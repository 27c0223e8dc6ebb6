/* The search for one shape's fastest variant. */
#pragma once

#include "beck/tuning.h"
#include "runtime/tuning/journal.h"
#include "tune/proxy.h"

/* What the searches of one bk_tune share. */
typedef struct {
    bk_tuning_options options;
    Journal journal;
    Proxy proxy;
    bool is_stopped; /* by the callback */
} Tuner;

/* The result's shape is filled in already. */
bool search_shape(Tuner *tuner, const Work *work, double seconds, bk_tuning_result *result,
                  bk_error *error);
