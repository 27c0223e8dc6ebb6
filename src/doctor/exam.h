/*
 * One check in progress. Its kernels go straight to the back end, past the caches, verification and
 * fallback, so that nothing can hide or mend a fault.
 */
#pragma once

#include "beck/doctor.h"
#include "codegen/schedule.h"
#include "runtime/devices/device.h"

enum { MAX_EXAM_MEMORIES = 2 };

typedef struct {
    Launch *source;
    CompileJob job;
    Program *program; /* NULL until it is compiled */
} ExamKernel;

/* A function that returns false has set the error, which becomes the check's fault. */
typedef struct {
    Device *device;
    Target target;
    int threads;
    bool quick;
    bk_examination *examination;
    bk_finding *finding;
    bk_error *error;

    Arena arena;
    LIST(ExamKernel) kernels;
    const void *notes; /* from the writing of the kernels to their run */
    Memory *memories[MAX_EXAM_MEMORIES];
    int memory_count;
    uint64_t dice;
} Exam;

/* Releases all that the check has taken. */
void exam_end(Exam *exam);

/* The same sequence in every run. */
uint64_t exam_random(Exam *exam);
uint32_t *exam_random_words(Exam *exam, size_t count);

/* Adds a kernel with doctor_common.inc's parameters, and returns its source for
 * more definitions. */
Launch *exam_add_kernel(Exam *exam, const char *template, int group_size);
/* Makes the kernels' jobs, once their sources are complete. */
void exam_seal_kernels(Exam *exam);
/* Several threads may call this at once. */
bool exam_compile(const Exam *exam, ExamKernel *kernel, bk_error *error);
/* Tells whoever watches the examination that it is alive. */
void exam_step(const Exam *exam);
/* The group size that the device's own kernels have. */
int exam_usual_group(const Exam *exam);

/* Fills `memories` with two blocks of this size. */
bool exam_allocate(Exam *exam, size_t bytes);
bool exam_upload(Exam *exam, Memory *to, const void *from, size_t bytes);
bool exam_download(Exam *exam, void *to, Memory *from, size_t bytes);

typedef struct {
    Memory *in, *out;
    uint32_t count, step;
} ExamArguments;

/* Launches enough groups for that many items, without waiting. */
bool exam_launch(Exam *exam, int kernel, int64_t items, ExamArguments arguments);

/* Makes the finding a fault. Only the first is described. */
void exam_fault(Exam *exam, const char *format, ...) PRINTF_LIKE(2);
/* Returns true, for the check to return. */
bool exam_skip(Exam *exam, const char *reason);
/* Counts the elements that differ, with all NaNs alike, and returns the first of them, or -1. */
int64_t exam_compare(Exam *exam, bk_dtype type, const void *found, const void *expected,
                     int64_t count);
/* Downloads words and compares them. A fault starts with `what`. */
bool exam_expect_words(Exam *exam, Memory *memory, const uint32_t *expected, int64_t count,
                       const char *what);
