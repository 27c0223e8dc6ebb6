/* Sorts a line's cells into numbers, text, and what is neither. */
#pragma once

#include "io/bad.h"
#include "io/table/cells.h"

/* What a line holds under one separator. */
typedef struct {
    int64_t cells, filled, numbers, whole_numbers, quoted;
    int64_t lookalikes; /* missing values, and numbers with a slip or a unit */
    int64_t texts;
    bool starts_with_text;
    bool has_fragment;    /* a number such as 050 */
    Cell stray;           /* the first that is filled and no number, */
    int64_t stray_column; /* and its column, or 0 */
} Census;

Census census_of(Word line, char separator);

/* Prose puts a blank after a comma, and a header does so only if its rows do. */
bool has_blank_after(Word line, char separator);

/* Says why a cell is no number. Columns count from 1. */
bool refuse_cell(Cell cell, int64_t column, bk_error *error);
