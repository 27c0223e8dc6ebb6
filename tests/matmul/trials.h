/* Products of test matrices, on a chosen variant. */
#pragma once

#include "kernel/matmul/family.h"
#include "support/samples.h"

typedef struct {
    ProductShape shape;
    unsigned transposed; /* bit 0 for the left operand and bit 1 for the right */
} Trial;

/* That of the device which the context names. */
Target target_of(bk_context cx);
void force_variant(bk_context cx, const Variant *variant);

/* Operand 0 or 1. */
bk_array trial_operand(bk_context cx, const Trial *trial, int which);
bk_array trial_product(bk_context cx, const Trial *trial);
/* Whether the product differs from the interpreter's, or fails. If so, `how` says how. */
bool trial_differs(bk_context cx, const Trial *trial, bk_error *how);
