/* Splits a table's text into lines, and a line into cells. */
#pragma once

#include <stdint.h>

#include "io/text/word.h"

/* Any other separator stands for itself. */
enum { SEPARATOR_NONE = '\0', SEPARATOR_BLANKS = ' ' };

typedef struct {
    Word rest;      /* of the text */
    int64_t number; /* of the current line, from 1 */
    Word line;      /* without a comment at its end; all of a comment line, after its mark */
    enum { LINE_EMPTY, LINE_RULE, LINE_COMMENT, LINE_CELLS } kind;
} Lines;

bool lines_next(Lines *lines);
/* Moves to the next line that has cells. */
bool lines_next_row(Lines *lines);

typedef struct {
    Word word; /* without blanks and quotes */
    bool is_quoted;
} Cell;

typedef struct {
    Word rest;
    char separator;
    bool has_ended;
} Cells;

bool cells_next(Cells *cells, Cell *cell);
