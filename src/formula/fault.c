#include "formula/fault.h"

#include <stdio.h>
#include <string.h>

#include "base/edit_distance.h"

enum { EXCERPT_WIDTH = 88, EXCERPT_LEAD = 60 };

Span span_of(const char *string) {
    return (Span){string, (int)strnlen(string, INT32_MAX)};
}

bool span_equal(Span a, Span b) {
    return a.length == b.length && memcmp(a.start, b.start, (size_t)a.length) == 0;
}

bool span_is(Span span, const char *string) {
    return span_equal(span, span_of(string));
}

Hash span_hash(Span span) {
    return hash_bytes(span.start, (size_t)span.length);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

static int line_start(Span text, int at) {
    while (at > 0 && text.start[at - 1] != '\n')
        at--;
    return at;
}

static int characters_between(Span text, int from, int to) {
    int count = 0;
    for (int i = from; i < to; i++)
        count += !continues_character(text.start[i]);
    return count;
}

PlaceText fault_place(Span text, int at) {
    int line = 1;
    for (int i = 0; i < at; i++)
        line += text.start[i] == '\n';
    int column = 1 + characters_between(text, line_start(text, at), at);

    PlaceText place;
    if (text.length > 0 && memchr(text.start, '\n', (size_t)text.length))
        snprintf(place.text, sizeof place.text, "formula, line %d, column %d", line, column);
    else
        snprintf(place.text, sizeof place.text, "formula, column %d", column);
    return place;
}

/* One column wide, and harmless to a terminal. */
static char printable(char byte) {
    if (byte == '\t' || byte == '\r')
        return ' ';
    return (char)(byte >= ' ' && byte <= '~' ? byte : '?');
}

typedef struct {
    char text[EXCERPT_WIDTH + sizeof "......"];
    int caret;
} Excerpt;

static Excerpt excerpt_around(Span text, int at) {
    Excerpt excerpt = {0};
    int length = 0;
    int from = line_start(text, at);
    if (at - from > EXCERPT_WIDTH - 8) {
        from = at - EXCERPT_LEAD;
        length = snprintf(excerpt.text, sizeof excerpt.text, "...");
    }
    excerpt.caret = length + characters_between(text, from, at);
    for (int i = from; i < text.length && text.start[i] != '\n'; i++) {
        if (i - from == EXCERPT_WIDTH) {
            memcpy(excerpt.text + length, "...", sizeof "...");
            break;
        }
        if (!continues_character(text.start[i]))
            excerpt.text[length++] = printable(text.start[i]);
    }
    return excerpt;
}

bk_error fault_describe(const Fault *fault, Span text) {
    Excerpt excerpt = excerpt_around(text, fault->at);
    bk_error error;
    error_set(&error, fault->error.status, "%s: %.560s\n  %s\n  %*s^",
              fault_place(text, fault->at).text, fault->error.message, excerpt.text, excerpt.caret,
              "");
    return error;
}

void suggestion_offer(Suggestion *suggestion, Span candidate) {
    Span typed = suggestion->typed;
    int distance =
        edit_distance(typed.start, (size_t)typed.length, candidate.start, (size_t)candidate.length);
    bool is_close = distance <= (typed.length + 1) / 3;
    if (is_close && (!suggestion->best.start || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_append(const Suggestion *suggestion, Fault *fault) {
    if (!suggestion->best.start)
        return;
    char *message = fault->error.message;
    size_t used = strlen(message);
    snprintf(message + used, BK_MESSAGE_SIZE - used, "; did you mean '%.*s'?",
             SPAN_TEXT(suggestion->best));
}
