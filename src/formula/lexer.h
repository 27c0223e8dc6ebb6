/* Cuts a formula into tokens. */
#pragma once

#include "base/wide.h"
#include "formula/fault.h"

#define INTEGER_TOO_LONG "this integer needs more than 64 bits; a '.' would make it a float"

typedef enum {
    TOKEN_END,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_NAME,
    TOKEN_STRING,
    TOKEN_SYMBOL
} TokenKind;

typedef struct {
    TokenKind kind;
    int at;
    Span text; /* a string's lacks its quotes */
    union {
        Wide integer;
        double real;
    };
} Token;

/* A copy remembers the place, for looking ahead. */
typedef struct {
    Fault *fault;
    Span text;
    int at;
} Lexer;

bool lexer_next(Lexer *lexer, Token *token);
/* Whether the text is one name and nothing else. */
bool lexer_is_name(Span text);
