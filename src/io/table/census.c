#include "io/table/census.h"

#include <inttypes.h>

#include "io/table/missing.h"
#include "io/table/numeral.h"

enum { WORD_LETTERS = 4 }; /* in a row, which make text of a cell that starts like a number */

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

/* As in 05 and -0, which are parts of numbers rather than numbers. */
static bool has_needless_zero(const char *number) {
    return (number[0] == '0' && number[1] >= '0' && number[1] <= '9') || strcmp(number, "-0") == 0;
}

Census census_of(Word line, char separator) {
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
            census.has_fragment |= has_needless_zero(numeral.text);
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

bool has_blank_after(Word line, char separator) {
    return memmem(line.text, line.length, (const char[]){separator, ' '}, 2);
}

bool refuse_cell(Cell cell, int64_t column, bk_error *error) {
    if (!cell.word.length)
        return BAD(error, "column %" PRId64 " has no value: fill it in, or write nan", column);
    if (is_missing_mark(cell.word))
        return BAD(error,
                   "column %" PRId64 " has '%s' in place of a value: fill it in, or write nan%s",
                   column, excerpt_of(cell.word).text,
                   *cell.word.text == '#' ? " (or put '# ' before it if it is a comment)" : "");
    return BAD(error,
               "'%s' in column %" PRId64 " is not a number: write a plain number, remove the "
               "column, or put # before a line that is not data",
               excerpt_of(cell.word).text, column);
}
