#include "io/text/word.h"

#include <stdio.h>

enum { EXCERPT_LENGTH = 30 };

/* 0x1A is how DOS marks the end of a file. 0xA0 is the no-break space of Latin-1. */
static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == '\x1A' || c == '\xA0';
}

size_t word_blank_length(Word word) {
    if (word.length && is_blank(*word.text))
        return 1;
    return word_starts_with(word, "\xC2\xA0") ? 2 : 0;
}

Word word_trimmed(Word word) {
    for (size_t blank; (blank = word_blank_length(word));)
        word = word_from(word, blank);
    while (word.length &&
           (is_blank(word.text[word.length - 1]) || word.text[word.length - 1] == '\xC2'))
        word.length--;
    return word;
}

Word word_take_line(Word *text) {
    Word line = {text->text, 0};
    while (line.length < text->length && line.text[line.length] != '\n' &&
           line.text[line.length] != '\r')
        line.length++;
    *text = word_from(*text, line.length);
    *text = word_from(*text, word_starts_with(*text, "\r\n") ? 2 : text->length > 0);
    return line;
}

Excerpt excerpt_of(Word word) {
    Excerpt excerpt = {""};
    char *at = excerpt.text;
    for (size_t i = 0; i < word.length && i < EXCERPT_LENGTH; i++) {
        unsigned byte = (unsigned char)word.text[i];
        at += snprintf(at, sizeof "\\xff", byte >= ' ' && byte < 0x7F ? "%c" : "\\x%02x", byte);
    }
    if (word.length > EXCERPT_LENGTH)
        memcpy(at, "...", sizeof "...");
    return excerpt;
}
