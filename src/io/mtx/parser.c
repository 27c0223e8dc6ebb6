#include "io/mtx/parser.h"

#include <inttypes.h>
#include <string.h>

#include "base/ascii.h"
#include "base/decimal.h"
#include "io/bad.h"
#include "io/text/shape_note.h"

enum { ENTRY_TEXT_BYTES = 64 }; /* ample for a line of the body */

typedef struct {
    const char *word;
    int meaning;
} Keyword;

/* One word of the banner. */
typedef struct {
    const char *name, *choices;
    Keyword keywords[7];
} BannerSlot;

enum { SLOT_OBJECT, SLOT_FORMAT, SLOT_FIELD, SLOT_SYMMETRY, SLOT_COUNT };

static const BannerSlot banner_slots[SLOT_COUNT] = {
    [SLOT_OBJECT] = {"object", "matrix or vector", {{"matrix", false}, {"vector", true}}},
    [SLOT_FORMAT] = {"format", "coordinate or array", {{"coordinate", true}, {"array", false}}},
    [SLOT_FIELD] = {"field",
                    "real, integer or pattern",
                    {{"real", MTX_REAL},
                     {"double", MTX_REAL},
                     {"integer", MTX_INTEGER},
                     {"unsigned-integer", MTX_UNSIGNED},
                     {"pattern", MTX_PATTERN}}},
    [SLOT_SYMMETRY] = {"symmetry",
                       "general, symmetric or skew-symmetric",
                       {{"general", MTX_GENERAL},
                        {"symmetric", MTX_SYMMETRIC},
                        {"hermitian", MTX_SYMMETRIC},
                        {"skew-symmetric", MTX_SKEW}}},
};

static bool word_is(Word word, const char *lower_case) {
    return ascii_matches(word.text, word.length, lower_case);
}

static bool seek_word(MtxParser *parser) {
    if (!scanner_seek_word(&parser->scanner))
        return false;
    parser->line = parser->scanner.line;
    return true;
}

static bool end_line(MtxParser *parser, const char *expected, bk_error *error) {
    Word word = scanner_word(&parser->scanner);
    return !word.length || BAD(error, "unexpected '%s': this line should hold only %s",
                               excerpt_of(word).text, expected);
}

static bool has_at_start(Word word, const char *lower_case) {
    return ascii_starts_with(word.text, word.length, lower_case);
}

bool mtx_resembles_banner(Word line) {
    line = word_trimmed(line);
    if (has_at_start(line, "%%matrix"))
        return true;
    while (word_starts_with(line, "%") || word_starts_with(line, "#"))
        line = word_from(line, 1);
    line = word_trimmed(line);
    if (!has_at_start(line, "matrixmarket"))
        return false;
    line = word_trimmed(word_from(line, strlen("matrixmarket")));
    return has_at_start(line, "matrix") || has_at_start(line, "vector");
}

/* Comments may come ahead of it, and so may the lines with which PETSc names an object. */
static bool find_banner(MtxParser *parser, bk_error *error) {
    Scanner *scanner = &parser->scanner;
    while (scanner_skip_space(scanner)) {
        parser->line = scanner->line;
        bool is_comment = scanner_enter_comment(scanner);
        Word word = scanner_word(scanner);
        if (word_is(word, "matrixmarket"))
            return true;
        if (!is_comment && decimal_parse_real(word.text, word.length, &(double){0}) == DECIMAL_OK)
            break;
        scanner_skip_line(scanner);
    }
    return BAD(error, "Matrix Market needs a banner ahead of its numbers, such as "
                      "'%%%%MatrixMarket matrix coordinate real general'; for a plain table, end "
                      "the name in .txt");
}

static bool parse_keyword(MtxParser *parser, const BannerSlot *slot, int *meaning,
                          bk_error *error) {
    Word word = scanner_word(&parser->scanner);
    for (const Keyword *keyword = slot->keywords; keyword->word; keyword++)
        if (word_is(word, keyword->word)) {
            *meaning = keyword->meaning;
            return true;
        }
    if (word_is(word, "complex"))
        return BAD(error, "complex values are not supported");
    if (!word.length)
        return BAD(error, "the banner lacks its %s: %s", slot->name, slot->choices);
    return BAD(error, "the banner's %s should be %s, not '%s'", slot->name, slot->choices,
               excerpt_of(word).text);
}

static bool parse_banner(MtxParser *parser, bk_error *error) {
    int meanings[SLOT_COUNT];
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (!parse_keyword(parser, &banner_slots[slot], &meanings[slot], error))
            return false;
    MtxHeader *header = &parser->header;
    header->is_vector = meanings[SLOT_OBJECT];
    header->is_coordinate = meanings[SLOT_FORMAT];
    header->field = (MtxField)meanings[SLOT_FIELD];
    header->symmetry = (MtxSymmetry)meanings[SLOT_SYMMETRY];
    if (header->field == MTX_PATTERN && !header->is_coordinate)
        return BAD(error, "an array cannot be a pattern");
    if (header->is_vector && header->symmetry != MTX_GENERAL)
        return BAD(error, "a vector's symmetry must be general");
    if (header->field == MTX_UNSIGNED && header->symmetry == MTX_SKEW)
        return BAD(error, "a matrix of unsigned integers cannot be skew-symmetric");
    return end_line(parser, "the banner's five words", error);
}

static bool refuse_number(Word word, DecimalStatus status, const char *name, bk_error *error) {
    if (!word.length)
        return BAD(error, "the %s is missing", name);
    const char *fault = "is not a number";
    if (status == DECIMAL_TOO_LARGE)
        fault = "is too large";
    else if (status == DECIMAL_FRACTION)
        fault = "is not an integer";
    else if (word.length > DECIMAL_LONGEST)
        fault = "is longer than a number may be";
    else if (memchr(word.text, ',', word.length))
        fault = "is not a number: write decimals with a point, and put blanks between numbers";
    return BAD(error, "the %s '%s' %s", name, excerpt_of(word).text, fault);
}

static bool parse_count(MtxParser *parser, const char *name, int64_t *count, bk_error *error) {
    Word word = scanner_word(&parser->scanner);
    WholeNumber number;
    DecimalStatus status = decimal_parse_whole(word.text, word.length, &number);
    if (status == DECIMAL_OK && number.negative)
        return BAD(error, "the %s '%s' is negative", name, excerpt_of(word).text);
    if (status == DECIMAL_OK && number.magnitude > INT64_MAX)
        status = DECIMAL_TOO_LARGE;
    if (status != DECIMAL_OK)
        return refuse_number(word, status, name, error);
    *count = (int64_t)number.magnitude;
    return true;
}

static bool count_array_entries(MtxHeader *header, bk_error *error) {
    if (__builtin_mul_overflow(header->rows, header->columns, &header->entries))
        return BAD(error, "the size is too large: %" PRId64 " x %" PRId64, header->rows,
                   header->columns);
    if (header->symmetry != MTX_GENERAL)
        header->entries = (header->entries - header->rows) / 2 +
                          (header->symmetry == MTX_SKEW ? 0 : header->rows);
    return true;
}

/* Steps over the comments that follow the banner. */
static bool find_note(Scanner *scanner, bk_shape *note) {
    bool found = false;
    while (scanner_skip_space(scanner) && scanner_enter_comment(scanner)) {
        found |= shape_note_parse(scanner_peek_line(scanner), note);
        scanner_skip_line(scanner);
    }
    return found;
}

/* Lis lists every element of a vector, and gives only the length. */
static bool parse_entry_count(MtxParser *parser, bk_error *error) {
    MtxHeader *header = &parser->header;
    Word rest = word_trimmed(scanner_peek_line(&parser->scanner));
    header->entries = header->rows;
    return (header->is_vector && (!rest.length || strchr("%#", *rest.text))) ||
           parse_count(parser, "number of entries", &header->entries, error);
}

static bool parse_sizes(MtxParser *parser, bk_error *error) {
    static const char *const expected[2][2] = {{"rows and columns", "rows, columns and entries"},
                                               {"the length", "the length and entries"}};
    MtxHeader *header = &parser->header;
    header->columns = 1;
    bk_shape note;
    bool has_note = find_note(&parser->scanner, &note);
    if (!seek_word(parser))
        return BAD(error, "the file ends before the line of sizes");
    if (!parse_count(parser, "number of rows", &header->rows, error) ||
        (!header->is_vector &&
         !parse_count(parser, "number of columns", &header->columns, error)) ||
        (header->is_coordinate && !parse_entry_count(parser, error)) ||
        !end_line(parser, expected[header->is_vector][header->is_coordinate], error))
        return false;
    if (header->symmetry != MTX_GENERAL && header->rows != header->columns)
        return BAD(error, "the banner's symmetry needs a square matrix, not %" PRId64 " x %" PRId64,
                   header->rows, header->columns);
    if (!has_note || (header->is_coordinate && note.rank == 0))
        note.rank = header->is_vector ? 1 : mtx_plain_rank(header->rows, header->columns);
    header->shape = shape_note_apply(&note, header->rows, header->columns);
    return header->is_coordinate || count_array_entries(header, error);
}

bool mtx_parse_header(MtxParser *parser, Input *input, bk_error *error) {
    *parser = (MtxParser){.scanner = scanner_start(input), .line = 1};
    return find_banner(parser, error) && parse_banner(parser, error) && parse_sizes(parser, error);
}

static bool parse_index(MtxParser *parser, const char *name, int64_t extent, int64_t *index,
                        bk_error *error) {
    if (!parse_count(parser, name, index, error))
        return false;
    if (*index < 1 || *index > extent)
        return BAD(error, "the %s %" PRId64 " is out of the range 1 to %" PRId64 "%s", name, *index,
                   extent, *index ? "" : ": Matrix Market counts from 1");
    --*index;
    return true;
}

static DecimalStatus parse_integer(const MtxHeader *header, Word word, uint64_t *whole) {
    WholeNumber number;
    DecimalStatus status = decimal_parse_whole(word.text, word.length, &number);
    if (status != DECIMAL_OK)
        return status;
    *whole = number.negative ? 0 - number.magnitude : number.magnitude;
    if (header->field == MTX_UNSIGNED)
        return number.negative ? DECIMAL_TOO_LARGE : DECIMAL_OK;
    /* The most negative integer has no mirror image in a skew-symmetric matrix. */
    uint64_t largest = (uint64_t)INT64_MAX + (number.negative && header->symmetry != MTX_SKEW);
    return number.magnitude <= largest ? DECIMAL_OK : DECIMAL_TOO_LARGE;
}

static bool parse_value(MtxParser *parser, MtxValue *value, bk_error *error) {
    const MtxHeader *header = &parser->header;
    if (header->field == MTX_PATTERN) {
        value->real = 1;
        return true;
    }
    Word word = scanner_word(&parser->scanner);
    DecimalStatus status;
    if (header->field != MTX_REAL)
        status = parse_integer(header, word, &value->whole);
    else
        status = decimal_parse_real(word.text, word.length, &value->real);
    if (status != DECIMAL_OK)
        return refuse_number(word, status, "value", error);
    if (header->field == MTX_REAL || !header->is_coordinate)
        return true;
    bool negative = header->field == MTX_INTEGER && value->whole >> 63;
    return whole_to_real((WholeNumber){negative, negative ? 0 - value->whole : value->whole},
                         &value->real) ||
           BAD(error,
               "the value '%s' would be rounded, as coordinates load as f64: if that will do, "
               "change the banner's field to real",
               excerpt_of(word).text);
}

static bool parse_coordinate_entry(MtxParser *parser, MtxEntry *entry, bk_error *error) {
    static const char *const expected[2][2] = {
        {"a row, a column and a value", "a row and a column, as the banner says pattern"},
        {"an index and a value", "an index, as the banner says pattern"}};
    const MtxHeader *header = &parser->header;
    entry->column = 0;
    if (!parse_index(parser, "row index", header->rows, &entry->row, error) ||
        (!header->is_vector &&
         !parse_index(parser, "column index", header->columns, &entry->column, error)) ||
        !parse_value(parser, &entry->value, error))
        return false;
    if (header->symmetry == MTX_SKEW && entry->row == entry->column && entry->value.real != 0)
        return BAD(error, "a skew-symmetric matrix must have zeros on its diagonal");
    return end_line(parser, expected[header->is_vector][header->field == MTX_PATTERN], error);
}

bool mtx_parse_entry(MtxParser *parser, MtxEntry *entry, bk_error *error) {
    const MtxHeader *header = &parser->header;
    if (!seek_word(parser))
        return BAD(error, "the file ends after %" PRId64 " of its %" PRId64 " entries",
                   parser->entries_read, header->entries);
    parser->entries_read++;
    input_allow(parser->scanner.input, ENTRY_TEXT_BYTES);
    if (header->is_coordinate)
        return parse_coordinate_entry(parser, entry, error);
    /* A matrix laid out as a table was likely meant row by row, and would be read transposed. */
    bool order_matters = header->rows > 1 && header->columns > 1;
    return parse_value(parser, &entry->value, error) &&
           (!order_matters ||
            end_line(parser, "one value, as an array goes down its columns", error));
}

bool mtx_parse_end(MtxParser *parser, bk_error *error) {
    const MtxHeader *header = &parser->header;
    bool is_triangle = !header->is_coordinate && header->symmetry != MTX_GENERAL;
    return !seek_word(parser) ||
           BAD(error, "there are more entries than the %" PRId64 " that the header gives%s",
               header->entries, is_triangle ? " for one triangle" : "");
}
