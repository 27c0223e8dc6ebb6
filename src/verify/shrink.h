/* From a trial that fails to a smaller one that fails too. */
#pragma once

#include "verify/trial.h"

typedef struct {
    Trial trial;
    Mismatch mismatch;
} Failure;

/* Where and how trials are run again. */
typedef struct {
    Device *device;
    int threads;
    bool is_cautious;
} Bench;

/* Looks for the same failure with none of the program's scalars and keys, nor with
 * `has_real_arrays` its arrays. If there is none, the failure stays as it is. */
bool make_failure_synthetic(Failure *failure, bool has_real_arrays, const Bench *bench);

/* Drops operations, extents and trips, with a bounded number of compiles. The problem is solved. */
void shrink_failure(Failure *failure, const Bench *bench);
