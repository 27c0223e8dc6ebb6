#include "runtime/turns.h"

#include "base/threads.h"

enum { TURN_COUNT = 256 };

/* A turn holds the fork generation in which it was taken, so a child finds them all free. */
static atomic_uint turns[TURN_COUNT];

void turn_begin(Hash key) {
    unsigned generation = fork_generation();
    while (atomic_exchange(&turns[key.low % TURN_COUNT], generation) == generation)
        thread_nap(1e-3);
}

void turn_end(Hash key) {
    turns[key.low % TURN_COUNT] = 0;
}
