#include "io/text/scanner.h"

#include "base/decimal.h"

enum { WORD_LIMIT = DECIMAL_LONGEST + 1 };
_Static_assert((int)WORD_LIMIT <= (int)INPUT_PEEK_LIMIT, "a whole word must be at hand");

typedef enum { LETTER, BLANK, NEWLINE, COMMENT, END } Kind;

/* 0x1A is how DOS marks the end of a file. Text pasted from a page has no-break spaces: 0xA0, after
 * 0xC2 in UTF-8. The rest of any other character is still a word, and no number. */
static const uint8_t kinds[256] = {
    [' '] = BLANK,   ['\t'] = BLANK,   ['\v'] = BLANK,   ['\f'] = BLANK,
    [0x1A] = BLANK,  ['\n'] = NEWLINE, ['\r'] = NEWLINE, ['%'] = COMMENT,
    ['#'] = COMMENT, [0xC2] = BLANK,   [0xA0] = BLANK,
};

static inline Kind next_kind(Input *input) {
    return input_peek(input, 1) ? (Kind)kinds[(unsigned char)*input->at] : END;
}

static inline Kind skip_all(Input *input, Kind skipped) {
    Kind kind;
    while ((kind = next_kind(input)) == skipped)
        input->at++;
    return kind;
}

Scanner scanner_start(Input *input) {
    return (Scanner){input, 1};
}

bool scanner_skip_space(Scanner *scanner) {
    Input *input = scanner->input;
    Kind kind;
    while ((kind = skip_all(input, BLANK)) == NEWLINE) {
        input->at += *input->at == '\r' && input_has(input, 1, "\n", 1) ? 2 : 1;
        scanner->line++;
    }
    return kind != END;
}

bool scanner_enter_comment(Scanner *scanner) {
    bool is_comment = next_kind(scanner->input) == COMMENT;
    skip_all(scanner->input, COMMENT);
    return is_comment;
}

Word scanner_peek_line(Scanner *scanner) {
    size_t available = input_peek(scanner->input, WORD_LIMIT);
    return word_take_line(
        &(Word){scanner->input->at, available < WORD_LIMIT ? available : WORD_LIMIT});
}

void scanner_skip_line(Scanner *scanner) {
    for (Kind kind; (kind = next_kind(scanner->input)) != NEWLINE && kind != END;)
        scanner->input->at++;
}

bool scanner_seek_word(Scanner *scanner) {
    while (scanner_skip_space(scanner)) {
        if (next_kind(scanner->input) == LETTER)
            return true;
        scanner_skip_line(scanner);
    }
    return false;
}

Word scanner_word(Scanner *scanner) {
    Input *input = scanner->input;
    if (skip_all(input, BLANK) != LETTER)
        return (Word){"", 0};
    size_t available = input_peek(input, WORD_LIMIT);
    size_t limit = available < WORD_LIMIT ? available : WORD_LIMIT;
    /* A comment needs a blank before it, or "5%" and "1.#INF" would pass for numbers. */
    Word word = {input->at, 1};
    for (Kind kind; word.length < limit; word.length++)
        if ((kind = (Kind)kinds[(unsigned char)word.text[word.length]]) == BLANK || kind == NEWLINE)
            break;
    input->at += word.length;
    return word;
}
