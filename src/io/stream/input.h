/*
 * A buffered stream of bytes. One reads a file, and others stack on it: what it decompresses to, a
 * member of that archive, and so on. None seeks, so pipes work.
 */
#pragma once

#include <stddef.h>

#include "os/files.h"

enum {
    INPUT_PEEK_LIMIT = 1 << 16,
    INPUT_DEPTH_LIMIT = 5, /* of inputs above the file's own */
    /* Any layer may unpack to this much, plus this multiple of the bytes read from the file, plus
     * what input_allow adds. */
    FREE_UNPACKED_MIB = 128,
    UNPACKED_RATIO = 200
};

/* The file under a stack of inputs, and what they share. */
typedef struct {
    int descriptor;
    char path[PATH_SIZE];
    bk_error fault; /* the first, which is the true cause of whatever a reader then finds wrong */
    double bytes_at_depth[INPUT_DEPTH_LIMIT + 1], allowed_bytes, half_of_memory;
    int members; /* met so far, in all its archives */
} Origin;

/* Gives up to `bytes`, which is at least 4, or 0 at the end. It fails by setting `fault`. */
typedef size_t Producer(void *source, char *data, size_t bytes, bk_error *fault);

/* A stream that fails simply ends, and leaves the cause in its origin. */
typedef struct {
    const char *at, *end; /* the bytes at hand; readers advance `at` */
    const char *name;     /* for messages */
    const char *member;   /* the part of the path that is yet to be looked up in it, or NULL */
    Origin *origin;
    int depth;
    Producer *produce;
    void *source;
    const char *encoding; /* of a text that is not UTF-8 */
    bool has_ended;
    char buffer[];
} Input;

/* These return NULL on a fault. The path may go on past a file, to name a member of it. */
Input *input_open(Origin *origin, const char *path);
Input *input_above(Input *below, Producer *produce, void *source);
/* The text in UTF-8 or the like, without a byte-order mark. It may be `bytes` itself. */
Input *input_as_text(Input *bytes);
void input_close(Input *input);

/* Moves the bytes at hand and adds to them. */
void input_refill(Input *input, size_t wanted);

/* The number of bytes at hand, which is under `wanted` only at the end of the stream. */
static inline size_t input_peek(Input *input, size_t wanted) {
    if ((size_t)(input->end - input->at) < wanted)
        input_refill(input, wanted);
    return (size_t)(input->end - input->at);
}

/* Whether the stream has these bytes at `offset` from here. */
bool input_has(Input *input, size_t offset, const char *bytes, size_t count);
/* Returns the count read, which is less only at the end of the stream. */
size_t input_read(Input *input, void *data, size_t bytes);
/* Reads on, as far as the end or about that many bytes. */
void input_skip(Input *input, size_t bytes);

/* The memory to demand for each byte that a header announces. A packed file can announce much at no
 * cost, so there must be room for both of the copies that loading makes. */
static inline double input_memory_factor(const Input *input) {
    return input->depth ? 2 : 1;
}

/* Exempts the bytes of elements that a header has announced from the limit on unpacking. */
static inline void input_allow(Input *input, double bytes) {
    input->origin->allowed_bytes += bytes;
}
