/* Collects a Matrix Market file's entries, with the mirror images that its symmetry implies. */
#include <stdlib.h>

#include "io/formats.h"
#include "io/mtx/parser.h"

/* An entry of a symmetric file that lies across the diagonal from the file's first. */
typedef struct {
    int32_t row, column;
    int64_t line;
} Stray;

typedef struct {
    int side; /* of the first entry off the diagonal: -1 or 1, or 0 until there is one */
    Stray *items;
    size_t count, capacity;
} Strays;

static bool check_size(const MtxHeader *header, const Contents *contents, double share,
                       bk_error *error) {
    if (contents->is_sparse)
        return check_sparse_size(
            &header->shape, (double)header->entries * (header->symmetry == MTX_GENERAL ? 1 : 2),
            share, error);
    return check_claimed_bytes(shape_span(&header->shape) * sizeof(double) * share, error);
}

static int side_of(int64_t row, int64_t column) {
    return (row > column) - (row < column);
}

static bool note_side(Strays *strays, const MtxEntry *entry, int64_t line, bk_error *error) {
    int side = side_of(entry->row, entry->column);
    if (!strays->side)
        strays->side = side;
    if (!side || side == strays->side)
        return true;
    if (strays->count == strays->capacity) {
        strays->capacity = 2 * strays->capacity + 64;
        Stray *items = realloc(strays->items, strays->capacity * sizeof *items);
        if (!items)
            return FAIL_NO_MEMORY(error);
        strays->items = items;
    }
    strays->items[strays->count++] = (Stray){(int32_t)entry->row, (int32_t)entry->column, line};
    return true;
}

static int compare_strays(const void *first, const void *second) {
    const Stray *a = first, *b = second;
    return a->row != b->row ? side_of(a->row, b->row) : side_of(a->column, b->column);
}

/* A pair listed on both sides may be one value twice or two that add; readers differ on which. */
static bool check_strays(MtxParser *parser, Strays *strays, const Contents *listed,
                         bk_error *error) {
    if (!strays->count)
        return true;
    qsort(strays->items, strays->count, sizeof(Stray), compare_strays);
    for (int64_t i = 0; i < listed->count; i++) {
        Stray mirror = {listed->column_of[i], listed->row_of[i], 0};
        const Stray *found =
            bsearch(&mirror, strays->items, strays->count, sizeof(Stray), compare_strays);
        if (found) {
            parser->line = found->line;
            return FAIL(error, BK_ERROR_INPUT,
                        "both (%d, %d) and (%d, %d) are listed, but under this banner each implies "
                        "the other: keep one triangle, or change the symmetry to 'general'",
                        found->row + 1, found->column + 1, found->column + 1, found->row + 1);
        }
    }
    return true;
}

static void add_triplet(Contents *contents, int64_t row, int64_t column, double value) {
    contents->row_of[contents->count] = (int32_t)row;
    contents->column_of[contents->count] = (int32_t)column;
    ((double *)contents->values)[contents->count++] = value;
}

static bool add_mirror_images(Contents *contents, bool is_skew, bk_error *error) {
    int64_t listed = contents->count;
    if (!contents_reserve(contents, 2 * listed, error))
        return false;
    const double *values = contents->values;
    for (int64_t i = 0; i < listed; i++)
        if (contents->row_of[i] != contents->column_of[i])
            add_triplet(contents, contents->column_of[i], contents->row_of[i],
                        is_skew ? -values[i] : values[i]);
    return true;
}

/* Whether an entry or its mirror image lies in the rows to keep. */
static bool is_needed(const MtxHeader *header, const Contents *contents, int64_t row,
                      int64_t column) {
    return contents_keeps(contents, row) ||
           (header->symmetry != MTX_GENERAL && contents_keeps(contents, column));
}

static bool read_triplets(MtxParser *parser, Strays *strays, Contents *contents, bk_error *error) {
    const MtxHeader *header = &parser->header;
    while (parser->entries_read < header->entries) {
        MtxEntry entry;
        if (!mtx_parse_entry(parser, &entry, error))
            return false;
        if (!is_needed(header, contents, entry.row, entry.column))
            continue;
        if ((contents->count == contents->capacity &&
             !contents_grow(contents, header->entries, error)) ||
            (header->symmetry != MTX_GENERAL && !note_side(strays, &entry, parser->line, error)))
            return false;
        add_triplet(contents, entry.row, entry.column, entry.value.real);
    }
    return mtx_parse_end(parser, error) && check_strays(parser, strays, contents, error);
}

static bool read_sparse(MtxParser *parser, Contents *contents, bk_error *error) {
    MtxSymmetry symmetry = parser->header.symmetry;
    Strays strays = {0};
    bool read = read_triplets(parser, &strays, contents, error);
    free(strays.items);
    if (!read ||
        (symmetry != MTX_GENERAL && !add_mirror_images(contents, symmetry == MTX_SKEW, error)))
        return false;
    if (contents->sharded)
        contents_drop_other_triplets(contents);
    return true;
}

static bool read_sparse_vector(MtxParser *parser, Contents *contents, bk_error *error) {
    contents->count = contents->capacity = contents->shape.dims[0];
    double *values = contents->values = calloc((size_t)contents->count + 1, sizeof *values);
    if (!values)
        return FAIL_NO_MEMORY(error);
    while (parser->entries_read < parser->header.entries) {
        MtxEntry entry;
        if (!mtx_parse_entry(parser, &entry, error))
            return false;
        if (contents_keeps(contents, entry.row))
            values[entry.row - contents->rows.first] += entry.value.real;
    }
    return mtx_parse_end(parser, error);
}

static MtxValue negated(MtxValue value, bk_dtype dtype) {
    return dtype == BK_F64 ? (MtxValue){.real = -value.real} : (MtxValue){.whole = 0 - value.whole};
}

/* From the lower triangle, listed column by column, to the whole matrix. */
static bool unfold_triangle(Contents *contents, const MtxHeader *header, bk_error *error) {
    bool is_skew = header->symmetry == MTX_SKEW;
    int64_t n = header->rows, first = contents->rows.first,
            count = (contents->rows.end - first) * n;
    MtxValue *whole = calloc((size_t)count + 1, sizeof *whole);
    if (!whole)
        return FAIL_NO_MEMORY(error);
    const MtxValue *listed = contents->values;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j + is_skew; i < n; listed += is_needed(header, contents, i++, j)) {
            if (contents_keeps(contents, i))
                whole[(i - first) * n + j] = *listed;
            if (contents_keeps(contents, j))
                whole[(j - first) * n + i] = is_skew ? negated(*listed, contents->dtype) : *listed;
        }
    free(contents->values);
    contents->values = whole;
    contents->count = contents->capacity = count;
    return true;
}

static int64_t first_listed_row(const MtxHeader *header, int64_t column) {
    return header->symmetry == MTX_GENERAL ? 0 : column + (header->symmetry == MTX_SKEW);
}

static bool read_array(MtxParser *parser, Contents *contents, bk_error *error) {
    const MtxHeader *header = &parser->header;
    if (header->field != MTX_REAL)
        contents->dtype = header->field == MTX_UNSIGNED ? BK_U64 : BK_I64;
    for (int64_t column = 0; parser->entries_read < header->entries; column++)
        for (int64_t row = first_listed_row(header, column); row < header->rows; row++) {
            MtxEntry entry;
            if (!mtx_parse_entry(parser, &entry, error) ||
                (contents->count == contents->capacity &&
                 !contents_grow(contents, header->entries, error)))
                return false;
            if (is_needed(header, contents, row, column))
                ((MtxValue *)contents->values)[contents->count++] = entry.value;
        }
    if (!mtx_parse_end(parser, error))
        return false;
    if (header->symmetry == MTX_GENERAL)
        return contents_from_column_major(contents, error);
    return unfold_triangle(contents, header, error);
}

static bool read_body(MtxParser *parser, Contents *contents, bk_error *error) {
    const MtxHeader *header = &parser->header;
    contents->dtype = BK_F64;
    double share = contents_choose_rows(contents, &header->shape);
    contents->is_sparse = header->is_coordinate && header->shape.rank == 2;
    if (!check_size(header, contents, share * input_memory_factor(parser->scanner.input), error))
        return false;
    if (contents->is_sparse)
        return read_sparse(parser, contents, error);
    return (header->is_coordinate ? read_sparse_vector : read_array)(parser, contents, error);
}

bool mtx_read(Input *input, Contents *contents, int64_t *line, bk_error *error) {
    MtxParser parser;
    bool read = mtx_parse_header(&parser, input, error) && read_body(&parser, contents, error);
    *line = parser.line;
    return read;
}
