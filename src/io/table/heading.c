#include "io/table/heading.h"

#include <inttypes.h>

#include "base/ascii.h"
#include "io/table/census.h"
#include "io/table/numeral.h"

#define ROW_LABELS "save the table without them (index=False in pandas, row.names=FALSE in R)"

enum { FIRST_YEAR = 1900 };

/* A row that is mostly numbers, or that has some where a header would be, may well be data. */
static bool check_title(Word title, bool is_last, const Layout *layout, bk_error *error) {
    char separator = layout->separator;
    Census census = census_of(title, separator);
    /* Above a lone number, the line may be the last row of a table with a column of text. */
    for (const char *other = ";\t,"; !separator && !census.numbers && *other; other++)
        if (!has_blank_after(title, *other) && census_of(title, *other).numbers)
            census = census_of(title, *other);
    int64_t data = census.numbers + (is_last ? census.lookalikes : 0);
    bool fits = is_last && census.numbers &&
                census.cells >= census_of(layout->first_row.line, separator).filled &&
                !(separator == SEPARATOR_BLANKS && census.starts_with_text && census.texts > data);
    if (!census.filled && is_last)
        return refuse_cell((Cell){{"", 0}, false}, 1, error);
    if ((data <= census.texts && !fits) || !census.stray_column)
        return true;
    if (word_starts_with(census.stray.word, "#"))
        return refuse_cell(census.stray, census.stray_column, error);
    return BAD(error,
               "'%s' in column %" PRId64 " is not a number, though the line looks like data: "
               "correct it, or put # before the line if it is a title or header",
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
static bool check_header(const Lines *last, const Layout *layout, int64_t *line, bk_error *error) {
    char separator = layout->separator;
    Word header = last->line, row = layout->first_row.line;
    int64_t names = census_of(header, separator).filled, columns = census_of(row, separator).filled;
    bool is_prose = has_blank_after(header, separator) && !has_blank_after(row, separator);
    /* An odd quote ends a cell that began on an earlier line. */
    if (separator == SEPARATOR_NONE || separator == SEPARATOR_BLANKS || is_prose ||
        count_of_quotes(header) % 2)
        return true;
    if (names == columns - 1 && lacks_first_name(header, row, separator))
        return refuse_labels(error);
    if (names < 2 || names == columns || last->number < layout->first_row.number - 1)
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
    Numeral numeral;
    if (layout->separator == SEPARATOR_BLANKS &&
        numeral_parse((Cell){word_trimmed(row), true}, 0, 0, &numeral) == DECIMAL_OK &&
        numeral.decimal == ',')
        return BAD(error,
                   "'%s' is ambiguous: add the first line sep=; if it is one number, or put "
                   "semicolons between the columns",
                   excerpt_of(row).text);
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

bool heading_check(Word text, const Lines *last, const Layout *layout, int64_t *line,
                   bk_error *error) {
    *line = last->number;
    if (last->number && !check_header(last, layout, line, error))
        return false;
    for (Lines lines = {.rest = text}; lines_next_row(&lines) && lines.number <= last->number;) {
        *line = lines.number;
        if (!check_title(lines.line, lines.number == last->number, layout, error))
            return false;
    }
    *line = layout->first_row.number;
    return check_first_row(layout, last->number, error);
}
