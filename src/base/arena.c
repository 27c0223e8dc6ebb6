#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 4096, LARGEST_CHUNK_BYTES = 1 << 16 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t bytes;
    alignas(max_align_t) char data[];
};

bool arena_run(Arena *arena, bool (*work)(void *state, bk_error *error), void *state,
               bk_error *error) {
    jmp_buf escape;
    jmp_buf *outer = arena->escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = outer;
        return FAIL_NO_MEMORY(error);
    }
    bool done = work(state, error);
    arena->escape = outer;
    return done;
}

void arena_give_up(Arena *arena) {
    longjmp(*arena->escape, 1);
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *previous = arena->chunks->previous;
        free(arena->chunks);
        arena->chunks = previous;
    }
    arena->next = arena->end = NULL;
    arena->bytes = 0;
}

void arena_reset(Arena *arena) {
    ArenaChunk *latest = arena->chunks;
    if (!latest)
        return;
    arena->chunks = latest->previous;
    arena_free(arena);
    latest->previous = NULL;
    arena->chunks = latest;
    arena->bytes = latest->bytes;
    arena->next = latest->data;
    arena->end = latest->data + latest->bytes;
}

static void add_chunk(Arena *arena, size_t least) {
    size_t bytes = arena->chunks ? 2 * arena->chunks->bytes : FIRST_CHUNK_BYTES;
    if (bytes > LARGEST_CHUNK_BYTES)
        bytes = LARGEST_CHUNK_BYTES;
    if (bytes < least)
        bytes = least;
    ArenaChunk *chunk = malloc(sizeof *chunk + bytes);
    if (!chunk)
        arena_give_up(arena);
    chunk->previous = arena->chunks;
    chunk->bytes = bytes;
    arena->chunks = chunk;
    arena->bytes += bytes;
    arena->next = chunk->data;
    arena->end = chunk->data + bytes;
}

void *arena_allocate(Arena *arena, size_t bytes) {
    size_t rounded = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || rounded > (size_t)(arena->end - arena->next))
        add_chunk(arena, rounded);
    char *memory = arena->next;
    arena->next += rounded;
    return memset(memory, 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_bytes) {
    if (count < *capacity)
        return items;
    int wanted = count ? 2 * count : 8;
    void *larger = arena_allocate(arena, (size_t)wanted * item_bytes);
    *capacity = wanted; /* only now: the list may outlive a run that found no memory */
    return count ? memcpy(larger, items, (size_t)count * item_bytes) : larger;
}
