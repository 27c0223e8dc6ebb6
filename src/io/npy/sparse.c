#include "io/npy/sparse.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "io/bad.h"
#include "io/formats.h"

enum { FORMAT_FILE_LIMIT = 512 };

static const char *const part_names[PART_COUNT] = {"format.npy",  "shape.npy",  "data.npy",
                                                   "indices.npy", "indptr.npy", "row.npy",
                                                   "col.npy",     "coords.npy", "offsets.npy"};

/* Three letters follow the header's line, as bytes or padded to UTF-32. */
static bool peek_format(Input *member, char format[4]) {
    size_t length = input_peek(member, FORMAT_FILE_LIMIT), letters = 0;
    const char *at = length < FORMAT_FILE_LIMIT ? memrchr(member->at, '\n', length) : NULL;
    char found[4] = "";
    while (at && ++at < member->end) {
        if (*at && (*at < 'a' || *at > 'z' || letters == 3))
            return false;
        if (*at)
            found[letters++] = *at;
    }
    memcpy(format, found, sizeof found);
    return letters == 3;
}

Contents *sparse_parts_read(SparseParts *parts, const char *name, Input *member, bk_error *error) {
    int part = 0;
    while (part < PART_COUNT && strcmp(name, part_names[part]) != 0)
        part++;
    if (part == PART_FORMAT)
        parts->has[part] = peek_format(member, parts->format);
    if (part == PART_FORMAT || part == PART_COUNT)
        return NULL;
    Contents *array = &parts->arrays[part];
    contents_free(array);
    parts->has[part] = true;
    if (contents_read(member, array, error) && array->is_sparse)
        parts->has[part] = false;
    return array;
}

bool sparse_parts_are_present(const SparseParts *parts) {
    return parts->has[PART_FORMAT] && parts->has[PART_SHAPE] && parts->has[PART_DATA];
}

void sparse_parts_free(SparseParts *parts) {
    for (int part = 0; part < PART_COUNT; part++)
        contents_free(&parts->arrays[part]);
}

typedef struct {
    const Contents *parts, *data;
    const bool *has;
    Contents *matrix;
    int64_t rows, columns;
    bk_error *error;
} Assembly;

/* One past i64 comes out negative, and so out of every range. */
static int64_t index_at(const Contents *indices, int64_t i) {
    WholeNumber number = contents_whole_at(indices, i);
    return (int64_t)(number.negative ? 0 - number.magnitude : number.magnitude);
}

static bool check_indices(const Assembly *assembly, SparsePart part, int64_t count) {
    const Contents *indices = &assembly->parts[part];
    if (!assembly->has[part])
        return BAD(assembly->error, "the sparse matrix lacks %s", part_names[part]);
    return (dtype_is_integer(indices->dtype) && indices->count == count) ||
           BAD(assembly->error, "%s should hold %" PRId64 " integers", part_names[part], count);
}

static bool real_at(const Contents *data, int64_t i, double *value, bk_error *error) {
    if (data->dtype == BK_F32)
        *value = ((const float *)data->values)[i];
    else if (data->dtype == BK_F64)
        *value = ((const double *)data->values)[i];
    else if (!whole_to_real(contents_whole_at(data, i), value))
        return BAD(error, "an integer in data.npy would be rounded, as a sparse matrix holds f64: "
                          "if that will do, save the matrix with astype(float)");
    return true;
}

static bool add_entry(const Assembly *assembly, int64_t row, int64_t column, int64_t index) {
    Contents *matrix = assembly->matrix;
    double value;
    if (row < 0 || row >= assembly->rows || column < 0 || column >= assembly->columns)
        return BAD(assembly->error,
                   "the entry (%" PRId64 ", %" PRId64 ") lies outside the %" PRId64 " x %" PRId64
                   " matrix",
                   row, column, assembly->rows, assembly->columns);
    if (!real_at(assembly->data, index, &value, assembly->error))
        return false;
    matrix->row_of[matrix->count] = (int32_t)row;
    matrix->column_of[matrix->count] = (int32_t)column;
    if (matrix->dtype == BK_F32)
        ((float *)matrix->values)[matrix->count++] = (float)value;
    else
        ((double *)matrix->values)[matrix->count++] = value;
    return true;
}

static bool add_coordinates(const Assembly *assembly) {
    int64_t count = assembly->data->count;
    bool is_joined = assembly->has[PART_COORDS];
    if (!(is_joined ? check_indices(assembly, PART_COORDS, 2 * count)
                    : check_indices(assembly, PART_ROW, count) &&
                          check_indices(assembly, PART_COL, count)))
        return false;
    const Contents *rows = &assembly->parts[is_joined ? PART_COORDS : PART_ROW];
    const Contents *columns = &assembly->parts[is_joined ? PART_COORDS : PART_COL];
    for (int64_t i = 0; i < count; i++)
        if (!add_entry(assembly, index_at(rows, i), index_at(columns, is_joined * count + i), i))
            return false;
    return true;
}

/* Compressed rows of blocks. CSR has blocks of 1 x 1, and CSC is its transpose. */
static bool add_compressed(const Assembly *assembly, bool by_columns) {
    const bk_shape *shape = &assembly->data->shape;
    int64_t height = shape->rank == 3 ? shape->dims[1] : 1;
    int64_t width = shape->rank == 3 ? shape->dims[2] : 1;
    if (!height || !width)
        return BAD(assembly->error, "the blocks in data.npy are empty");
    int64_t lines = (by_columns ? assembly->columns : assembly->rows) / height;
    if (!check_indices(assembly, PART_INDPTR, lines + 1) ||
        !check_indices(assembly, PART_INDICES, shape->dims[0]))
        return false;
    const Contents *starts = &assembly->parts[PART_INDPTR];
    for (int64_t line = 0, block = 0; line < lines; line++) {
        int64_t end = index_at(starts, line + 1);
        if (index_at(starts, line) != block || end < block || end > shape->dims[0])
            return BAD(assembly->error, "indptr.npy should rise from 0 to the number of entries");
        for (; block < end; block++) {
            int64_t place = index_at(&assembly->parts[PART_INDICES], block);
            if (place < 0 || place > INT32_MAX)
                return BAD(assembly->error, "the index %" PRId64 " is out of range", place);
            for (int64_t i = 0; i < height * width; i++) {
                int64_t major = line * height + i / width, minor = place * width + i % width;
                if (!add_entry(assembly, by_columns ? minor : major, by_columns ? major : minor,
                               block * height * width + i))
                    return false;
            }
        }
    }
    return true;
}

/* data[k, j] lies in column j of diagonal k. Zeros are padding, as they are to SciPy. */
static bool add_diagonals(const Assembly *assembly) {
    int64_t count = assembly->data->shape.dims[0], length = assembly->data->shape.dims[1];
    if (!check_indices(assembly, PART_OFFSETS, count))
        return false;
    for (int64_t k = 0; k < count; k++) {
        int64_t offset = index_at(&assembly->parts[PART_OFFSETS], k);
        int64_t end = min_i64(length, assembly->columns);
        for (int64_t j = max_i64(offset, 0); j < end && j - assembly->rows < offset; j++) {
            double value;
            if (!real_at(assembly->data, k * length + j, &value, assembly->error) ||
                (value != 0 && !add_entry(assembly, j - offset, j, k * length + j)))
                return false;
        }
    }
    return true;
}

bool sparse_parts_assemble(const SparseParts *parts, Contents *matrix, bk_error *error) {
    const Contents *data = &parts->arrays[PART_DATA], *shape = &parts->arrays[PART_SHAPE];
    Assembly assembly = {parts->arrays, data, parts->has, matrix, .error = error};
    if (!check_indices(&assembly, PART_SHAPE, 2))
        return false;
    assembly.rows = index_at(shape, 0);
    assembly.columns = index_at(shape, 1);
    if (assembly.rows < 0 || assembly.columns < 0)
        return BAD(error, "shape.npy holds a negative extent");
    matrix->is_sparse = true;
    matrix->dtype = data->dtype == BK_F32 ? BK_F32 : BK_F64;
    matrix->shape = BK_SHAPE(assembly.rows, assembly.columns);
    if (!check_sparse_size(&matrix->shape, (double)data->count, 1, error) ||
        !contents_reserve(matrix, data->count, error))
        return false;

    const char *format = parts->format;
    bool is_csc = strcmp(format, "csc") == 0;
    int rank = data->shape.rank;
    if (((is_csc || strcmp(format, "csr") == 0) && rank == 1) ||
        (strcmp(format, "bsr") == 0 && rank == 3))
        return add_compressed(&assembly, is_csc);
    if (strcmp(format, "coo") == 0 && rank == 1)
        return add_coordinates(&assembly);
    if (strcmp(format, "dia") == 0 && rank == 2)
        return add_diagonals(&assembly);
    return BAD(error, "the sparse format '%s' with data of %d axes is not known: save it as CSR",
               format, rank);
}
