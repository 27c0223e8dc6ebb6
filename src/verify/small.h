/* Small synthetic problems that run on the very kernels of a real step. */
#pragma once

#include "verify/trial.h"

enum { MAX_SMALL_TRIALS = 3 };

typedef struct {
    Trial trial;
    int *launches; /* for each of its launches, one of the real step with the same kernel */
} SmallTrial;

/* Finds and solves some, with other extents, trips and kinds of data. There may be none. */
int find_small_trials(const Problem *real, const Step *step, SmallTrial trials[MAX_SMALL_TRIALS]);
