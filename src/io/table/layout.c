#include "io/table/layout.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "io/table/numeral.h"
#include "io/text/shape_note.h"

#define BAD(error, ...) FAIL(error, BK_ERROR_INPUT, __VA_ARGS__)
#define IF_HEADING "put # before the line if it is a title or header"
#define ROW_LABELS "save the table without them (index=False in pandas, row.names=FALSE in R)"

enum {
    HEADING_LIMIT = 100, /* lines of title and header */
    WORD_LETTERS = 4,    /* in a row, which make text of a cell that starts like a number */
    FIRST_YEAR = 1900
};

/* In the order in which they are tried: a comma may also be a decimal mark. */
static const char separators[] = {';', '\t', '|', ',', SEPARATOR_NONE, SEPARATOR_BLANKS};

/* What a line holds under one separator. */
typedef struct {
    int64_t cells, filled, numbers, whole_numbers, quoted;
    int64_t lookalikes; /* missing values, and numbers with a slip or a unit */
    int64_t texts;
    bool starts_with_text;
    Cell stray;           /* the first that is filled and no number, */
    int64_t stray_column; /* and its column, or 0 */
} Census;

static bool is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

/* As in "about 1.5" or "1.5 metres". A header may well be "Case 1". */
static bool is_word_and_decimal(Word word) {
    int words = 0, decimals = 0;
    Cell cell;
    Numeral numeral;
    for (Cells cells = {word, SEPARATOR_BLANKS, false}; cells_next(&cells, &cell); words++)
        decimals += numeral_parse(cell, SEPARATOR_BLANKS, 0, &numeral) == DECIMAL_OK &&
                    (numeral.decimal || numeral.doubtful);
    return words == 2 && decimals;
}

static bool resembles_number(Word word) {
    bool has_digit = false;
    for (size_t i = 0, letters = 0; i < word.length; i++) {
        letters = is_letter(word.text[i]) ? letters + 1 : 0;
        has_digit |= word.text[i] >= '0' && word.text[i] <= '9';
        if (letters == WORD_LETTERS)
            return is_word_and_decimal(word);
    }
    bool is_slip = word.length > 2 && strchr("lIOo", word.text[0]) && word.text[1] == '.';
    bool is_greek = (unsigned char)(word.text[0] - '\xCE') < 2;
    return has_digit &&
           (is_slip || !(is_letter(word.text[0]) || is_greek) || is_word_and_decimal(word));
}

static Census census_of(Word line, char separator) {
    Census census = {0};
    Cell cell;
    for (Cells cells = {line, separator, false}; cells_next(&cells, &cell);) {
        census.cells++;
        if (!cell.word.length)
            continue;
        census.filled++;
        census.quoted += cell.is_quoted;
        Numeral numeral;
        if (numeral_parse(cell, separator, 0, &numeral) != DECIMAL_MALFORMED) {
            census.numbers++;
            census.whole_numbers += numeral.is_digits;
            continue;
        }
        bool is_text = !is_missing_mark(cell.word) && !resembles_number(cell.word);
        ++*(is_text ? &census.texts : &census.lookalikes);
        census.starts_with_text |= is_text && census.filled == 1;
        if (!census.stray_column) {
            census.stray = cell;
            census.stray_column = census.cells;
        }
    }
    return census;
}

static bool is_row_of_numbers(Word line, char separator) {
    Census census = census_of(line, separator);
    return census.numbers > 0 && census.numbers == census.filled;
}

static bool find_separator(Word line, char *separator) {
    for (int i = 0; i < COUNT_OF(separators); i++) {
        bool is_present = !separators[i] || census_of(line, separators[i]).cells > 1;
        if (is_present && is_row_of_numbers(line, separators[i])) {
            *separator = separators[i];
            return true;
        }
    }
    return false;
}

/* Excel's way to name the separator, on a line of its own. */
static bool is_separator_line(Word line, char *separator) {
    line = word_from(line, word_starts_with(line, "\""));
    size_t length = strlen("sep=");
    if (line.length <= length || !ascii_matches(line.text, length, "sep=") ||
        is_letter(line.text[length]))
        return false;
    *separator = line.text[length];
    return true;
}

bool refuse_cell(Cell cell, int64_t column, bk_error *error) {
    if (!cell.word.length)
        return BAD(error, "column %" PRId64 " has no value: fill it in, or write nan", column);
    if (is_missing_mark(cell.word))
        return BAD(error,
                   "column %" PRId64 " has '%s' in place of a value: fill it in, or write nan",
                   column, excerpt_of(cell.word).text);
    return BAD(error,
               "'%s' in column %" PRId64 " is not a number: write a plain number, remove the "
               "column, or put # before a line that is not data",
               excerpt_of(cell.word).text, column);
}

/* No line is all numbers. The first that has some shows what is in the way. */
static bool refuse_text(Word text, int64_t *line, bk_error *error) {
    Lines lines = {.rest = text};
    for (int i = 0; i <= HEADING_LIMIT && lines_next_row(&lines); i++)
        for (int j = 0; j < COUNT_OF(separators); j++) {
            Census census = census_of(lines.line, separators[j]);
            bool is_prose = separators[j] == SEPARATOR_BLANKS && census.texts > census.numbers;
            bool is_cell = !separators[j] && census_of(lines.line, SEPARATOR_BLANKS).cells == 1;
            if (census.stray_column && !is_prose &&
                (census.numbers || (is_cell && census.lookalikes))) {
                *line = lines.number;
                return refuse_cell(census.stray, census.stray_column, error);
            }
        }
    return BAD(error,
               "this is neither .npy, Matrix Market nor a table: no row of numbers starts it");
}

/* What stands above the numbers. */
typedef struct {
    Lines last;    /* line of cells; its number is 0 if there is none */
    Word nearest;  /* line of cells or comment, if it is directly above the first row */
    bool is_named; /* the separator is, by the file */
} Heading;

static bool find_first_row(Word text, Layout *layout, Heading *heading) {
    Lines *lines = &layout->first_row;
    *lines = (Lines){.rest = text};
    for (int skipped = 0; skipped <= HEADING_LIMIT && lines_next(lines);) {
        if (lines->kind == LINE_COMMENT) {
            layout->has_note |= shape_note_parse(lines->line, &layout->note);
        } else if (lines->kind == LINE_CELLS) {
            if (!skipped++ && is_separator_line(lines->line, &layout->separator)) {
                heading->is_named = true;
                continue;
            }
            if (heading->is_named ? is_row_of_numbers(lines->line, layout->separator)
                                  : find_separator(lines->line, &layout->separator))
                return true;
            heading->last = *lines;
        }
        heading->nearest = lines->kind == LINE_EMPTY ? (Word){"", 0} : word_trimmed(lines->line);
    }
    lines->kind = LINE_EMPTY;
    return false;
}

static bool has_byte(Word word, char byte) {
    return memchr(word.text, byte, word.length);
}

/* Prose puts a blank after a comma, and a header does so only if its rows do. */
static bool has_blank_after(Word line, char separator) {
    return memmem(line.text, line.length, (const char[]){separator, ' '}, 2);
}

/* 1,5 is one number or two. If every row reads both ways, only a header can tell which. */
static bool settle_commas(Layout *layout, const Heading *heading, int64_t *line, bk_error *error) {
    Lines lines = layout->first_row, example = {0};
    int64_t rows = 0, pairs = 0;
    do {
        Cell cell;
        Numeral numeral;
        cells_next(&(Cells){lines.line, SEPARATOR_NONE, false}, &cell);
        if (numeral_parse(cell, SEPARATOR_NONE, 0, &numeral) == DECIMAL_MALFORMED)
            return true;
        rows++;
        if (!cell.is_quoted && has_byte(cell.word, ',') && !pairs++)
            example = lines;
    } while (lines_next_row(&lines));

    Word above = heading->nearest;
    int64_t names = census_of(above, ',').filled;
    bool is_header = heading->last.number == layout->first_row.number - 1;
    if (!pairs || (layout->separator == ',' && !has_blank_after(above, ',') &&
                   names == census_of(example.line, ',').cells))
        return true;
    if (is_header && names == 1 && census_of(above, SEPARATOR_BLANKS).cells == 1) {
        layout->separator = SEPARATOR_NONE;
        return true;
    }
    if (rows == pairs && rows == census_of(example.line, ',').cells && !heading->last.number)
        return true; /* a square matrix, and nothing else */
    *line = example.number;
    return BAD(error,
               "'%s' is ambiguous: add the first line sep=, if commas separate columns%s, or sep=; "
               "if they are decimal commas",
               excerpt_of(example.line).text, rows == pairs ? "" : " (and fill in the short rows)");
}

/* A row that is mostly numbers, or that has some where a header would be, may well be data. */
static bool check_title(Word title, bool is_last, const Layout *layout, bk_error *error) {
    char separator = layout->separator;
    Census census = census_of(title, separator);
    int64_t data = census.numbers + (is_last ? census.lookalikes : 0);
    bool fits = is_last && census.numbers &&
                census.cells >= census_of(layout->first_row.line, separator).filled &&
                !(separator == SEPARATOR_BLANKS && census.starts_with_text && census.texts > data);
    if (!census.filled && is_last)
        return refuse_cell((Cell){{"", 0}, false}, 1, error);
    if ((data <= census.texts && !fits) || !census.stray_column)
        return true;
    return BAD(error,
               "'%s' in column %" PRId64 " is not a number, though the line looks like data: "
               "correct it, or " IF_HEADING,
               excerpt_of(census.stray.word).text, census.stray_column);
}

static int count_of_quotes(Word line) {
    int count = 0;
    for (size_t i = 0; i < line.length; i++)
        count += line.text[i] == '"';
    return count;
}

static bool lacks_first_name(Word header, Word row, char separator) {
    Cell name, value;
    return cells_next(&(Cells){header, separator, false}, &name) && !name.word.length &&
           cells_next(&(Cells){row, separator, false}, &value) && value.word.length;
}

static bool refuse_labels(bk_error *error) {
    return BAD(error, "the first column has no name, so it looks like row labels: " ROW_LABELS
                      ", or fill in the empty cell if it is data");
}

/* The line of text that is nearest above the numbers, if it names columns, must name just these. */
static bool check_header(const Heading *heading, const Layout *layout, int64_t *line,
                         bk_error *error) {
    char separator = layout->separator;
    Word header = heading->last.line, row = layout->first_row.line;
    int64_t names = census_of(header, separator).filled, columns = census_of(row, separator).filled;
    bool is_prose = has_blank_after(header, separator) && !has_blank_after(row, separator);
    /* An odd quote ends a cell that began on an earlier line. */
    if (separator == SEPARATOR_NONE || separator == SEPARATOR_BLANKS || is_prose ||
        heading->last.number != layout->first_row.number - 1 || count_of_quotes(header) % 2)
        return true;
    if (names == columns - 1 && lacks_first_name(header, row, separator))
        return refuse_labels(error);
    if (names < 2 || names == columns)
        return true;
    *line = layout->first_row.number;
    return BAD(error,
               "the row '%s' has %" PRId64 " value%s, but the header above it names %" PRId64
               " columns: fill in what is missing, or put # before the header",
               excerpt_of(row).text, columns, columns == 1 ? "" : "s", names);
}

/* As pandas numbers its columns, or as years run. */
static bool is_numbered(Word line, char separator) {
    double next = 0;
    Cell cell;
    Numeral numeral;
    for (Cells cells = {line, separator, false}; cells_next(&cells, &cell);) {
        if (numeral_parse(cell, separator, 0, &numeral) != DECIMAL_OK || !numeral.is_digits)
            return false;
        if (next == 0 && numeral.value >= FIRST_YEAR)
            next = numeral.value;
        if (numeral.value != next++)
            return false;
    }
    return true;
}

/* Numbers are a header if they are written unlike all below them. */
static bool looks_like_header(const Layout *layout) {
    char separator = layout->separator;
    Lines lines = layout->first_row;
    Census first = census_of(lines.line, separator);
    bool is_quoted = first.quoted == first.filled && first.whole_numbers == first.filled;
    bool is_counted = is_numbered(lines.line, separator), has_rows = false;
    /* A column may well start with 0, unless its writer gives whole numbers a point. */
    bool is_telling = first.filled > 1;
    while ((is_quoted || is_counted) && lines_next_row(&lines)) {
        Census census = census_of(lines.line, separator);
        Word row = word_trimmed(lines.line);
        is_quoted &= !census.quoted;
        is_counted &= !census.whole_numbers;
        is_telling |= ascii_ends_with(row.text, row.length, ".0");
        has_rows = true;
    }
    return has_rows && (is_quoted || (is_counted && is_telling));
}

static bool check_first_row(const Layout *layout, bool has_heading, bk_error *error) {
    Word row = layout->first_row.line;
    Census census = census_of(row, layout->separator);
    if (census.filled > 1 && census.quoted == 1 && word_starts_with(row, "\"1\""))
        return BAD(error,
                   "the first column alone is quoted, so it looks like row labels: " ROW_LABELS);
    Lines next = layout->first_row;
    if (!has_heading && lines_next_row(&next) &&
        lacks_first_name(row, next.line, layout->separator))
        return refuse_labels(error);
    if (has_heading || layout->has_note || !looks_like_header(layout))
        return true;
    return BAD(error,
               "'%s' is ambiguous, as it looks like a header: put # before it if so, or write its "
               "numbers like those below if it is data",
               excerpt_of(row).text);
}

bool layout_find(Word text, Layout *layout, int64_t *line, bk_error *error) {
    *layout = (Layout){0};
    Heading heading = {.nearest = {"", 0}};
    if (!find_first_row(text, layout, &heading))
        return (layout->has_note && !heading.last.number) || refuse_text(text, line, error);
    if (!heading.is_named && !layout->has_note &&
        (layout->separator == ',' || layout->separator == SEPARATOR_NONE) &&
        !settle_commas(layout, &heading, line, error))
        return false;

    *line = heading.last.number;
    if (heading.last.number && !check_header(&heading, layout, line, error))
        return false;
    for (Lines lines = {.rest = text};
         lines_next_row(&lines) && lines.number <= heading.last.number;) {
        *line = lines.number;
        if (!check_title(lines.line, lines.number == heading.last.number, layout, error))
            return false;
    }
    *line = layout->first_row.number;
    return check_first_row(layout, heading.last.number, error);
}
