/* The processors of this machine. */
#pragma once

#include "base/hash.h"

typedef struct {
    char name[64];
    char vendor[16];
    int vector_bytes; /* of its widest register */
    bool has_fma;
    Hash identity; /* of the model and its features */
} Processor;

Processor host_processor(void);

/* How many the process may use: its affinity, capped by its container's quota. At least 1. */
int host_processors(void);
/* The same, whatever its affinity. */
int host_all_processors(void);
