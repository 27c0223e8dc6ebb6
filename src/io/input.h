/* A buffered stream of bytes that undoes gzip. It never seeks, so pipes work. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { INPUT_PEEK_LIMIT = 8192 };

typedef struct InputSource InputSource;

/* A stream that fails simply ends. input_close then gives the cause. */
typedef struct {
    const char *at, *end; /* the bytes at hand; readers advance `at` */
    InputSource *source;
} Input;

/* The stream stays the caller's. After success, input_close must follow. */
bool input_open(Input *input, FILE *stream, bk_error *error);
/* Fails if the stream did, which is then the true cause of whatever its reader found wrong. */
bool input_close(Input *input, bk_error *error);

/* Moves the bytes at hand and adds to them. */
void input_refill(Input *input);

/* The number of bytes at hand, which is under `wanted` only at the end of the stream. */
static inline size_t input_peek(Input *input, size_t wanted) {
    if ((size_t)(input->end - input->at) < wanted)
        input_refill(input);
    return (size_t)(input->end - input->at);
}

/* Whether the stream has these bytes at `offset` from here. */
bool input_has(Input *input, size_t offset, const char *bytes, size_t count);
/* Returns the count read, which is less only at the end of the stream. */
size_t input_read(Input *input, void *data, size_t bytes);

/* At the start of a text, drops a byte-order mark. If that tells of UTF-16, narrows the rest. */
void input_begin_text(Input *input);
