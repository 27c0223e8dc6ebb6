/*
 * Turns a graph over sharded arrays into this rank's ordinary graph, which fuses like any other.
 *
 * What must come from other ranks is a data node that has yet to be filled, in one of a series of
 * rounds. Every rank finds the same rounds, since it works out what each of the others needs.
 */
#pragma once

#include "base/arena.h"
#include "shard/sharding.h"

typedef enum {
    TASK_READ,    /* computes `node` into `destination`, from which it is sent */
    TASK_MESSAGE, /* has no node */
    TASK_GATHER,  /* likewise */
    TASK_STORE,   /* computes `node`, while messages travel if there are any */
    TASK_UNWRAP,  /* `node` reshapes one that is stored, and comes to share its memory */
    TASK_AWAIT,   /* `node` is data that the round fills */
    TASK_SETTLE   /* `node` is small, and is computed from such data at once */
} TaskKind;

typedef struct {
    TaskKind kind;
    int round;
    Node *node;
    union {
        bk_destination destination;
        bk_message message;
        Gathering gathering;
    };
} Task;

/* A node that is not whole. Node.number is its place among the notes. */
typedef struct {
    Node *node;
    Node *local; /* its piece if it is sharded, and otherwise all of it */
    int stage;   /* the rounds that `local` must wait for */
    int uses;
    int views; /* if it is looked through, how many nodes that takes; otherwise 0 */
    bool is_root, is_wanted;
} Note;

typedef struct {
    Sharding *sharding;
    Call call;
    Arena arena;
    LIST(Note) notes;
    LIST(Task) tasks;
    int rounds;
    struct { /* for the tasks of any one round, as the session and the transport take them */
        Node **nodes;
        bk_destination *destinations;
        bk_message *messages;
    } room;
    int stage; /* of what has gone into the node in hand so far */
} Lowering;

static inline Note *note_of(const Lowering *lowering, const Node *node) {
    return &lowering->notes.items[node->number];
}

/* A range of rows for each rank. */
typedef const bk_rows *Shares;

/* exchange.c */

bk_rows *new_shares(Lowering *lowering);
Shares owned_shares(Lowering *lowering, int64_t rows);
Shares equal_shares(Lowering *lowering, bk_rows rows);
/* These add to the round that comes next for the node in hand, which end_exchange then awaits. */
void add_task(Lowering *lowering, Task task);
/* Returns where the elements will be. */
char *add_read(Lowering *lowering, Node *node);
void add_message(Lowering *lowering, bk_message_kind kind, int peer, void *data, int64_t bytes);
Node *add_arrival(Lowering *lowering, bk_dtype dtype, const bk_shape *shape, char **elements);
void end_exchange(Lowering *lowering);
/* This rank's `wanted` rows of an array of which it has `rows`. `owned` tiles the array
 * in order. */
Node *redistribute(Lowering *lowering, Node *rows, Shares owned, Shares wanted);

/* windows.c */

/* This rank's `wanted` rows of any node. */
Node *lower_rows(Lowering *lowering, Node *node, Shares wanted);
/* The same, from a view's or a reshape's inputs. `wanted` is NULL for a view of rank 0. */
Node *lower_rearranged(Lowering *lowering, Node *node, Shares wanted);
Node *lower_whole(Lowering *lowering, Node *node);
Node *lower_piece(Lowering *lowering, Node *node);
/* What the `wanted` rows of `shape` need of an operand that broadcasts to it. */
Node *lower_operand(Lowering *lowering, Node *operand, const bk_shape *shape, Shares wanted);
/* The rows that hold some ranges of units, of which a row has `per_row`. */
Shares covering_rows(Lowering *lowering, Shares units, int64_t per_row);
/* Those units of the covering rows, as the rows of a matrix. */
Node *cut_units(Lowering *lowering, Node *rows, bk_rows units, int64_t per_row, int64_t columns);
Node *lower_update(Lowering *lowering, Node *node);

/* folds.c and sparse_product.c */

Node *lower_reduction(Lowering *lowering, Node *node);
Node *lower_sparse_product(Lowering *lowering, Node *node);

/* lowering.c */

/* Notes the nodes under the roots, of which the first are wanted, and builds their local forms. */
void lower_graph(Lowering *lowering, int count, Node *const *roots, int wanted_count);

/* rounds.c */

/* Each task has a reference to its node, which this releases. */
bool run_rounds(Lowering *lowering, bk_error *error);
/* Makes a NODE_RESHAPE of a computed node data, without a copy. Leaves any other alone. */
void unwrap(Graph *graph, Node *node);
