/* Splits a text into lines and words. Lines end in LF, CRLF or CR, and % or # starts a comment. */
#pragma once

#include "io/input.h"

typedef struct {
    Input *input;
    int64_t line; /* from 1 */
} Scanner;

/* It lasts until the scanner moves. */
typedef struct {
    const char *text;
    size_t length;
} Word;

Scanner scanner_start(Input *input);

/* Moves to the next word or comment, on whatever line. False at the end of the text. */
bool scanner_skip_space(Scanner *scanner);
/* Moves to the next word, on whatever line. False at the end of the text. */
bool scanner_seek_word(Scanner *scanner);
/* Steps over the marks that start a comment. False if there are none. */
bool scanner_enter_comment(Scanner *scanner);
/* Moves to the end of this line. */
void scanner_skip_line(Scanner *scanner);

/* Takes the next word of this line. It is empty if none is left. */
Word scanner_word(Scanner *scanner);

/* The start of a word, made safe to print. */
typedef struct {
    char text[128];
} Excerpt;

Excerpt excerpt_of(Word word);
