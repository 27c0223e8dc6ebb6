#include "suggest.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/ascii.h"

Suggestion suggest_for(const char *typed) {
    return (Suggestion){.typed = typed + strspn(typed, "-"), .distance = INT_MAX};
}

void suggest_consider(Suggestion *suggestion, const char *candidate) {
    const char *typed = suggestion->typed, *word = candidate + strspn(candidate, "-");
    size_t m = strlen(typed), n = strlen(word), shorter = m < n ? m : n;
    int distance = edit_distance(typed, m, word, n);
    /* One word may also be short for the other: "cuda" for "cuda:0", "--tolerance" for "--tol". */
    bool abbreviates = shorter >= 3 && ascii_alike(typed, word, shorter);
    if ((abbreviates || distance <= (int)(shorter + 1) / 3) && distance < suggestion->distance) {
        suggestion->distance = distance;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", candidate);
    }
}

const char *suggest_text(const Suggestion *suggestion) {
    return suggestion->text;
}
