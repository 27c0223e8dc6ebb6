/* Timing a workload and checking its answer. */
#pragma once

#include "bench/workload.h"

typedef struct {
    double first_seconds; /* of a whole run, with planning, compiling and verifying */
    double seconds;       /* the warm median, of one trip if the workload is timed per step */
    int runs;             /* behind that median */
    uint64_t launches;    /* in a whole warm run */
    uint64_t warm_plans;  /* made anew in that run */
    uint64_t peak_bytes;
    uint64_t hash;
    double error;
} Measurement;

typedef struct {
    double seconds; /* how long to repeat the warm run */
    /* NULL, or called before and after the first run and the warm runs. After those, true asks for
     * another round of them, and the fastest round counts. */
    bool (*pause)(void);
} Pace;

/* Takes a fresh context. If it returns false, the context holds the cause, which may be a wrong
 * answer. */
bool measure_workload(bk_context cx, const Workload *workload, Size size, Pace pace,
                      Measurement *measurement);
