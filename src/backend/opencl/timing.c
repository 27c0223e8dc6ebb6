/* A lap is the events of its own first and last commands, since drivers time markers poorly. */
#include "backend/timing.h"

#include <stdlib.h>

#include "backend/opencl/driver.h"

struct Lap {
    cl_event first, last;
};

static _Thread_local Lap *running;

static void release(cl_event *event) {
    if (*event)
        cl.ReleaseEvent(*event);
    *event = NULL;
}

cl_event *opencl_lap_event(void) {
    if (!running)
        return NULL;
    release(&running->last);
    return running->first ? &running->last : &running->first;
}

void opencl_lap_include(cl_event event) {
    if (running && event && cl.RetainEvent(event) == CL_SUCCESS)
        *opencl_lap_event() = event;
}

static Lap *begin(Driver *driver) {
    running = ((OpenclDriver *)driver)->keeps_times ? calloc(1, sizeof *running) : NULL;
    return running;
}

static void end(Driver *driver, Lap *lap) {
    (void)driver;
    (void)lap;
    running = NULL;
}

/* The clock may count from 1970, which leaves a double too few digits. */
static bool read_time(OpenclDriver *opencl, cl_event event, cl_profiling_info which,
                      double *seconds) {
    cl_ulong nanoseconds = 0;
    if (cl.GetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL) !=
        CL_SUCCESS)
        return false;
    if (!opencl->clock_origin)
        opencl->clock_origin = nanoseconds;
    *seconds = 1e-9 * (double)(int64_t)(nanoseconds - opencl->clock_origin);
    return true;
}

static bool take(Driver *driver, Lap *lap, LapTimes *times) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    cl_event last = lap->last ? lap->last : lap->first;
    bool is_known = last && opencl_flush(opencl) == CL_SUCCESS &&
                    cl.WaitForEvents(1, &last) == CL_SUCCESS &&
                    read_time(opencl, lap->first, CL_PROFILING_COMMAND_QUEUED, &times->queued) &&
                    read_time(opencl, lap->first, CL_PROFILING_COMMAND_START, &times->start) &&
                    read_time(opencl, last, CL_PROFILING_COMMAND_END, &times->end);
    release(&lap->first);
    release(&lap->last);
    free(lap);
    return is_known;
}

const Timing opencl_timing = {begin, end, take};
