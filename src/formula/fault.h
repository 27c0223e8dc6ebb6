/* Errors that point into a formula's text. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

/* Bytes that need no terminator. */
typedef struct {
    const char *start;
    int length;
} Span;

Span span_of(const char *string);
bool span_equal(Span a, Span b);
bool span_is(Span span, const char *string);
Hash span_hash(Span span);

/* For "%.*s". Cut short, so that one long name cannot crowd out a message. */
#define SPAN_TEXT(span) ((span).length < 48 ? (span).length : 48), (span).start

typedef struct {
    bk_error error;
    int at; /* the offset of the byte to blame */
} Fault;

#define FAULT(fault, offset, ...) \
    ((fault)->at = (offset), FAIL(&(fault)->error, BK_ERROR_INPUT, __VA_ARGS__))

typedef struct {
    char text[64];
} PlaceText;

/* "formula, column 7", with the line too if the text has several. */
PlaceText fault_place(Span text, int at);
/* The message after its place, and under it the line with a caret. */
bk_error fault_describe(const Fault *fault, Span text);

/* A search for what a mistyped name meant. Starts zeroed but for `typed`. */
typedef struct {
    Span typed, best;
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Span candidate);
/* Adds the best candidate to the message, if any came close. */
void suggestion_append(const Suggestion *suggestion, Fault *fault);
