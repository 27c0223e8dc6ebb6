/* The state of a sharded context, and where its arrays are cut. */
#pragma once

#include "api/context.h"
#include "api/ops/build.h"
#include "runtime/distributor.h"
#include "shard/agreement.h"

typedef struct {
    Distributor distributor;
    Context *context;
    int rank, ranks;
    Agreement agreement;
} Sharding;

/* NULL for an ordinary context. */
static inline Sharding *sharding_of(const Context *context) {
    return context ? (Sharding *)context->distributor : NULL;
}

/* Cuts depend on the number of rows alone, so a matrix and its product with a vector share them. */
bk_rows rows_of_rank(int64_t rows, int rank, int ranks);

static inline bk_rows own_rows(const Sharding *sharding, int64_t rows) {
    return rows_of_rank(rows, sharding->rank, sharding->ranks);
}

static inline int64_t row_count(bk_rows rows) {
    return rows.end - rows.first;
}

/*
 * A rank keeps its rows of an array as its piece. That of a long vector is a matrix with a row for
 * each block of a sum, the last padded with anything, so that one kernel can both write it and fold
 * its blocks. Any other piece is just the rows.
 */
bool has_blocks(const Sharding *sharding, const bk_shape *shape);
/* `shape` is that of the whole array. */
Node *piece_of_rows(Call *call, Node *rows, const bk_shape *shape);
Node *rows_of_piece(Call *call, Node *piece, const bk_shape *shape);
/* A NODE_SHARD. */
Node *build_shard_of(Call *call, Node *rows, const bk_shape *shape);

Node *slice_rows(Call *call, Node *x, bk_rows rows);
/* `x` with rows of `value` added, up to `rows`. */
Node *pad_rows(Call *call, Node *x, int64_t rows, int value);

static inline bk_shape with_rows(bk_shape shape, int64_t rows) {
    shape.dims[0] = rows;
    return shape;
}

static inline int64_t row_elements(const bk_shape *shape) {
    bk_shape row = with_rows(*shape, 1);
    return shape_count(&row);
}

/* Whether the rows of an operand are those of the shape that it broadcasts to. */
static inline bool shares_rows(const Node *operand, const bk_shape *shape) {
    return shape->rank > 0 && operand->shape.rank == shape->rank &&
           operand->shape.dims[0] == shape->dims[0];
}

static inline bool has_sharded_input(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node->inputs[i]->spread == SPREAD_SHARDED)
            return true;
    return false;
}

#define REFUSAL(what) what " is not supported on a sharded array; gather it with bk_unshard"

/* The parts of a Distributor. */
bool admit_nodes(Distributor *self, int count, Node *const *nodes, bk_error *error);
bool evaluate_sharded(Distributor *self, int count, Node *const *wanted, bool for_reading,
                      bool flush, bk_error *error);

/* Whether a reduction gives the same bits in any order. */
bool is_order_free(const Node *reduction);
/* The sharded matrix of which `own`, a sparse matrix, is this rank's rows. */
Node *build_sharded_matrix(Call *call, Node *own, int64_t rows);
