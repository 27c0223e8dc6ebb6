#include <string.h>

#include "base/dtype.h"
#include "io/formats.h"
#include "io/text/shape_note.h"

void table_write(Output *output, const Contents *contents, char separator) {
    const bk_shape *shape = &contents->shape;
    int64_t columns = shape->rank > 1 ? shape->dims[1] : 1;
    bool is_float = dtype_is_float(contents->dtype);
    if (!contents->count || shape->rank == 0 ||
        (shape->rank == 2 && (shape->dims[0] == 1 || columns == 1)))
        shape_note_write(output, '#', shape);
    for (int64_t i = 0; i < contents->count; i++) {
        char text[DECIMAL_TEXT_SIZE];
        size_t length = contents_format(contents, i, text);
        /* So that a float of 2^53 or more does not come back as an integer. */
        bool needs_point = is_float && strspn(text, "-0123456789") == length;
        /* Without a blank, the row 1,5 could be one number. */
        if (separator == ',' && columns == 2 && i % 2 && !needs_point && !strpbrk(text, ".n"))
            output_write(output, " ", 1);
        output_write(output, text, length);
        if (needs_point)
            output_write(output, ".0", 2);
        output_write(output, (i + 1) % columns ? &separator : "\n", 1);
    }
}
