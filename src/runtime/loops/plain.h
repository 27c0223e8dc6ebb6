/* A program's own loop: whether its iterations become a loop node, or stay ordinary work. */
#pragma once

#include "runtime/state.h"

typedef enum {
    ITERATION_PLAIN,
    ITERATION_MAY_BEGIN_LOOP, /* if it is still pending when the next ends */
    ITERATION_JOINED_LOOP,
    ITERATION_FILLED_LOOP /* which should now be run */
} IterationFate;

void prepare_for_plain_loops(Session *session);

static inline void hash_recorded(IterationHash *hash, const Node *node) {
    uint64_t operation = node->attributes.words[0] << 8 ^ (uint64_t)node->kind ^
                         (uint64_t)node->count << 24 ^ (uintptr_t)node->site;
    hash->current = (hash->current + operation + 1) * 0x9e3779b97f4a7c15;
}

/* Call at the end of each iteration. A loop that it does not continue is run. */
bool follow_plain_loop(Session *session, const Iteration *iteration, IterationFate *fate,
                       bk_error *error);
