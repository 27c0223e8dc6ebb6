#include "formula/lexer.h"

#include <math.h>
#include <string.h>

#include "base/ascii.h"
#include "base/decimal.h"
#include "base/numbers.h"

static const char single_symbols[] = "+-*/%@<>=!~&|^?:;,.()[]";
static const char *const long_symbols[] = {"...", "->", "**", "//", "<<", ">>",
                                           "<=",  ">=", "==", "!=", "&&", "||"};

/* Spellings from C or Python that would otherwise be misread. */
static const struct {
    const char *symbol, *advice;
} foreign_symbols[] = {
    {"+=", "there is no '+=': write a = a + b"},
    {"-=", "there is no '-=': write a = a - b"},
    {"*=", "there is no '*=': write a = a * b"},
    {"/=", "there is no '/=': write a = a / b"},
};

/* The byte that far ahead, or 0 past the end. */
static char peek(const Lexer *lexer, int ahead) {
    return (char)(lexer->at + ahead < lexer->text.length ? lexer->text.start[lexer->at + ahead]
                                                         : 0);
}

static bool looking_at(const Lexer *lexer, const char *string) {
    for (int i = 0; string[i]; i++)
        if (peek(lexer, i) != string[i])
            return false;
    return true;
}

static bool is_one_of(char byte, const char *set) {
    return byte && strchr(set, byte);
}

static bool is_letter(char byte) {
    return ascii_is_word(byte) && !ascii_is_digit(byte);
}

static bool at_end(const Lexer *lexer) {
    return lexer->at >= lexer->text.length;
}

static Span span_since(const Lexer *lexer, int from) {
    return (Span){lexer->text.start + from, lexer->at - from};
}

static bool skip_blanks(Lexer *lexer) {
    for (;;) {
        int start = lexer->at;
        if (is_one_of(peek(lexer, 0), " \t\r\n\f\v")) {
            lexer->at++;
        } else if (peek(lexer, 0) == '#') {
            while (!at_end(lexer) && peek(lexer, 0) != '\n')
                lexer->at++;
        } else if (looking_at(lexer, "/*")) {
            for (lexer->at += 2; !looking_at(lexer, "*/"); lexer->at++)
                if (at_end(lexer))
                    return FAULT(lexer->fault, start, "this comment is never closed");
            lexer->at += 2;
        } else {
            return true;
        }
    }
}

static Span take_word(Lexer *lexer) {
    int start = lexer->at;
    while (ascii_is_word(peek(lexer, 0)))
        lexer->at++;
    return span_since(lexer, start);
}

static bool set_real(Lexer *lexer, double real, Token *token) {
    token->kind = TOKEN_REAL;
    token->real = real;
    return isfinite(real) || FAULT(lexer->fault, token->at, "this number is too large for f64");
}

static bool set_integer(Lexer *lexer, Wide integer, Token *token) {
    Span digits = token->text;
    if (digits.length > 1 && digits.start[0] == '0' && ascii_is_digit(digits.start[1]))
        return FAULT(lexer->fault, token->at, "drop the leading 0, which in C would mean octal");
    token->kind = TOKEN_INTEGER;
    token->integer = integer;
    return integer <= (Wide)UINT64_MAX + 1 || /* which may end a range */
           FAULT(lexer->fault, token->at, INTEGER_TOO_LONG);
}

static bool take_number(Lexer *lexer, Token *token) {
    Literal literal;
    lexer->at += (int)decimal_read_literal(lexer->text.start + lexer->at,
                                           (size_t)(lexer->text.length - lexer->at), &literal);
    token->text = span_since(lexer, token->at);

    int end = lexer->at;
    Span suffix = take_word(lexer);
    if (suffix.length > 0 && suffix.length <= 3 && is_one_of(suffix.start[0], "fFuUlL"))
        return FAULT(lexer->fault, end, "a number takes the array's type, and needs no suffix");
    if (suffix.length > 0)
        return FAULT(lexer->fault, end, "expected an operator between '%.*s' and '%.*s'",
                     SPAN_TEXT(token->text), SPAN_TEXT(suffix));
    return literal.is_integer ? set_integer(lexer, literal.magnitude, token)
                              : set_real(lexer, literal.real, token);
}

static bool take_string(Lexer *lexer, Token *token) {
    char quote = peek(lexer, 0);
    lexer->at++;
    token->kind = TOKEN_STRING;
    token->text = take_word(lexer);
    if (peek(lexer, 0) != quote)
        return FAULT(lexer->fault, token->at, "expected one word between quotes, as in 'edge'");
    lexer->at++;
    return true;
}

static bool take_symbol(Lexer *lexer, Token *token) {
    for (int i = 0; i < COUNT_OF(foreign_symbols); i++)
        if (looking_at(lexer, foreign_symbols[i].symbol))
            return FAULT(lexer->fault, token->at, "%s", foreign_symbols[i].advice);

    char byte = peek(lexer, 0);
    if (byte < ' ' || byte > '~')
        return FAULT(lexer->fault, token->at,
                     "unexpected byte 0x%02X: formulas are written in printable ASCII",
                     (unsigned char)byte);
    if (!is_one_of(byte, single_symbols))
        return FAULT(lexer->fault, token->at, "unexpected character '%c'", byte);

    int length = 1;
    for (int i = 0; i < COUNT_OF(long_symbols); i++)
        if (looking_at(lexer, long_symbols[i]))
            length = (int)strlen(long_symbols[i]);
    lexer->at += length;
    token->kind = TOKEN_SYMBOL;
    token->text = span_since(lexer, token->at);
    return true;
}

bool lexer_next(Lexer *lexer, Token *token) {
    int previous_end = lexer->at;
    if (!skip_blanks(lexer))
        return false;
    if (at_end(lexer)) {
        /* A caret belongs just after the last token, not after trailing lines. */
        *token = (Token){.kind = TOKEN_END, .at = previous_end};
        return true;
    }

    *token = (Token){.at = lexer->at};
    char byte = peek(lexer, 0);
    if (ascii_is_digit(byte) || (byte == '.' && ascii_is_digit(peek(lexer, 1))))
        return take_number(lexer, token);
    if (is_one_of(byte, "'\""))
        return take_string(lexer, token);
    if (!is_letter(byte))
        return take_symbol(lexer, token);
    token->kind = TOKEN_NAME;
    token->text = take_word(lexer);
    return true;
}

bool lexer_is_name(Span text) {
    Lexer lexer = {.text = text};
    return is_letter(peek(&lexer, 0)) && take_word(&lexer).length == text.length;
}
