/* NODE_REDUCE by blocks, in the orders of ref/folds.h. */
#pragma once

#include "ref/blocks/blocks.h"

/* Whether each element has terms, which follow one another in the operands. */
bool reduces_rows(const Node *node);
/* Whether they do not, but there are elements enough to fold side by side. */
bool reduces_columns(const Node *node);

/* For a node of one of those two kinds. It may compute that many times. */
Reducer *reducer_new(Arena *arena, const ElementLoops *loops, const Node *node);
/* Takes the rows' terms from number `first` on, which come in order, and writes each total that
 * they complete. */
void reducer_take(Reducer *reducer, const void *const *operands, int64_t first, int64_t count,
                  void *result);
/* The arguments are as for ref_compute. */
void reduce_columns(Reducer *reducer, const void *const *inputs, void *result);
