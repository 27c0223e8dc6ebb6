/*
 * Making nodes without a check after each. A builder owns all that it makes, and is used inside
 * arena_run on its arena, whose work is abandoned if memory runs out.
 */
#pragma once

#include "graph/function.h"
#include "graph/loop.h"

/* Starts zeroed, but for the graph. */
typedef struct {
    Graph *graph;
    Arena arena;
    LIST(Node *) owned;
    Node *unlisted; /* owned too, if the list could not grow */
} Builder;

/* Releases the nodes and the arena. It can then be used again. */
void builder_clear(Builder *builder);
/* The same, keeping some memory for the next round. */
void builder_reset(Builder *builder);
/* Places for references that it is to take over, to be filled before it makes anything else. */
Node **builder_make_room(Builder *builder, int count);

/* Takes over a reference, or gives up if the node is NULL. */
Node *builder_own(Builder *builder, Node *node);
Node *builder_node(Builder *builder, NodeKind kind, bk_dtype dtype, const bk_shape *shape,
                   int input_count, Node *const *inputs);
Node *builder_constant(Builder *builder, bk_dtype dtype, uint64_t bits);
Node *builder_zeros(Builder *builder, bk_dtype dtype, const bk_shape *shape);
/* An op whose type is that of its last operand. */
Node *builder_op(Builder *builder, Op op, Node *const *operands);
/* The greatest element, which of bools says whether any is true. */
Node *builder_max(Builder *builder, Node *x);
/* `stack[row]`, and `stack` with that replaced. `row` is a scalar. */
Node *builder_row(Builder *builder, Node *stack, Node *row);
Node *builder_set_row(Builder *builder, Node *stack, Node *row, Node *values);
/* The function's results, in the arena. */
Node **builder_apply(Builder *builder, const GraphFunction *function, Node *const *arguments,
                     const Copier *copier);

/* A loop in the making. */
typedef struct {
    Node *trip;
    LIST(Node *) carried;
    LIST(Node *) next; /* the caller sets each */
} LoopParts;

LoopParts builder_begin_loop(Builder *builder, int level, Node *first);
/* Adds an array, which at first is its own next value, and returns its NODE_CARRIED. */
Node *builder_carry(Builder *builder, LoopParts *parts, Node *initial);
Node *builder_end_loop(Builder *builder, const LoopParts *parts, Node *count, bool is_conditional,
                       const char *site);
Node *builder_final(Builder *builder, Node *loop, int place);

/* The same loop, with another count. */
Node *builder_recount(Builder *builder, const Node *loop, int64_t count);
/* The same body, from these values and this number of a trip. */
Node *builder_restart(Builder *builder, const Node *loop, Node *const *initial, uint32_t first,
                      int64_t count);
