#include "io/table/numeral.h"

#include "base/ascii.h"
#include "base/numbers.h"

enum { GROUP_DIGITS = 3, FORTRAN_EXPONENT = sizeof "-300" - 1 };

/* In the copy, this stands for each of the marks that can only be for grouping. */
#define SPACE '\''

/* The signs, marks and digits that East Asian keyboards type, which run as they do in ASCII. */
static bool is_full_width(Word word) {
    return word.length > 2 && word_starts_with(word, "\xEF\xBC") &&
           (unsigned char)word.text[2] >= 0x8B && (unsigned char)word.text[2] <= 0x99;
}

/* Copies a word, with one plain byte for each of those and of typography's signs and spaces. */
static bool copy_plainly(Word word, bool spaces_group, Numeral *numeral) {
    static const struct {
        const char *fancy;
        char plain;
    } characters[] = {{"\xE2\x88\x92", '-'},   {"\xC2\xA0", SPACE},     {"\xA0", SPACE},
                      {"\xE2\x80\xAF", SPACE}, {"\xE2\x80\x89", SPACE}, {"\xE2\x80\x99", SPACE}};
    for (numeral->length = 0; word.length; word = word_from(word, 1)) {
        char plain = (char)(*word.text == ' ' && spaces_group ? SPACE : *word.text);
        for (int i = 0; plain & 0x80 && i < COUNT_OF(characters); i++)
            if (word_starts_with(word, characters[i].fancy)) {
                plain = characters[i].plain;
                word = word_from(word, strlen(characters[i].fancy) - 1);
            }
        if (plain & 0x80 && is_full_width(word)) {
            plain = (char)(word.text[2] + ('0' - '\x90'));
            word = word_from(word, 2);
        }
        if (numeral->length == sizeof numeral->text - 1)
            return false;
        numeral->text[numeral->length++] = plain;
    }
    numeral->text[numeral->length] = '\0';
    return true;
}

static const char *skip_digits(const char *at) {
    while (ascii_is_digit(*at))
        at++;
    return at;
}

/* The end of a whole part such as 1,234,567, and how many marks it has. */
static const char *skip_groups(const char *digits, int *marks) {
    const char *at = skip_digits(digits);
    char mark = *at;
    *marks = 0;
    if (at == digits || at - digits > GROUP_DIGITS || *digits == '0' ||
        (mark != '.' && mark != ',' && mark != SPACE))
        return at;
    /* India's 12,34,567 has pairs ahead of its last group. */
    const char *last = at;
    while (mark == ',' && at - digits < GROUP_DIGITS && *last == mark &&
           skip_digits(last + 1) == last + GROUP_DIGITS)
        last += GROUP_DIGITS;
    if (*last == mark && skip_digits(last + 1) == last + 1 + GROUP_DIGITS) {
        *marks = (int)(last - at) / GROUP_DIGITS;
        at = last;
    }
    for (; *at == mark && skip_digits(at + 1) == at + 1 + GROUP_DIGITS; at += 1 + GROUP_DIGITS)
        ++*marks;
    return at;
}

DecimalStatus numeral_parse(Cell cell, char separator, char grouping, Numeral *numeral) {
    numeral->decimal = numeral->grouping = numeral->doubtful = 0;
    if (!copy_plainly(cell.word, cell.is_quoted || separator == ';', numeral))
        return DECIMAL_MALFORMED;
    char *digits = numeral->text + (*numeral->text == '-' || *numeral->text == '+');
    int marks;
    const char *first_mark = skip_digits(digits), *whole_end = skip_groups(digits, &marks);
    char mark = (char)(marks && *first_mark != SPACE ? *first_mark : 0);
    if (mark && marks == 1 && *whole_end != '.' && *whole_end != ',' &&
        (*whole_end || mark != grouping)) {
        numeral->doubtful = (char)(*whole_end ? 0 : mark);
        whole_end = first_mark;
    } else {
        numeral->grouping = mark;
    }

    numeral->is_digits = whole_end > digits && !*whole_end;
    if (*whole_end == '.' || *whole_end == ',') {
        const char *exponent = skip_digits(whole_end + 1);
        /* "1," is a number and a separator, and "1.5-2" is a range. */
        if (*whole_end == numeral->grouping || (*whole_end == ',' && exponent == whole_end + 1) ||
            ((*exponent == '-' || *exponent == '+') && strlen(exponent) != FORTRAN_EXPONENT))
            return DECIMAL_MALFORMED;
        numeral->decimal = (char)(numeral->doubtful ? 0 : *whole_end);
        digits[whole_end - digits] = '.';
    }
    if (whole_end != first_mark) {
        char *to = digits;
        for (const char *from = digits; *from; from++)
            if (from >= whole_end || ascii_is_digit(*from))
                *to++ = *from;
        numeral->length = (size_t)(to - numeral->text);
    }
    return decimal_parse_real(numeral->text, numeral->length, &numeral->value);
}
