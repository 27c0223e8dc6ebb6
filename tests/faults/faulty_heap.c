/* The linker's --wrap sends each call here. Starting a thread counts as an allocation. */
#include "faulty_heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

FaultyHeap faulty_heap;

static bool fails(void) {
    long number = ++faulty_heap.allocations, dry_from = faulty_heap.dry_from;
    if (number != faulty_heap.failing && (!dry_from || number < dry_from))
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, failure, parameters, arguments)    \
    type real_##name parameters __asm__("__real_" #name);   \
    type faulty_##name parameters __asm__("__wrap_" #name); \
    type faulty_##name parameters {                         \
        return fails() ? (failure) : real_##name arguments; \
    }

WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t bytes),
     (memory, alignment, bytes))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument))
