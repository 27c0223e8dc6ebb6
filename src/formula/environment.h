/* What a context remembers of formulas: parsed texts, definitions and the sites of late errors. */
#pragma once

#include "formula/definition.h"

/* Starts zeroed. Emptied when it is full, so that endless new texts cannot exhaust memory. */
typedef struct {
    Arena arena;
    Map places; /* by the hash of the text and the spelling */
    LIST(const Program *) programs;
} ProgramCache;

/* Starts zeroed. */
typedef struct Environment {
    ProgramCache cache;
    int64_t texts_parsed;
    int depth; /* 1 during an evaluation, and one more within each defined function */

    Arena arena; /* of all below, which lasts as long as the context */
    const Definition *definitions;
    Map string_places;
    LIST(const char *) strings;
} Environment;

/* Takes NULL too. */
void environment_free(Environment *environment);

/* The parsed text, which lasts until the next call at depth 0. NULL after a fault. Its parameters
 * are in the order that `spelling` gives them, unless that is NULL. */
const Program *environment_program(Environment *environment, Span text, const char *spelling,
                                   Fault *fault);
/* Copies the definition. Unless it has a function, its program and arity come from `text`. */
bool environment_define(Environment *environment, const Definition *definition, Span text,
                        Fault *fault);
/* A lasting copy, one for each distinct string, or NULL if there is no memory. */
const char *environment_intern(Environment *environment, const char *string);
