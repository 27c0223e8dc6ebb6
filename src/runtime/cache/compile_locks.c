#include "runtime/cache/compile_locks.h"

#include "os/threads.h"

enum { LOCK_COUNT = 256 };

/* A lock holds the fork generation in which it was taken, so a child finds them all free. */
static atomic_uint locks[LOCK_COUNT];

void compile_lock(Hash key) {
    unsigned generation = fork_generation();
    while (atomic_exchange(&locks[key.low % LOCK_COUNT], generation) == generation)
        thread_nap(1e-3);
}

void compile_unlock(Hash key) {
    locks[key.low % LOCK_COUNT] = 0;
}
