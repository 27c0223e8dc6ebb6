/* Finding the word that a mistyped one was meant to be. */
#pragma once

#include "base/edit_distance.h"

typedef struct {
    const char *typed;
    int distance;
    char text[EDIT_LONGEST + 32];
} Suggestion;

Suggestion suggest_for(const char *typed);
void suggest_consider(Suggestion *suggestion, const char *candidate);
/* "; did you mean 'solve'?", or "" if no candidate was close. */
const char *suggest_text(const Suggestion *suggestion);
