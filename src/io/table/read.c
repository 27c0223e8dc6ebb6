/*
 * Reads a table of numbers. What 1.234 means, and whether integers fit in f64, may show only in the
 * last row, so the text is held in memory and read again if the first reading was not the right
 * one.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/formats.h"
#include "io/mtx/parser.h"
#include "io/table/census.h"
#include "io/table/layout.h"
#include "io/table/numeral.h"
#include "io/text/shape_note.h"

enum { POINT, COMMA, MARK_COUNT };

/* The first cell of some kind. The line is 0 until there is one. */
typedef struct {
    int64_t line;
    Word word;
} Sighting;

typedef struct {
    Layout layout;
    Contents *contents;
    int64_t *line;
    bk_error *error;
    bool *is_used; /* for each of the first row's cells: a column may be empty throughout */
    int64_t width, columns, rows;
    char grouping;
    Sighting decimal[MARK_COUNT], grouped[MARK_COUNT], doubtful[MARK_COUNT];
    Sighting real, negative;         /* a `real` is written as no 64-bit integer is */
    Sighting large, rounded, beyond; /* integers past 2^53, that f64 rounds, and past i64 */
} Table;

static void sight(const Table *table, Sighting *sighting, Cell cell) {
    if (!sighting->line)
        *sighting = (Sighting){*table->line, cell.word};
}

static void sight_mark(const Table *table, Sighting sightings[MARK_COUNT], char mark, Cell cell) {
    if (mark)
        sight(table, &sightings[mark == ',' ? COMMA : POINT], cell);
}

static void sight_range(Table *table, const Numeral *numeral, Cell cell) {
    WholeNumber whole;
    if (numeral->value < 0)
        sight(table, &table->negative, cell);
    if (numeral->is_digits && fabs(numeral->value) < 0x1p53)
        return;
    if (!numeral->is_digits ||
        decimal_parse_whole(numeral->text, numeral->length, &whole) != DECIMAL_OK ||
        (whole.negative && whole.magnitude - 1 > INT64_MAX)) {
        sight(table, &table->real, cell);
        return;
    }
    sight(table, &table->large, cell);
    if (!whole_to_real(whole, &(double){0}))
        sight(table, &table->rounded, cell);
    if (!whole.negative && whole.magnitude > INT64_MAX)
        sight(table, &table->beyond, cell);
}

static bool read_cell(Table *table, Cell cell, int64_t column) {
    Contents *contents = table->contents;
    Numeral numeral;
    DecimalStatus status = numeral_parse(cell, table->layout.separator, table->grouping, &numeral);
    if (status == DECIMAL_TOO_LARGE)
        return BAD(table->error, "'%s' in column %" PRId64 " is too large",
                   excerpt_of(cell.word).text, column + 1);
    if (status != DECIMAL_OK)
        return refuse_cell(cell, column + 1, table->error);
    sight_mark(table, table->decimal, numeral.decimal, cell);
    sight_mark(table, table->grouped, numeral.grouping, cell);
    sight_mark(table, table->doubtful, numeral.doubtful, cell);
    sight_range(table, &numeral, cell);
    if (contents->count == contents->capacity &&
        !(check_claimed_bytes(2.0 * sizeof(double) * (double)contents->count, table->error) &&
          contents_grow(contents, INT64_MAX, table->error)))
        return false;
    WholeNumber whole = {0};
    if (contents->dtype == BK_F64) {
        ((double *)contents->values)[contents->count++] = numeral.value;
    } else {
        decimal_parse_whole(numeral.text, numeral.length, &whole);
        ((uint64_t *)contents->values)[contents->count++] =
            whole.negative ? 0 - whole.magnitude : whole.magnitude;
    }
    return true;
}

static bool read_row(Table *table, Word row) {
    Cells cells = {row, table->layout.separator, false};
    for (int64_t column = 0;; column++) {
        Cell cell = {{"", 0}, false};
        if (!cells_next(&cells, &cell) && column >= table->width)
            return true;
        if (column < table->width && table->is_used[column]) {
            if (!read_cell(table, cell, column))
                return false;
        } else if (cell.word.length) {
            return BAD(table->error,
                       "column %" PRId64 " has '%s', but has no value on line %" PRId64
                       ": give every row the same columns, with nan where a value is missing",
                       column + 1, excerpt_of(cell.word).text, table->layout.first_row.number);
        }
    }
}

static bool read_rows(Table *table) {
    table->contents->count = table->rows = 0;
    table->real = table->large = table->rounded = table->beyond = (Sighting){0};
    Lines lines = table->layout.first_row;
    for (bool has_row = lines.kind == LINE_CELLS; has_row; has_row = lines_next_row(&lines)) {
        *table->line = lines.number;
        if (!read_row(table, lines.line))
            return false;
        table->rows++;
    }
    return true;
}

static bool find_columns(Table *table) {
    const Layout *layout = &table->layout;
    if (layout->first_row.kind != LINE_CELLS)
        return true;
    table->is_used = calloc(layout->first_row.line.length + 1, sizeof *table->is_used);
    if (!table->is_used)
        return FAIL_NO_MEMORY(table->error);
    Cell cell;
    for (Cells cells = {layout->first_row.line, layout->separator, false};
         cells_next(&cells, &cell); table->width++) {
        table->is_used[table->width] = cell.word.length > 0;
        table->columns += cell.word.length > 0;
    }
    return true;
}

static bool refuse_marks(const Table *table, const Sighting *one, const Sighting *other) {
    *table->line = one->line;
    return BAD(table->error,
               "'%s' is ambiguous beside '%s' on line %" PRId64 ": use one decimal mark "
               "throughout, and no thousands separators",
               excerpt_of(one->word).text, excerpt_of(other->word).text, other->line);
}

/* A mark as in 1.234 is for thousands only if a number such as 1.234,5 proves it. It is decimal if
 * one such as 1.5 proves that, or if it is the mark that goes with the separator. */
static bool settle_mark(Table *table, int mark) {
    int other = COMMA - mark, usual = table->layout.separator == ';' ? COMMA : POINT;
    const Sighting *decimal = table->decimal, *grouped = table->grouped;
    const Sighting *doubtful = &table->doubtful[mark];
    if (decimal[mark].line > decimal[other].line && decimal[other].line)
        return refuse_marks(table, &decimal[mark], &decimal[other]);
    if (decimal[mark].line && decimal[other].line == decimal[mark].line)
        return refuse_marks(table, &decimal[other], &decimal[mark]);
    if (grouped[mark].line && (decimal[mark].line || grouped[other].line))
        return refuse_marks(table, &grouped[mark],
                            decimal[mark].line ? &decimal[mark] : &grouped[other]);
    if (doubtful->line && grouped[mark].line)
        table->grouping = mark == COMMA ? ',' : '.';
    if (!doubtful->line || grouped[mark].line || decimal[mark].line || grouped[other].line)
        return true;
    if (decimal[other].line || table->doubtful[other].line)
        return refuse_marks(table, doubtful,
                            decimal[other].line ? &decimal[other] : &table->doubtful[other]);
    *table->line = doubtful->line;
    return mark == usual ||
           BAD(table->error,
               "'%s' is ambiguous: if it has decimals, add a 0 to them; if it has thousands, save "
               "the table without their separators",
               excerpt_of(doubtful->word).text);
}

/* Numbers load as f64, as numpy.loadtxt gives them, unless they are integers that need 64 bits. */
static bool settle_type(Table *table) {
    const Sighting *obstacle =
        table->real.line || !table->beyond.line ? &table->real : &table->negative;
    if (table->large.line && !obstacle->line) {
        table->contents->dtype = table->beyond.line ? BK_U64 : BK_I64;
        return read_rows(table);
    }
    *table->line = table->rounded.line;
    return !table->rounded.line ||
           BAD(table->error,
               "the integer '%s' would be rounded, as '%s' on line %" PRId64 " makes the table "
               "f64: if that will do, add .0 to it, and otherwise save its column apart",
               excerpt_of(table->rounded.word).text, excerpt_of(obstacle->word).text,
               obstacle->line);
}

static bk_shape shape_of(const Table *table) {
    const bk_shape *note = &table->layout.note;
    if (!table->layout.has_note)
        return table->rows == 1 || table->columns == 1 ? BK_SHAPE(table->contents->count)
                                                       : BK_SHAPE(table->rows, table->columns);
    if (table->rows)
        return shape_note_apply(note, table->rows, table->columns);
    return *note;
}

static bool parse(Word text, Table *table) {
    Contents *contents = table->contents;
    contents->dtype = BK_F64;
    if (!layout_find(text, &table->layout, table->line, table->error) || !find_columns(table) ||
        !read_rows(table) || !settle_mark(table, POINT) || !settle_mark(table, COMMA) ||
        (table->grouping && !read_rows(table)) || !settle_type(table))
        return false;
    bk_shape *shape = &contents->shape;
    *shape = shape_of(table);
    if (!table->rows && (!shape->rank || (shape->dims[0] && (shape->rank == 1 || shape->dims[1]))))
        return BAD(table->error, "the table has no rows");
    if (!check_claimed_bytes(shape_span(shape) * sizeof(double), table->error))
        return false;
    contents_keep_own_rows(contents);
    return true;
}

/* Into a block from malloc, which the caller frees in any case. */
static bool read_whole_text(Input *input, char **text, size_t *length, bk_error *error) {
    for (size_t capacity = INPUT_PEEK_LIMIT; input_peek(input, 1); capacity *= 2) {
        if (!check_claimed_bytes(2.0 * (double)capacity, error))
            return false;
        char *larger = realloc(*text, capacity);
        if (!larger)
            return FAIL_NO_MEMORY(error);
        *text = larger;
        size_t added = input_read(input, larger + *length, capacity - *length);
        if (memchr(larger + *length, 0, added))
            return BAD(error, "this is neither .npy, Matrix Market nor a table, as it has zero "
                              "bytes: if it is text, save it as UTF-8");
        *length += added;
    }
    /* Half a text is not worth parsing, and its origin has the cause. */
    return input->origin->fault.status == BK_OK || BAD(error, "cannot read");
}

/* One that lies too far down to have told the format. */
static bool check_no_banner(Word text, const Layout *layout, int64_t *line, bk_error *error) {
    for (int64_t number = 1; number < layout->first_row.number; number++)
        if (mtx_resembles_banner(word_take_line(&text))) {
            *line = number;
            return BAD(error, "this banner lies too far down: remove the lines above it, or end "
                              "the name in .mtx");
        }
    return true;
}

bool table_read(Input *input, Contents *contents, int64_t *line, bk_error *error) {
    char *text = NULL;
    size_t length = 0;
    Table table = {.contents = contents, .line = line, .error = error};
    bool read = read_whole_text(input, &text, &length, error);
    Word whole = {text ? text : "", length};
    read = read && parse(whole, &table);
    read = check_no_banner(whole, &table.layout, line, error) && read;
    free(table.is_used);
    free(text);
    return read;
}
