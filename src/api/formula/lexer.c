#include "api/formula/lexer.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* Far past any double's, even after the longest text has shifted the point. */
enum { EXPONENT_LIMIT = 1 << 28 };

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
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}

/* Its value, or -1 if it is not a digit of this base. */
static int digit_value(char byte, int base) {
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    if (base == 16 && byte >= 'a' && byte <= 'f')
        return byte - 'a' + 10;
    if (base == 16 && byte >= 'A' && byte <= 'F')
        return byte - 'A' + 10;
    return -1;
}

static bool is_digit(char byte) {
    return digit_value(byte, 10) >= 0;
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

typedef struct {
    int base;
    Span whole, fraction;
    int64_t exponent; /* of 10, or of 2 in base 16 */
    bool is_float;
} Numeral;

static Span take_digits(Lexer *lexer, int base) {
    int start = lexer->at;
    while (digit_value(peek(lexer, 0), base) >= 0)
        lexer->at++;
    return span_since(lexer, start);
}

static void take_exponent(Lexer *lexer, Numeral *numeral) {
    int sign_length = is_one_of(peek(lexer, 1), "+-");
    if (!is_one_of(peek(lexer, 0), numeral->base == 16 ? "pP" : "eE") ||
        !is_digit(peek(lexer, 1 + sign_length)))
        return;
    bool is_negative = peek(lexer, 1) == '-';
    lexer->at += 1 + sign_length;
    Span digits = take_digits(lexer, 10);
    int64_t size = 0;
    for (int i = 0; i < digits.length; i++)
        size = min_i64(size * 10 + digit_value(digits.start[i], 10), EXPONENT_LIMIT);
    numeral->exponent = is_negative ? -size : size;
    numeral->is_float = true;
}

static Numeral take_numeral(Lexer *lexer) {
    Numeral numeral = {.base = 10};
    if ((looking_at(lexer, "0x") || looking_at(lexer, "0X")) &&
        digit_value(peek(lexer, 2), 16) >= 0) {
        numeral.base = 16;
        lexer->at += 2;
    }
    numeral.whole = take_digits(lexer, numeral.base);
    numeral.is_float = peek(lexer, 0) == '.';
    lexer->at += numeral.is_float;
    numeral.fraction = take_digits(lexer, numeral.base);
    take_exponent(lexer, &numeral);
    return numeral;
}

/* strtod rounds correctly, and of the locale it heeds only the point, so it is given none. */
static bool convert_float(Lexer *lexer, const Numeral *numeral, Token *token) {
    bool is_hex = numeral->base == 16;
    long long exponent = numeral->exponent - (int64_t)numeral->fraction.length * (is_hex ? 4 : 1);
    const char *plain =
        arena_format(lexer->arena, "%s%.*s%.*s%c%lld", is_hex ? "0x" : "", numeral->whole.length,
                     numeral->whole.start, numeral->fraction.length, numeral->fraction.start,
                     is_hex ? 'p' : 'e', exponent);
    fenv_t callers; /* strtod asks the x87 unit how to round, which fp_mode.h leaves alone */
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    token->real = strtod(plain, NULL);
    bool is_finite = isfinite(token->real);
    fesetenv(&callers);
    return is_finite || FAULT(lexer->fault, token->at, "this number is too large for f64");
}

static bool convert_integer(Lexer *lexer, const Numeral *numeral, Token *token) {
    Span digits = numeral->whole;
    if (numeral->base == 10 && digits.length > 1 && digits.start[0] == '0')
        return FAULT(lexer->fault, token->at, "drop the leading 0, which in C would mean octal");
    token->integer = 0;
    for (int i = 0; i < digits.length; i++) {
        token->integer =
            token->integer * numeral->base + digit_value(digits.start[i], numeral->base);
        if (token->integer > (Wide)UINT64_MAX + 1) /* which may end a range */
            return FAULT(lexer->fault, token->at, INTEGER_TOO_LONG);
    }
    return true;
}

static Span take_word(Lexer *lexer) {
    int start = lexer->at;
    while (is_letter(peek(lexer, 0)) || is_digit(peek(lexer, 0)))
        lexer->at++;
    return span_since(lexer, start);
}

static bool take_number(Lexer *lexer, Token *token) {
    Numeral numeral = take_numeral(lexer);
    token->kind = numeral.is_float ? TOKEN_REAL : TOKEN_INTEGER;
    token->text = span_since(lexer, token->at);

    int end = lexer->at;
    Span suffix = take_word(lexer);
    if (suffix.length > 0 && suffix.length <= 3 && is_one_of(suffix.start[0], "fFuUlL"))
        return FAULT(lexer->fault, end, "a number takes the array's type, and needs no suffix");
    if (suffix.length > 0)
        return FAULT(lexer->fault, end, "expected an operator between '%.*s' and '%.*s'",
                     SPAN_TEXT(token->text), SPAN_TEXT(suffix));
    return numeral.is_float ? convert_float(lexer, &numeral, token)
                            : convert_integer(lexer, &numeral, token);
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
    if (is_digit(byte) || (byte == '.' && is_digit(peek(lexer, 1))))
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
