#include "io/table/missing.h"

#include "base/ascii.h"
#include "base/numbers.h"
#include "io/table/numeral.h"

enum { RULE_HASHES = 3, LONGEST_NAME = 48, CODE_DIGITS = 3 };

typedef enum { ERROR_NOT, ERROR_PERHAPS, ERROR_SURELY } Likeness;

static size_t span(Word word, const char *set, bool is_inside) {
    size_t length = 0;
    while (length < word.length && (strchr(set, word.text[length]) != NULL) == is_inside)
        length++;
    return length;
}

bool is_rule(Word text) {
    return span(text, "#", true) >= RULE_HASHES && span(text, "# ", true) == text.length;
}

/*
 * In every language an error value is # and capitals, with a final ! or ?, or with a slash as in
 * #N/A. The few that have neither are listed by their ASCII letters, which suits any encoding.
 */
static Likeness likeness_to_error(Word word) {
    static const char *const bare[] = {"NV",           "YOK",           "HINYZIK",
                                       "NEDOSTUPN",    "DATEN_ABRUFEN", "NEN_K_DISPOZICI",
                                       "GETTING_DATA", "N/A",           "OBTENIENDO_DATOS"};
    if (is_rule(word))
        return ERROR_PERHAPS;
    if (word.length < strlen("#NV") || word.length > LONGEST_NAME || *word.text != '#' ||
        span(word_from(word, 1), "0123456789./", true))
        return ERROR_NOT;
    bool exclaims = strchr("!?", word.text[word.length - 1]);
    char name[LONGEST_NAME] = "";
    for (size_t i = 1, length = 0; i < word.length - exclaims; i++) {
        char c = word.text[i];
        if (c & 0x80)
            continue;
        if (!(c >= '.' && c <= '9') && !(c >= 'A' && c <= 'Z') && c != '_')
            return ERROR_NOT;
        name[length++] = c;
    }
    for (int i = 0; i < COUNT_OF(bare); i++)
        if (strcmp(name, bare[i]) == 0)
            return ERROR_SURELY;
    if (exclaims)
        return ERROR_SURELY;
    return strchr(name, '/') ? ERROR_PERHAPS : ERROR_NOT;
}

/* LibreOffice's Err:502, whose first word is translated too. */
static bool is_error_code(Word word) {
    size_t start = span(word, "0123456789", false);
    Word code = word_from(word, start);
    return start > 1 && word.text[start - 1] == ':' && code.length == CODE_DIGITS &&
           *code.text == '5' && span(code, "0123456789", true) == CODE_DIGITS;
}

bool is_missing_mark(Word word) {
    static const char *const marks[] = {"na", "n/a", "n.a.", "<na>",    "null", "none",
                                        "-",  "--",  "?",    "missing", "."};
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (ascii_matches(word.text, word.length, marks[i]))
            return true;
    return likeness_to_error(word) != ERROR_NOT || is_error_code(word);
}

/* The separator is not known yet, so any of them ends a word. */
static Word take_word(Word *text) {
    static const char separators[] = " \t,;|\"";
    *text = word_from(*text, span(*text, separators, true));
    Word word = {text->text, span(*text, separators, false)};
    *text = word_from(*text, word.length);
    return word;
}

/* Whether anything but values comes before the end, or before a comment. */
static bool has_prose(Word text) {
    Numeral numeral;
    for (Word word; (word = take_word(&text)).length;)
        if (!is_missing_mark(word) &&
            numeral_parse((Cell){word, false}, SEPARATOR_NONE, 0, &numeral) == DECIMAL_MALFORMED)
            return *word.text != '#';
    return false;
}

bool starts_with_error_value(Word text) {
    Likeness likeness = likeness_to_error(take_word(&text));
    if (likeness == ERROR_SURELY && !word_starts_with(text, " "))
        return true;
    return likeness != ERROR_NOT && !has_prose(text);
}
