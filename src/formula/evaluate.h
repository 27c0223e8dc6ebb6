/* Runs a parsed formula, which records its operations through the public API. */
#pragma once

#include "formula/program.h"
#include "formula/value.h"

typedef struct {
    int count;
    const bk_operand *operands;
    const char *const *names; /* NULL to bind them in order */
    const char *spelling;     /* of the operands in the caller's source, or NULL */
} Bindings;

/* Only within arena_run. Fills in the program's `result_count` arrays, or else run->fault. */
bool evaluate_program(Evaluation *run, const Program *program, const Bindings *bindings,
                      bk_array *results);
