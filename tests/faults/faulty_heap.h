/* Makes the program's own allocations fail, Beck's among them. Those of drivers are untouched. */
#pragma once

#include <stdatomic.h>

typedef struct {
    atomic_long failing;  /* which one is to fail, counting from 1, or 0 for none */
    atomic_long dry_from; /* from it on, all fail */
    atomic_long allocations;
} FaultyHeap;

extern FaultyHeap faulty_heap;
