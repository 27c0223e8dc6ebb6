/* A number as a spreadsheet may show it: with a decimal comma, or with its thousands marked off. */
#pragma once

#include "base/decimal.h"
#include "io/table/cells.h"

typedef struct {
    char text[DECIMAL_LONGEST]; /* as decimal.h reads it */
    size_t length;
    double value;
    bool is_digits; /* with no decimal mark and no exponent */
    /* Each is '.', ',' or 0. The mark in 1.234 could be either kind, and is then `doubtful`. */
    char decimal, grouping, doubtful;
} Numeral;

/* A doubtful mark is taken as decimal, unless it is the table's known mark for `grouping`. */
DecimalStatus numeral_parse(Cell cell, char separator, char grouping, Numeral *numeral);
