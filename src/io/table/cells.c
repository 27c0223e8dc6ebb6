#include "io/table/cells.h"

#include "base/ascii.h"
#include "io/table/missing.h"

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static Word without_comment(Word line) {
    const char *mark = memchr(line.text, '#', line.length);
    size_t place = mark ? (size_t)(mark - line.text) : 0;
    if (place && is_one_of(mark[-1], " \t") && !starts_with_error_value(word_from(line, place)))
        line.length = place;
    return line;
}

/* A lone "" is how CSV writes a missing value in a table of one column. */
static bool is_empty_row(Word line) {
    for (size_t i = 0; i < line.length; i++)
        if (!is_one_of(line.text[i], ",;|\t \""))
            return false;
    return line.length != 2 || !word_starts_with(line, "\"\"");
}

bool lines_next(Lines *lines) {
    if (!lines->rest.length)
        return false;
    lines->number++;
    Word line = word_take_line(&lines->rest), trimmed = word_trimmed(line);
    if (is_empty_row(trimmed) || word_starts_with(trimmed, "```")) { /* as pasted from Markdown */
        lines->kind = LINE_EMPTY;
        for (; word_starts_with(lines->rest, "\n"); lines->number++)
            lines->rest = word_from(lines->rest, 1);
    } else if (is_rule(trimmed)) {
        lines->kind = LINE_RULE;
        lines->line = trimmed;
    } else if (is_one_of(*trimmed.text, "#%") && !starts_with_error_value(trimmed)) {
        lines->kind = LINE_COMMENT;
        lines->line = word_from(trimmed, 1);
    } else {
        lines->kind = LINE_CELLS;
        lines->line = without_comment(line);
    }
    return true;
}

bool lines_next_row(Lines *lines) {
    while (lines_next(lines))
        if (lines->kind == LINE_CELLS)
            return true;
    return false;
}

/* The length up to the quote that closes the one at the start, or 0. Two together stand for one. */
static size_t quoted_length(Word text) {
    size_t start = 0;
    while (start < text.length && text.text[start] == ' ')
        start++;
    if (start == text.length || text.text[start] != '"')
        return 0;
    for (size_t i = start + 1; i < text.length; i++)
        if (text.text[i] == '"' && (++i == text.length || text.text[i] != '"'))
            return i;
    return 0;
}

bool cells_next(Cells *cells, Cell *cell) {
    bool by_blanks = cells->separator == SEPARATOR_BLANKS;
    Word rest = by_blanks ? word_trimmed(cells->rest) : cells->rest;
    if (cells->has_ended || (by_blanks && !rest.length))
        return false;
    size_t quoted = quoted_length(rest), end = quoted;
    while (end < rest.length && (by_blanks ? !word_blank_length(word_from(rest, end))
                                           : rest.text[end] != cells->separator))
        end++;
    cells->has_ended = end == rest.length;
    cells->rest = word_from(rest, end + (!by_blanks && !cells->has_ended));
    Word word = word_trimmed((Word){rest.text, end});
    cell->is_quoted = quoted && word.text + word.length == rest.text + quoted;
    cell->word = cell->is_quoted ? word_trimmed((Word){word.text + 1, word.length - 2}) : word;
    return true;
}
