/* Operands that probe a function: special values, thresholds and seeded random numbers. */
#pragma once

#include "math_elementary/functions.h"

typedef struct {
    const Function *function;
    bk_dtype type, second_type;
    int count;
    void *a, *b;
    void *result; /* the interpreter's */
} Operands;

/* Every special value, or pair of them, followed by `random_count` others. */
Operands operands_make(const Function *function, bk_dtype type, int random_count);
void operands_free(Operands *operands);

/* An element of an array of f32, f64 or i32. */
double element(const void *array, bk_dtype type, int index);
