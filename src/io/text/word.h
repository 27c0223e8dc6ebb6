/* Pieces of a text that lies in memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length;
} Word;

static inline Word word_from(Word word, size_t start) {
    return (Word){word.text + start, word.length - start};
}

static inline bool word_starts_with(Word word, const char *start) {
    return word.length >= strlen(start) && memcmp(word.text, start, strlen(start)) == 0;
}

/* The bytes of the blank that it starts with, or 0. No-break spaces count. */
size_t word_blank_length(Word word);
Word word_trimmed(Word word);
/* Takes the first line off a text, with its LF, CRLF or CR, and returns it without. */
Word word_take_line(Word *text);

/* The start of a word, made safe to print. */
typedef struct {
    char text[128];
} Excerpt;

Excerpt excerpt_of(Word word);
