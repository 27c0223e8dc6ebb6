/* Splits a text into lines and words. Lines end in LF, CRLF or CR, and % or # starts a comment. */
#pragma once

#include "io/stream/input.h"
#include "io/text/word.h"

typedef struct {
    Input *input;
    int64_t line; /* from 1 */
} Scanner;

Scanner scanner_start(Input *input);

/* Moves to the next word or comment, on whatever line. False at the end of the text. */
bool scanner_skip_space(Scanner *scanner);
/* Moves to the next word, on whatever line. False at the end of the text. */
bool scanner_seek_word(Scanner *scanner);
/* Steps over the marks that start a comment. False if there are none. */
bool scanner_enter_comment(Scanner *scanner);
/* The rest of this line, or the start of a long one, without moving. */
Word scanner_peek_line(Scanner *scanner);
/* Moves to the end of this line. */
void scanner_skip_line(Scanner *scanner);

/* Takes the next word of this line. It is empty if none is left, and lasts until the
 * scanner moves. */
Word scanner_word(Scanner *scanner);
