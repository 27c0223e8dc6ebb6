#include "io/table/layout.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "io/table/census.h"
#include "io/table/heading.h"
#include "io/table/numeral.h"
#include "io/text/shape_note.h"

enum { HEADING_LIMIT = 100 }; /* lines of title and header */

/* In the order in which they are tried: a comma may also be a decimal mark. */
static const char separators[] = {';', '\t', '|', ',', SEPARATOR_NONE, SEPARATOR_BLANKS};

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
    if (line.length <= length || !ascii_starts_with(line.text, line.length, "sep="))
        return false;
    *separator = line.text[length];
    return true;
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
    Word nearest;  /* line of cells or comment */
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
        if (lines->kind == LINE_COMMENT || lines->kind == LINE_CELLS)
            heading->nearest = word_trimmed(lines->line);
    }
    lines->kind = LINE_EMPTY;
    return false;
}

/* One word, perhaps with a unit in brackets. More words may as well be a title. */
static bool is_column_name(Word line) {
    Cells words = {line, SEPARATOR_BLANKS, false};
    Cell word;
    return cells_next(&words, &word) &&
           (!cells_next(&words, &word) || word_starts_with(word.word, "(") ||
            word_starts_with(word.word, "["));
}

/* 1,5 is one number or two. If every row reads both ways, only a header can tell which. */
static bool settle_commas(Layout *layout, const Heading *heading, int64_t *line, bk_error *error) {
    Lines lines = layout->first_row, example = {0};
    int64_t rows = 0, pairs = 0, integers = 0;
    if (census_of(lines.line, layout->separator).cells > 2)
        return true;
    do {
        Cell cell;
        Numeral numeral;
        cells_next(&(Cells){lines.line, SEPARATOR_NONE, false}, &cell);
        if (numeral_parse(cell, SEPARATOR_NONE, 0, &numeral) == DECIMAL_MALFORMED)
            return true;
        if (++rows <= 2) {
            Census census = census_of(lines.line, ',');
            integers += census.has_fragment ? 0 : census.whole_numbers;
        }
        if (!cell.is_quoted && memchr(cell.word.text, ',', cell.word.length) && !pairs++)
            example = lines;
    } while (lines_next_row(&lines));

    Word above = heading->nearest;
    int64_t names = census_of(above, ',').filled;
    bool is_header = heading->last.number == layout->first_row.number - 1;
    if (!pairs || (layout->separator == ',' && !has_blank_after(above, ',') && names == 2))
        return true;
    if (is_header && names == 1 && is_column_name(above)) {
        layout->separator = SEPARATOR_NONE;
        return true;
    }
    if (rows == 2 && pairs == 2 && integers == 4 && !heading->last.number)
        return true; /* a square matrix of integers, and nothing else */
    *line = example.number;
    return BAD(error,
               "'%s' is ambiguous: add the first line sep=, if commas separate columns%s, or sep=; "
               "if they are decimal commas",
               excerpt_of(example.line).text, rows == pairs ? "" : " (and fill in the short rows)");
}

/* The numbers in a row if its commas or spaces mark thousands, or 0 if they cannot. */
static int64_t count_as_grouped(Word row) {
    int64_t count = 0;
    Cell cell;
    Numeral numeral;
    for (Cells cells = {word_trimmed(row), '\t', false}; cells_next(&cells, &cell); count++)
        if (numeral_parse((Cell){cell.word, true}, SEPARATOR_NONE, 0, &numeral) != DECIMAL_OK)
            return 0;
    return count;
}

/* Words between blanks may be one name, as "Net revenue" is, unless they are as short as "x y". */
static bool names_columns(const Heading *heading, char separator, int64_t columns) {
    Word above = heading->nearest;
    if (census_of(above, separator).filled != columns)
        return false;
    return separator == ',' || (!is_column_name(above) &&
                                (!heading->last.number || (int64_t)above.length < 3 * columns));
}

/* 12 500 and 1,250,000 are columns only if nothing suggests that they are numbers. */
static bool check_thousands(const Layout *layout, const Heading *heading, int64_t *line,
                            bk_error *error) {
    char separator = layout->separator;
    Lines lines = layout->first_row;
    Word row = word_trimmed(lines.line);
    int64_t columns = census_of(row, separator).filled, numbers = count_as_grouped(row);
    bool is_named = names_columns(heading, separator, columns);
    if (numbers >= columns || (is_named && separator == ','))
        return true;
    bool is_suggested = numbers > 1 || (heading->nearest.length && !is_named);
    do {
        if (!count_as_grouped(lines.line))
            return true;
        is_suggested = is_suggested || census_of(lines.line, separator).has_fragment;
    } while (lines_next_row(&lines));
    *line = layout->first_row.number;
    return !is_suggested ||
           BAD(error,
               "'%s' is ambiguous: if it has thousands, save the table without their separators; "
               "if these are columns, put semicolons between them",
               excerpt_of(row).text);
}

/* In one column, hashes that follow a cell are a cell, unless they frame a comment or a title. */
static bool check_rules(Word text, const Layout *layout, int64_t *line, bk_error *error) {
    if (census_of(layout->first_row.line, layout->separator).filled > 1 ||
        !memmem(text.text, text.length, "###", strlen("###")))
        return true;
    Lines lines = {.rest = text}, suspect = {0};
    bool follows_cell = false, is_framed = false;
    while (lines_next(&lines) && !(suspect.number && lines.kind == LINE_CELLS)) {
        if (lines.kind == LINE_CELLS) {
            follows_cell = !is_framed || lines.number >= layout->first_row.number;
        } else if (lines.kind == LINE_COMMENT) {
            follows_cell = false;
            suspect.number = 0;
        } else if (lines.kind == LINE_RULE && !suspect.number) {
            is_framed = true;
            if (follows_cell)
                suspect = lines;
        }
    }
    *line = suspect.number;
    return !suspect.number || refuse_cell((Cell){suspect.line, false}, 1, error);
}

bool layout_find(Word text, Layout *layout, int64_t *line, bk_error *error) {
    *layout = (Layout){0};
    Heading heading = {.nearest = {"", 0}};
    if (!find_first_row(text, layout, &heading))
        return (layout->has_note && !heading.last.number) || refuse_text(text, line, error);
    bool is_open = !heading.is_named && !layout->has_note;
    if (is_open && (layout->separator == ',' || layout->separator == SEPARATOR_NONE) &&
        !settle_commas(layout, &heading, line, error))
        return false;
    if (is_open && (layout->separator == ',' || layout->separator == SEPARATOR_BLANKS) &&
        !check_thousands(layout, &heading, line, error))
        return false;
    return heading_check(text, &heading.last, layout, line, error) &&
           check_rules(text, layout, line, error);
}
