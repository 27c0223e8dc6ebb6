/* Digits and letter case, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* What a name in C or in a formula is made of. */
static inline bool ascii_is_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || ascii_is_digit(c);
}

static inline int ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* These all compare with letter case aside. */
static inline bool ascii_alike(const char *a, const char *b, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (ascii_lower(a[i]) != ascii_lower(b[i]))
            return false;
    return true;
}

static inline bool ascii_matches(const char *text, size_t length, const char *word) {
    return length == strlen(word) && ascii_alike(text, word, length);
}

static inline bool ascii_starts_with(const char *text, size_t length, const char *start) {
    return length >= strlen(start) && ascii_alike(text, start, strlen(start));
}

static inline bool ascii_ends_with(const char *text, size_t length, const char *ending) {
    size_t size = strlen(ending);
    return length >= size && ascii_alike(text + length - size, ending, size);
}
