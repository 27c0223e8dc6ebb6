/* The data of a .npy file, to and from Beck's element types. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "io/formats.h"
#include "io/npy/header.h"

enum { DATA_ALIGNMENT = 64, HEADER_SIZE = 320, CHUNK = 1024 };

static void swap_bytes(unsigned char *data, int64_t count, size_t size) {
    for (; count > 0; count--, data += size)
        for (size_t i = 0; i < size / 2; i++) {
            unsigned char low = data[i];
            data[i] = data[size - 1 - i];
            data[size - 1 - i] = low;
        }
}

static float widen_half(uint16_t bits) {
    int exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    float magnitude;
    if (exponent == 0x1F)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexpf((float)fraction, -24);
    else
        magnitude = ldexpf((float)(0x400 + fraction), exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* From one or two bytes to four, in place and therefore backwards. */
static void widen(unsigned char *data, int64_t count, const NpyType *type) {
    int32_t sign = type->kind == 'i' ? 1 << (8 * type->size - 1) : 0;
    for (size_t i = (size_t)count; i-- > 0;) {
        uint16_t bits = 0;
        memcpy(&bits, data + i * type->size, type->size);
        union {
            float real;
            int32_t whole;
        } wide;
        if (type->kind == 'f')
            wide.real = widen_half(bits);
        else
            wide.whole = (bits ^ sign) - sign;
        memcpy(data + i * sizeof wide, &wide, sizeof wide);
    }
}

static void decode(unsigned char *data, int64_t count, const NpyHeader *header) {
    const NpyType *type = &header->type;
    if (header->is_big_endian)
        swap_bytes(data, count, type->size);
    if (type->size < dtype_size(type->dtype))
        widen(data, count, type);
    for (int64_t i = 0; type->dtype == BK_BOOL && i < count; i++)
        data[i] = data[i] != 0;
}

/* Of `count` elements past the contents' end, which are the file's from `first` on. */
static void keep_own_rows(Contents *contents, const NpyHeader *header, int64_t total, int64_t first,
                          int64_t count) {
    if (contents->rows.end - contents->rows.first == contents->all_rows) {
        contents->count += count;
        return;
    }
    size_t size = dtype_size(contents->dtype);
    const char *next = (char *)contents->values + (size_t)contents->count * size;
    for (int64_t i = first, row_size = total / contents->all_rows; i < first + count;
         i++, next += size)
        if (contents_keeps(contents,
                           header->is_column_major ? i % contents->all_rows : i / row_size))
            memmove((char *)contents->values + (size_t)contents->count++ * size, next, size);
}

static bool read_elements(Input *input, const NpyHeader *header, int64_t total, Contents *contents,
                          bk_error *error) {
    enum { LEAST_ROOM = 1024 };
    size_t stored_size = header->type.size;
    for (int64_t read = 0; read < total;) {
        if (contents->capacity - contents->count < min_i64(total - read, LEAST_ROOM) &&
            !contents_grow(contents, total, error))
            return false;
        unsigned char *room = contents->values;
        room += (size_t)contents->count * dtype_size(contents->dtype);
        int64_t wanted = min_i64(contents->capacity - contents->count, total - read);
        int64_t count =
            (int64_t)(input_read(input, room, (size_t)wanted * stored_size) / stored_size);
        decode(room, count, header);
        keep_own_rows(contents, header, total, read, count);
        read += count;
        if (count < wanted)
            return FAIL(error, BK_ERROR_INPUT,
                        "the file is truncated: it ends after %" PRId64 " of its %" PRId64
                        " elements",
                        read, total);
    }
    return input_peek(input, 1) == 0 ||
           FAIL(error, BK_ERROR_INPUT,
                "more data follows the array's %" PRId64 " elements; a file holds one array",
                total);
}

bool npy_read(Input *input, Contents *contents, bk_error *error) {
    NpyHeader header;
    if (!npy_parse_header(input, &header, error))
        return false;
    contents->dtype = header.type.dtype;
    contents_choose_rows(contents, &header.shape);
    double bytes = shape_span(&contents->shape) * (double)dtype_size(contents->dtype);
    if (!check_claimed_bytes(bytes * input_memory_factor(input), error))
        return false;
    int64_t total = 1;
    for (int axis = 0; axis < header.shape.rank; axis++)
        total *= header.shape.dims[axis];
    input_allow(input, (double)total * header.type.size);
    return read_elements(input, &header, total, contents, error) &&
           (!header.is_column_major || contents_from_column_major(contents, error));
}

static void write_header(Output *output, const Contents *contents) {
    NpyType type = npy_type_of(contents->dtype);
    const bk_shape *shape = &contents->shape;
    char text[HEADER_SIZE];
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                 type.size == 1 ? '|' : '<', type.kind, type.size);
    for (int axis = 0; axis < shape->rank; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s%" PRId64,
                           axis ? ", " : "", shape->dims[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, "%s), }",
                       shape->rank == 1 ? "," : "");

    static const char start[8] = NPY_SIGNATURE "\x01";
    int64_t lead = sizeof start + sizeof(uint16_t);
    uint16_t padded = (uint16_t)(round_up(lead + length + 1, DATA_ALIGNMENT) - lead);
    memset(text + length, ' ', (size_t)(padded - length));
    text[padded - 1] = '\n';
    output_write(output, start, sizeof start);
    output_write(output, &padded, sizeof padded);
    output_write(output, text, padded);
}

/* A NaN's sign and payload depend on the device, and a file must not. */
static void write_floats(Output *output, const Contents *contents) {
    union {
        float narrow[CHUNK];
        double wide[CHUNK];
    } chunk;
    size_t size = dtype_size(contents->dtype);
    for (int64_t first = 0; first < contents->count; first += CHUNK) {
        size_t count = (size_t)min_i64(CHUNK, contents->count - first);
        memcpy(&chunk, (const char *)contents->values + (size_t)first * size, count * size);
        for (size_t i = 0; i < count; i++)
            if (contents->dtype == BK_F32 && isnan(chunk.narrow[i]))
                chunk.narrow[i] = NAN;
            else if (contents->dtype == BK_F64 && isnan(chunk.wide[i]))
                chunk.wide[i] = NAN;
        output_write(output, &chunk, count * size);
    }
}

void npy_write(Output *output, const Contents *contents) {
    write_header(output, contents);
    if (dtype_is_float(contents->dtype))
        write_floats(output, contents);
    else
        output_write(output, contents->values,
                     (size_t)contents->count * dtype_size(contents->dtype));
}
