/* Products of test matrices, on a chosen variant. */
#pragma once

#include "primitives/matmul/family.h"
#include "support/samples.h"

/* That of the device which the context names. */
Target target_of(bk_context cx);
void force_variant(bk_context cx, const Variant *variant);
/* Counts a family's valid variants, and gives the one with this place among them, if any. */
int64_t valid_variants(FamilyId id, const Target *target, bk_dtype dtype, int64_t place,
                       Variant *found);

/* The shape in which operand 0 or 1 is stored, and that operand from an array of that shape. */
bk_shape trial_stored_shape(const ProductShape *trial, int which);
bk_array trial_orient(const ProductShape *trial, int which, bk_array stored);
bk_array trial_product(bk_context cx, const ProductShape *trial);
/* Whether the product differs from the interpreter's, or fails. If so, `how` says how. */
bool trial_differs(bk_context cx, const ProductShape *trial, bk_error *how);
void assert_trial(bk_context cx, const ProductShape *trial);
