/* How programs say that a cell has no value, and how that is told from a comment. */
#pragma once

#include "io/text/word.h"

/* Whether a cell is how spreadsheets, R or pandas say that there is no value. */
bool is_missing_mark(Word word);

/* Whether the rest of a line, which starts with #, is cells and not a comment. */
bool starts_with_error_value(Word text);

/* Hashes alone: a rule, or a number too wide for a spreadsheet's column. */
bool is_rule(Word text);
