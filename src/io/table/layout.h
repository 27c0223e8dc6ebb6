/* Where a table's numbers start and what separates them, and whether all above is safe to skip. */
#pragma once

#include "base/error.h"
#include "io/table/cells.h"

typedef struct {
    Lines first_row; /* at that row; if the table is empty, its kind is not LINE_CELLS */
    char separator;
    bool has_note;
    bk_shape note;
} Layout;

/* `line` is where a failure lies, or 0. */
bool layout_find(Word text, Layout *layout, int64_t *line, bk_error *error);
