/* The interpreter's inner loops, over contiguous elements in their memory types. */
#pragma once

#include "base/dtype.h"
#include "graph/node.h"

/* The result may be the very memory of an operand of its size, and must not otherwise overlap. */
typedef void ElementLoop(const void *const *operands, void *result, int64_t count);
/* Elements from number `first` on. `key` has the seed, the stream and the first group. */
typedef void DrawLoop(const uint64_t key[3], uint64_t first, void *result, int count);
/* One fma chain from +0. */
typedef void ChainLoop(const void *a, const void *b, int64_t count, void *total);
/* All of a NODE_SPARSE_ROWS. */
typedef void SparseLoop(const Node *node, const void *const *inputs, void *result);

typedef struct {
    ElementLoop *ops[OP_COUNT][DTYPE_COUNT];      /* by the op's T */
    ElementLoop *casts[DTYPE_COUNT][DTYPE_COUNT]; /* from, to */
    DrawLoop *draws[BK_THREEFRY + 1][BK_NORMAL + 1][DTYPE_COUNT];
    ChainLoop *chains[DTYPE_COUNT];
    SparseLoop *sparse_rows[DTYPE_COUNT];
} ElementLoops;

/* One source gives both. Kernels are verified against the first, in which a fault of a vectoriser
 * cannot recur. The second may need more than the processor has. */
extern const ElementLoops plain_loops, vector_loops;

/* The fastest that this processor can run. */
const ElementLoops *fastest_loops(void);
