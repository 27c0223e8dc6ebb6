/* A function that a program has added to a context's formulas. */
#pragma once

#include "formula/program.h"

#include "beck/formula.h"

struct Definition {
    const char *name;
    int arity;
    const Program *program; /* or NULL, for a function in C */
    bk_function function;
    void *user;
    const Definition *previous;
};
