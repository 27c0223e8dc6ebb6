/* The arithmetic of a reduction. */
#pragma once

#include "codegen/ir/ir.h"

/* Fewer than the lanes of any order. */
enum { MAX_SPELT_TERMS = 32 };

/* The op that joins two partial results. */
Op fold_op(const Node *reduction);
/* The bits of the result over no terms. */
uint64_t fold_identity(const Node *reduction);
/* Whether a term is two factors, which an fma takes into its lane. */
bool fold_multiplies(const Node *reduction);

/* The last step of the order: a floating-point sum adds +0. */
Value *fold_conclude(Body *body, const Node *reduction, Value *total);
/* A short reduction spelt out in its order. `terms` holds each term's operand, or two factors. */
Value *fold_spell_out(Body *body, const Node *reduction, int count, Value *(*terms)[2]);
