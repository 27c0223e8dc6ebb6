/* The size of a launch of a user's kernel. */
#pragma once

#include <stdint.h>

enum { GRID_AXES = 3 };

/* Hashed as bytes. Axes past the rank have one thread. */
typedef struct {
    int64_t rank;
    int64_t threads[GRID_AXES]; /* in all */
    int64_t group[GRID_AXES];   /* divides them, or is all zero to leave the choice open */
    int64_t local_bytes;        /* that the arguments ask for in each group */
} Grid;
