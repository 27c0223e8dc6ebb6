/* What is told of a wrong kernel. Unless the user asks, it holds no number of the program's. */
#pragma once

#include "verify/shrink.h"

typedef struct {
    Device *device;
    const Settings *settings;
    bool is_cautious; /* the build that failed */
    /* The real launch's, with its inputs as they were, or NULL for a failure of a small problem. */
    const Region *arrays;
} Scene;

/* Such as "on synthetic data, element 3 of add f32 (8) is wrong". */
const char *describe_failure(const Failure *failure, const Scene *scene);
/* Shrinks it and writes a reproducer. Returns what there is to add to the description. */
const char *report_failure(const Failure *original, const Scene *scene);
