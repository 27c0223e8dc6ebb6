/*
 * The source of graph/op_functions.h and src/math, from which each kernel takes what it uses. It
 * was preprocessed at build time, except for the names that the dialect files define.
 */
#pragma once

#include "base/text.h"

/*
 * Appends the definitions that the texts name and all that those need, dependencies first. A name
 * counts if it is spelt out whole, outside comments. NULL texts are skipped.
 */
void library_append_used(Text *out, int count, const char *const *texts);
bool library_has(const char *name);
