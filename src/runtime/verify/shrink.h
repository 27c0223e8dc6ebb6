/* From a trial that fails to a smaller one that fails too. */
#pragma once

#include "runtime/verify/trial.h"

typedef struct {
    Trial trial;
    Mismatch mismatch;
} Failure;

/* Drops operations, extents and trips, with a bounded number of compiles. The problem is solved. */
void shrink_failure(Failure *failure, Device *device, int threads);
