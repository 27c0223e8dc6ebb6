/*
 * A stand-in for libcuda. It runs commands as late as CUDA allows, so that a missing wait shows,
 * and aborts on misuse. It runs no compiled code: it imitates the affine kernel and the courier,
 * and Beck's own kernels do nothing.
 */
#pragma once

#include <stdbool.h>

typedef struct {
    int driver_version;
    int capability;
    int fail_in;      /* if above 0, the call that many from now fails; releasing never does */
    bool lost;        /* as after a kernel's fault */
    bool refuses_ptx; /* as without the driver's compiler library */
    bool refuses_large_pins;
    bool allows_timing; /* events that keep time are slower, and otherwise a misuse */
    char last_ptx[2048];

    int calls;   /* but for pushing and popping the context */
    int created; /* allocations, events and the like */
    int alive;   /* of those */
    int queued, most_queued;
    int pageable_copies;
    void *awaited_stream, *waiting_stream; /* of the last wait between streams */
} MockCuda;

extern MockCuda mock_cuda;

/* How many contexts this thread has pushed. */
int mock_cuda_context_depth(void);
