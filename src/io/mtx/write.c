#include <inttypes.h>

#include "base/dtype.h"
#include "io/formats.h"
#include "io/mtx/parser.h"
#include "io/text/shape_note.h"

static const char *field_of(bk_dtype dtype) {
    if (dtype == BK_U64)
        return "unsigned-integer"; /* SciPy's word, for values that `integer` cannot hold */
    return dtype_is_float(dtype) ? "real" : "integer";
}

void mtx_write(Output *output, const Contents *contents) {
    const bk_shape *shape = &contents->shape;
    int64_t rows = shape->rank > 0 ? shape->dims[0] : 1;
    int64_t columns = shape->rank > 1 ? shape->dims[1] : 1;
    output_format(output, "%%%%MatrixMarket matrix %s %s general\n",
                  contents->is_sparse ? "coordinate" : "array", field_of(contents->dtype));
    if (shape->rank != mtx_plain_rank(rows, columns))
        shape_note_write(output, '%', shape);
    output_format(output, "%" PRId64 " %" PRId64, rows, columns);
    if (contents->is_sparse)
        output_format(output, " %" PRId64, contents->count);
    output_write(output, "\n", 1);
    for (int64_t i = 0; i < contents->count; i++) {
        if (contents->is_sparse)
            output_format(output, "%" PRId32 " %" PRId32 " ", contents->row_of[i] + 1,
                          contents->column_of[i] + 1);
        char text[DECIMAL_TEXT_SIZE];
        int64_t index = contents->is_sparse ? i : i % rows * columns + i / rows;
        output_write(output, text, contents_format(contents, index, text));
        output_write(output, "\n", 1);
    }
}
