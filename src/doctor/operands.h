/* Operands that bring out faults of arithmetic. */
#pragma once

#include "doctor/exam.h"

typedef enum {
    OPERANDS_ANY,       /* all pairs of edge values, then random ones, both moderate and extreme */
    OPERANDS_MODERATE,  /* floats with full significands, whose products are never exact */
    OPERANDS_SUBNORMAL, /* floats that are subnormal, or that make results so */
} OperandKind;

/* Fills in the operand at `position` of an operation. */
void operands_fill(Exam *exam, OperandKind kind, int position, bk_dtype type, void *values,
                   int64_t count);
