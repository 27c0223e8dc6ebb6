#include "api/kernels/signature.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/numbers.h"

#define DIGITS "0123456789"

static const char word_letters[] = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS;

/* A word, a literal, a directive or one other character. It is empty at the end of the source. */
typedef struct {
    const char *start;
    size_t length;
} Token;

bool is_identifier(const char *text) {
    return *text && !strchr(DIGITS, *text) && !text[strspn(text, word_letters)];
}

/* Up to and including an unescaped `last`. */
static const char *skip_past(const char *at, char last) {
    for (; *at && *at != last; at++)
        if (*at == '\\' && at[1])
            at += at[1] == '\r' && at[2] ? 2 : 1;
    return at + (*at != '\0');
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v\\");
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            return at;
        const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        at = at[1] == '/' ? skip_past(at, '\n') : close ? close + 2 : at + strlen(at);
    }
}

static Token token_after(Token token) {
    const char *start = skip_blanks(token.start + token.length);
    const char *end = start + strspn(start, word_letters);
    if (*start == '#')
        end = skip_past(start, '\n');
    else if (*start == '"' || *start == '\'')
        end = skip_past(start + 1, *start);
    else if (*start && end == start)
        end++;
    return (Token){start, (size_t)(end - start)};
}

static bool is(Token token, const char *text) {
    return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}

/* `local` and `__local` are one keyword, and so are `restrict` and `__restrict__`. */
static Token without_underscores(Token token) {
    while (token.length > 1 && token.start[0] == '_')
        token = (Token){token.start + 1, token.length - 1};
    while (token.length > 1 && token.start[token.length - 1] == '_')
        token.length--;
    return token;
}

static bool names_type(Token word, bk_dtype dtype) {
    return is(word, dtype_infos[dtype].c) || is(word, dtype_infos[dtype].opencl) ||
           (dtype == BK_U8 && is(word, "char")) || (dtype == BK_U64 && is(word, "size_t"));
}

static bool find_type(Token word, bk_dtype *dtype) {
    for (bk_dtype type = 0; (int)type < DTYPE_COUNT; type++) {
        if (names_type(word, type)) {
            *dtype = type;
            return true;
        }
    }
    return false;
}

static bool find_vector_type(Token word, Parameter *parameter) {
    while (word.length > 0 && strchr(DIGITS, word.start[word.length - 1]))
        word.length--;
    if (!find_type(word, &parameter->dtype))
        return false;
    long lanes = strtol(word.start + word.length, NULL, 10);
    parameter->lanes = lanes == 3 ? 4 : (int)min_i64(lanes, 16);
    return true;
}

/* What the words of one parameter have said. */
typedef struct {
    Parameter parameter;
    int other_words; /* its name is one */
    bool is_pointer, is_local, is_unsigned, is_vector;
} Declaration;

static void note_word(Declaration *declaration, Token word) {
    Parameter *parameter = &declaration->parameter;
    Token keyword = without_underscores(word);
    bk_dtype dtype;
    if (is(word, "const") || is(keyword, "constant")) {
        parameter->is_read_only = true;
    } else if (is(keyword, "local")) {
        declaration->is_local = true;
    } else if (is(word, "unsigned")) {
        declaration->is_unsigned = true;
    } else if (find_type(word, &dtype)) {
        if (!parameter->has_dtype || dtype != BK_I32) /* `long int` */
            parameter->dtype = dtype;
        parameter->has_dtype = true;
    } else if (!parameter->has_dtype && find_vector_type(word, parameter)) {
        parameter->has_dtype = declaration->is_vector = true;
    } else if (!is(keyword, "global") && !is(keyword, "private") && !is(word, "volatile") &&
               !is(word, "signed")) {
        declaration->other_words++;
    }
}

static Parameter conclude(const Declaration *declaration) {
    Parameter parameter = declaration->parameter;
    bool is_plain = declaration->other_words <= (declaration->is_pointer ? 0 : 1);
    if (declaration->is_unsigned && is_plain && !parameter.has_dtype)
        parameter =
            (Parameter){.dtype = BK_I32, .has_dtype = true, .is_read_only = parameter.is_read_only};
    if (declaration->is_unsigned)
        parameter.dtype = dtype_wrapping_type(parameter.dtype);

    if (declaration->is_pointer && (is_plain || declaration->is_local || parameter.is_read_only))
        parameter.kind = declaration->is_local ? PARAMETER_LOCAL : PARAMETER_ARRAY;
    else if (!declaration->is_pointer && is_plain && parameter.has_dtype && !declaration->is_vector)
        parameter.kind = PARAMETER_VALUE;
    parameter.has_dtype &= is_plain && parameter.kind != PARAMETER_UNKNOWN;
    parameter.is_read_only &= parameter.kind == PARAMETER_ARRAY; /* a typedef may be a pointer */
    return parameter;
}

/* Reads up to the next comma or closing bracket. False if the preprocessor or C++ is involved. */
static bool read_parameter(Token *token, Parameter *parameter) {
    Declaration declaration = {0};
    int tokens = 0;
    for (; !is(*token, ",") && !is(*token, ")"); *token = token_after(*token), tokens++) {
        if (token->length == 0 || strchr("#(<=&", token->start[0]))
            return false;
        declaration.is_pointer |= is(*token, "*");
        if (is(*token, "[") && !declaration.is_pointer) {
            declaration.is_pointer = true;
            declaration.other_words--;
        }
        if (!declaration.is_pointer)
            note_word(&declaration, *token);
    }
    *parameter = conclude(&declaration);
    return tokens > 1; /* one word may be a macro for several parameters */
}

/* From a list's opening bracket to the token after its closing one. */
static Signature read_list(Token *token) {
    Signature signature = {.is_known = true};
    while (signature.is_known && !is(*token, ")")) {
        Parameter parameter = {0};
        *token = token_after(*token);
        signature.is_known = read_parameter(token, &parameter);
        if (signature.count < BK_KERNEL_MAX_ARGUMENTS)
            signature.parameters[signature.count] = parameter;
        signature.count++;
    }
    *token = token_after(*token);
    return signature;
}

Signature signature_read(const char *source, const char *name) {
    Signature found = {0};
    int definitions = 0;
    for (Token token = token_after((Token){source, 0}), before = {source, 0}; token.length > 0;) {
        bool is_declared = is(token, name) && (is(before, "void") || is(before, ")"));
        before = token;
        token = token_after(token);
        if (!is_declared || !is(token, "("))
            continue;
        Signature signature = read_list(&token);
        if (!is(token, ";")) {
            found = signature;
            definitions++;
        }
    }
    found.is_known &= definitions == 1; /* else #if chooses */
    return found;
}

bool source_includes_files(const char *source) {
    for (Token token = token_after((Token){source, 0}); token.length; token = token_after(token))
        if (*token.start == '#' && is(token_after((Token){token.start, 1}), "include"))
            return true;
    return false;
}
