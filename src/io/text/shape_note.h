/*
 * Text formats have rows and columns, so a scalar, a vector and a matrix of one column look alike.
 * Where a reader would take one for another, Beck adds a comment: "beck shape: (7 x 1)".
 */
#pragma once

#include "io/stream/output.h"
#include "io/text/word.h"

/* Writes the comment's line, for a rank of at most 2. */
void shape_note_write(Output *output, char comment_mark, const bk_shape *shape);
/* Whether a comment, from just after its mark, is such a note. Only then sets the shape. */
bool shape_note_parse(Word comment, bk_shape *shape);
/* The shape of a table under a note. An edited file may have outgrown it, so only its
 * rank counts. */
bk_shape shape_note_apply(const bk_shape *note, int64_t rows, int64_t columns);
