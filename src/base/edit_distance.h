/* How near a mistyped word is to another. */
#pragma once

#include <stddef.h>

enum { EDIT_LONGEST = 48 };

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one into the
 * other, letter case aside. INT_MAX if either is longer than EDIT_LONGEST. */
int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length);
