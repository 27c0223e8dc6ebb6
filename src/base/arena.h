/* Memory that is freed all at once. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

#include "base/error.h"

typedef struct ArenaChunk ArenaChunk;

/* Starts zeroed. */
typedef struct {
    ArenaChunk *chunks;
    char *next, *end;
    size_t bytes; /* in all chunks */
    jmp_buf *escape;
} Arena;

/*
 * Calls `work`, inside which alone the arena may be drawn on. Allocation there cannot fail: running
 * out abandons `work`, which must therefore own nothing outside the arena, and yields an error.
 */
bool arena_run(Arena *arena, bool (*work)(void *state, bk_error *error), void *state,
               bk_error *error);
/* Lets a second arena be drawn on in the work that `running` is in. */
static inline void arena_join_run(Arena *arena, const Arena *running) {
    arena->escape = running->escape;
}
/* Abandons the work, as running out does, for want of some other memory. */
_Noreturn void arena_give_up(Arena *arena);
void arena_free(Arena *arena);
/* Frees all that was allocated, but keeps the latest chunk of memory to serve again. */
void arena_reset(Arena *arena);

/* Zeroed memory. */
void *arena_allocate(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

#define ARENA_NEW(arena, type, count) \
    ((type *)arena_allocate(arena, sizeof(type) * (size_t)(count)))

/* A growing array in an arena. Starts zeroed. */
#define LIST(type)           \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes)
    __attribute__((returns_nonnull));

#define LIST_PUSH(arena, list, ...)                                                    \
    do {                                                                               \
        (list).items = arena_grow(arena, (list).items, (list).count, &(list).capacity, \
                                  sizeof(__typeof__(*(list).items)));                  \
        (list).items[(list).count] = (__VA_ARGS__);                                    \
        (list).count++;                                                                \
    } while (0)

typedef LIST(int) IntList;
