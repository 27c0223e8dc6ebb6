#include "suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool alike(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, size_t m, const char *b, size_t n) {
    size_t cost[SUGGEST_LONGEST + 1][SUGGEST_LONGEST + 1];
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[m][n];
}

Suggestion suggest_for(const char *typed) {
    return (Suggestion){.typed = typed + strspn(typed, "-"), .distance = SIZE_MAX};
}

void suggest_consider(Suggestion *suggestion, const char *candidate) {
    const char *typed = suggestion->typed, *word = candidate + strspn(candidate, "-");
    size_t m = strlen(typed), n = strlen(word), shorter = least(m, n);
    if (m > SUGGEST_LONGEST || n > SUGGEST_LONGEST)
        return;
    size_t distance = edit_distance(typed, m, word, n);
    /* One word may also be short for the other: "cuda" for "cuda:0", "--tolerance" for "--tol". */
    bool abbreviates = shorter >= 3 && edit_distance(typed, shorter, word, shorter) == 0;
    if ((abbreviates || distance <= (shorter + 1) / 3) && distance < suggestion->distance) {
        suggestion->distance = distance;
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?", candidate);
    }
}

const char *suggest_text(const Suggestion *suggestion) {
    return suggestion->text;
}
