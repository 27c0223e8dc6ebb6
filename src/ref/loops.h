/* Loops for the interpreter. Nodes go by their numbers, in which inputs come first. */
#pragma once

#include "base/arena.h"
#include "graph/node.h"

typedef struct {
    Arena *arena;
    Node *const *nodes; /* NULL for numbers that are not in use */
    /* The caller gives those of data and constants. The others are put in the arena. */
    const void **elements;
    int count;
    int64_t trips;     /* that the last loop made */
    bool is_by_blocks; /* rather than by ref_compute */
} Interpretation;

/* Computes every pending node that no loop's body holds. A body's are left as on the last trip,
 * unless it goes by blocks. */
bool ref_interpret(Interpretation *job, bk_error *error);
