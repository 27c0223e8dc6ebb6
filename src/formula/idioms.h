/*
 * What the language adds to some functions: numbers stay numbers, counts are followed for origin.h,
 * and a likely slip is refused with advice. The arrays come from the registry.
 */
#pragma once

#include "formula/program.h"

/* How to call the function of this name. For most it is arguments_apply. */
Caller *idiom_for(const char *name);
