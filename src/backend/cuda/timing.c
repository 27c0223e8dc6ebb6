/* A lap is an event on each side of its commands. */
#include "backend/timing.h"

#include <stdlib.h>

#include "backend/cuda/driver.h"

struct Lap {
    CudaEvent start, end;
};

/* NULL if it fails. */
static CudaEvent record_new(CudaDriver *cuda) {
    CudaEvent event = NULL;
    if (CUDA_CALL(cuda, cu.EventCreate(&event, 0)) != CUDA_OK)
        return NULL;
    if (CUDA_CALL(cuda, cu.EventRecord(event, cuda->stream)) == CUDA_OK)
        return event;
    CUDA_CALL(cuda, cu.EventDestroy(event));
    return NULL;
}

static void destroy(CudaDriver *cuda, CudaEvent event) {
    if (event)
        CUDA_CALL(cuda, cu.EventDestroy(event));
}

static Lap *begin(Driver *driver) {
    CudaDriver *cuda = (CudaDriver *)driver;
    Lap *lap = queue_is_ours(&cuda->queue, NULL) ? calloc(1, sizeof *lap) : NULL;
    if (lap)
        lap->start = record_new(cuda);
    return lap;
}

static void end(Driver *driver, Lap *lap) {
    lap->end = record_new((CudaDriver *)driver);
}

/* CUDA gives only differences, as floats, so each lap is measured from the end of the last. */
static bool measure(CudaDriver *cuda, const Lap *lap, LapTimes *times) {
    float gap = 0, length = 0;
    if (!lap->start || !lap->end || CUDA_CALL(cuda, cu.EventSynchronize(lap->end)) != CUDA_OK ||
        CUDA_CALL(cuda, cu.EventElapsedTime(&length, lap->start, lap->end)) != CUDA_OK ||
        (cuda->last_lap_end &&
         CUDA_CALL(cuda, cu.EventElapsedTime(&gap, cuda->last_lap_end, lap->start)) != CUDA_OK))
        return false;
    double start = cuda->last_lap_seconds + 1e-3 * gap;
    *times = (LapTimes){start, start, start + 1e-3 * length};
    return true;
}

static bool take(Driver *driver, Lap *lap, LapTimes *times) {
    CudaDriver *cuda = (CudaDriver *)driver;
    bool is_known = measure(cuda, lap, times);
    destroy(cuda, lap->start);
    destroy(cuda, is_known ? cuda->last_lap_end : lap->end);
    if (is_known) {
        cuda->last_lap_end = lap->end;
        cuda->last_lap_seconds = times->end;
    }
    free(lap);
    return is_known;
}

const Timing cuda_timing = {begin, end, take};
