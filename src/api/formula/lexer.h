/* Cuts a formula into tokens. */
#pragma once

#include "api/formula/fault.h"
#include "base/arena.h"

typedef enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    int at;
    Span text; /* a string's lacks its quotes */
    bk_operand number;
} Token;

/* A copy remembers the place, for looking ahead. */
typedef struct {
    Arena *arena;
    Fault *fault;
    Span text;
    int at;
} Lexer;

bool lexer_next(Lexer *lexer, Token *token);
/* Whether the text is one name and nothing else. */
bool lexer_is_name(Span text);
