/* A conformance run of one device: docs/doctor.md. */
#ifndef BECK_DOCTOR_H
#define BECK_DOCTOR_H

#include "beck/types.h"

#define BK_MAX_FINDINGS 16
#define BK_MAX_LOADED_FILES 128

/* How a check stands. */
typedef enum bk_verdict {
    BK_VERDICT_RUNNING,
    BK_VERDICT_PASSED,
    BK_VERDICT_FAULT,
    BK_VERDICT_SKIPPED /* the device has no such feature */
} bk_verdict;

/* The result of one check. */
typedef struct bk_finding {
    char name[32];
    bk_verdict verdict;
    uint64_t compared, wrong;     /* values */
    char detail[BK_MESSAGE_SIZE]; /* the first fault, or the reason for a skip */
} bk_finding;

/* A library or program that the device really uses. */
typedef struct bk_loaded_file {
    char role[16]; /* "driver", "compiler" or "other" */
    char path[512];
} bk_loaded_file;

/* It holds no pointer and is filled in as the run goes, so it can be watched in shared memory. */
typedef struct bk_examination {
    char name[256], driver[256];
    int watchdog_seconds;
    uint64_t steps;    /* rises with each compile and each wait for the device */
    int finding_count; /* all but the last are complete */
    int file_count;
    bk_finding findings[BK_MAX_FINDINGS];
    bk_loaded_file files[BK_MAX_LOADED_FILES];
} bk_examination;

/*
 * Compares a device with the interpreter. Faults are findings: the status is an error only if
 * `device` is not the id of a usable device that compiles kernels. `error` may be NULL.
 */
BK_API bk_status bk_examine(const char *device, bool quick, bk_examination *examination,
                            bk_error *error);

#endif
