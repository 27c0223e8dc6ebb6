/* Makes sure that no data is skipped as a title or header, and that no header is read as data. */
#pragma once

#include "io/table/layout.h"

/* `last` is the last line of cells above the first row, or has the number 0. */
bool heading_check(Word text, const Lines *last, const Layout *layout, int64_t *line,
                   bk_error *error);
