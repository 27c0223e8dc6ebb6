#include "io/text/shape_note.h"

#include <inttypes.h>

#define OPENING "beck shape: ("
#define TIMES " x "

void shape_note_write(Output *output, char comment_mark, const bk_shape *shape) {
    output_format(output, "%c " OPENING, comment_mark);
    for (int axis = 0; axis < shape->rank; axis++)
        output_format(output, "%s%" PRId64, axis ? TIMES : "", shape->dims[axis]);
    output_format(output, ")\n");
}

bool shape_note_parse(Word comment, bk_shape *shape) {
    Word rest = word_trimmed(comment);
    if (!word_starts_with(rest, OPENING))
        return false;
    rest = word_from(rest, strlen(OPENING));
    bk_shape noted = {0};
    for (; noted.rank < 2 && !word_starts_with(rest, ")"); noted.rank++) {
        int64_t *extent = &noted.dims[noted.rank];
        for (; rest.length && *rest.text >= '0' && *rest.text <= '9' && *extent < INT64_MAX / 10;
             rest = word_from(rest, 1))
            *extent = *extent * 10 + (*rest.text - '0');
        if (word_starts_with(rest, TIMES))
            rest = word_from(rest, strlen(TIMES));
    }
    if (!word_starts_with(rest, ")"))
        return false;
    *shape = noted;
    return true;
}

bk_shape shape_note_apply(const bk_shape *note, int64_t rows, int64_t columns) {
    if (note->rank == 0 && rows == 1 && columns == 1)
        return *note;
    return note->rank < 2 && columns == 1 ? BK_SHAPE(rows) : BK_SHAPE(rows, columns);
}
