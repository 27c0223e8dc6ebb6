/* An open CUDA device, and the parts of the back end that work on one. */
#pragma once

#include "backend/cuda/compiler.h"
#include "backend/cuda/loader.h"
#include "backend/queue.h"

/* A kernel that brings a few words to the host sooner than the copy engine does. */
typedef struct {
    CudaModule module;
    CudaFunction function; /* NULL if the driver would not load it */
    Pinned mailboxes;
    CudaAddress mailboxes_on_device;
    atomic_int mailboxes_taken;
} Courier;

typedef struct {
    Queue queue;
    int ordinal, device;
    CudaContext context;
    CudaStream stream;
    Courier courier;
    Nvrtc nvrtc;
    CudaEvent last_lap_end;
    double last_lap_seconds;
} CudaDriver;

/* Driver calls come between these two, which leave the thread's own context as they found it. */
static inline CudaResult cuda_enter(const CudaDriver *cuda) {
    return cu.CtxPushCurrent(cuda->context);
}

/* Passes on the result of the calls. */
static inline CudaResult cuda_leave(CudaResult result) {
    CudaContext ours;
    cu.CtxPopCurrent(&ours);
    return result;
}

/* The result of an expression of driver calls, made in the device's context. */
#define CUDA_CALL(cuda, calls)                            \
    __extension__({                                       \
        CudaResult entered = cuda_enter(cuda);            \
        entered == CUDA_OK ? cuda_leave(calls) : entered; \
    })

/* cuda.c */
/* CUDA does not promise to wait before it frees what a kernel uses. False in a forked child. */
bool cuda_drain(CudaDriver *cuda);

/* transfer.c */
extern const QueueCalls cuda_queue_calls;
/* Downloads work without it, so this does not fail. */
void courier_open(CudaDriver *cuda);
void courier_close(CudaDriver *cuda);
