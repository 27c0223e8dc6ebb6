#include <inttypes.h>

#include "base/dtype.h"
#include "io/decimal.h"
#include "io/formats.h"

static const char *field_of(bk_dtype dtype) {
    if (dtype == BK_U64)
        return "unsigned-integer"; /* SciPy's word, for values that `integer` cannot hold */
    return dtype_is_float(dtype) ? "real" : "integer";
}

static void write_real(Output *output, double value) {
    char text[DECIMAL_TEXT_SIZE];
    output_write(output, text, decimal_format(value, text));
}

/* An f32 is written as the f64 that it equals, since that is how it will be read. */
static void write_value(Output *output, const Contents *contents, int64_t index) {
    const void *values = contents->values;
    switch (contents->dtype) {
    case BK_BOOL:
    case BK_U8:
        output_format(output, "%d", ((const uint8_t *)values)[index]);
        break;
    case BK_I32:
        output_format(output, "%" PRId32, ((const int32_t *)values)[index]);
        break;
    case BK_U32:
        output_format(output, "%" PRIu32, ((const uint32_t *)values)[index]);
        break;
    case BK_I64:
        output_format(output, "%" PRId64, ((const int64_t *)values)[index]);
        break;
    case BK_U64:
        output_format(output, "%" PRIu64, ((const uint64_t *)values)[index]);
        break;
    case BK_F32:
        write_real(output, ((const float *)values)[index]);
        break;
    case BK_F64:
        write_real(output, ((const double *)values)[index]);
        break;
    }
    output_write(output, "\n", 1);
}

void mtx_write(Output *output, const Contents *contents) {
    int64_t rows = contents->shape.rank > 0 ? contents->shape.dims[0] : 1;
    int64_t columns = contents->shape.rank > 1 ? contents->shape.dims[1] : 1;
    output_format(output, "%%%%MatrixMarket matrix %s %s general\n%" PRId64 " %" PRId64,
                  contents->is_sparse ? "coordinate" : "array", field_of(contents->dtype), rows,
                  columns);
    if (contents->is_sparse)
        output_format(output, " %" PRId64, contents->count);
    output_write(output, "\n", 1);
    for (int64_t i = 0; i < contents->count; i++) {
        if (contents->is_sparse)
            output_format(output, "%" PRId32 " %" PRId32 " ", contents->row_of[i] + 1,
                          contents->column_of[i] + 1);
        write_value(output, contents, contents->is_sparse ? i : i % rows * columns + i / rows);
    }
}
