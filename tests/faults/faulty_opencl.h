/*
 * An OpenCL layer that makes the driver under it misbehave, on the orders of FAULT_ variables,
 * which docs/internals/testing.md lists. A process that has loaded it can also steer it through
 * this struct.
 */
#pragma once

#include <stdatomic.h>

#define FAULTY_OPENCL_SYMBOL "faulty_opencl"

typedef struct {
    /* Which one is to fail, counting from 1, or 0 for none. */
    atomic_long failing_call, failing_allocation;
    atomic_long losing_call; /* from it on, everything fails but queries and releases */

    atomic_long calls, allocations; /* so far; releases cannot fail, and do not count */
    atomic_long live_objects;       /* made and not yet released, apart from events */
    atomic_long live_events;
    atomic_long source_builds; /* in this process, not its compile servers */
    _Atomic(const char *) first_failed;
} FaultyOpencl;
