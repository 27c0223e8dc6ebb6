/* Finding the word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

enum { SUGGEST_LONGEST = 48 };

typedef struct {
    const char *typed;
    size_t distance;
    char text[SUGGEST_LONGEST + 32];
} Suggestion;

Suggestion suggest_for(const char *typed);
void suggest_consider(Suggestion *suggestion, const char *candidate);
/* "; did you mean 'solve'?", or "" if no candidate was close. */
const char *suggest_text(const Suggestion *suggestion);
