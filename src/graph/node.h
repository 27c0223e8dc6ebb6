/* The graph. A node is an immutable value: data, or an operation on other nodes. */
#pragma once

#include "graph/ops.h"
#include "graph/shape.h"

#include "beck/random.h"

/* Inputs are listed in order. "Broadcast" means against the node's own shape, unless it says. */
typedef enum {
    NODE_DATA,     /* no inputs; the elements are in `buffer` */
    NODE_FAILED,   /* no inputs; computing it met the error in `failure` */
    NODE_CONSTANT, /* no inputs; rank 0; `bits` reaches kernels as an argument */
    NODE_IOTA,     /* no inputs; rank 1; element i is i, cast from i64 */
    NODE_RANDOM,   /* u64 constants: seed, stream, first group */

    NODE_ELEMENTWISE, /* operands, broadcast, already of the types that the op takes */
    NODE_CAST,        /* source */
    NODE_BITCAST,     /* source; no bool on either side */
    NODE_RESHAPE,     /* source */
    NODE_VIEW,        /* source; with EDGE_FILL the fill, broadcast; index arrays, broadcast */
    NODE_UPDATE,      /* base; values. Each value replaces the element that `view` maps it to */

    NODE_REDUCE,      /* one operand, or two broadcast together, of the node's type */
    NODE_SPARSE_ROWS, /* see SparseInput */

    /* Each of these is a recipe of its own, over stored operands. */
    NODE_SCAN,    /* source, of the node's type or of an integer type that widens to it */
    NODE_SORT,    /* source, which is sorted along its last axis */
    NODE_COMPACT, /* a bool mask, true `count` times; as many values, or else positions are kept */
    NODE_SCATTER, /* base; i32 or i64 row-major targets, -1 to drop; as many values, or one */

    /* A user's kernel, with an element for each thread, and one of the arrays that it writes. */
    NODE_KERNEL, /* what `call` reads; only its results refer to it, and it never becomes data */
    NODE_RESULT, /* the kernel */

    /* A sharded array. Its input is this rank's piece, and only src/shard looks into it. */
    NODE_SHARD,

    /* A sparse matrix. Its inputs are data, and only the API looks into it. */
    NODE_SPARSE_MATRIX
} NodeKind;

/* Where a value is among the ranks of a sharded context. Only whole nodes reach a plan. */
typedef enum {
    SPREAD_WHOLE,     /* each rank has it, or can compute it alone */
    SPREAD_UNDECIDED, /* it has an input that is not whole, and is otherwise taken as the next */
    SPREAD_DERIVED,   /* it will be whole, once the ranks have computed it together */
    SPREAD_SHARDED
} Spread;

/* What a view does with a coordinate outside its source, which then is never empty. */
typedef enum {
    EDGE_NONE, /* there is none */
    EDGE_ERROR,
    EDGE_FILL,
    EDGE_CLAMP,
    EDGE_WRAP,
    EDGE_REFLECT /* about the first and last elements, without repeating them */
} Edge;

typedef enum {
    COORDINATE_FIXED,  /* start */
    COORDINATE_LINEAR, /* start + step * (the view's coordinate on axis `from`) */
    COORDINATE_INDEXED /* the element of input number `from`, of any integer type */
} CoordinateKind;

typedef struct {
    CoordinateKind kind;
    int32_t from;
    int64_t start, step;
} Coordinate;

/* Slices, permutations, broadcasts, pads, rolls, concatenations and gathers are all this. */
typedef struct {
    Coordinate coordinates[BK_MAX_RANK]; /* one for each axis of the source; the rest are zero */
    const char *site;                    /* whom to blame under EDGE_ERROR, or NULL */
    const char *complaint;               /* what a bad index stands for, or NULL */
} View;

typedef enum {
    FOLD_SUM,
    FOLD_PRODUCT, /* in the order of a sum, from 1 */
    FOLD_MIN,
    FOLD_MAX,
    FOLD_DOT,  /* a sum whose first-level lanes take fma(a, b, lane) */
    FOLD_CHAIN /* matmul's order: an fma chain for each block, and the blocks added in turn */
} Fold;

/* The order of accumulation, which docs/numerics.md spells out. */
enum { FOLD_BLOCK = 4096, FOLD_LANES_F32 = 128, FOLD_LANES_F64 = 64 };
/* The same for scans and scatters: docs/algorithms.md. */
enum { SCAN_RADIX = 16, SCATTER_RUN = 4096 };

/*
 * Element r of NODE_SPARSE_ROWS is one fma chain over row r, plus 0. Rows have at most SPARSE_RUN
 * entries, in ascending column, and lie in slices of SPARSE_SLICE rows, padded to their longest.
 * With v = slices[s][0], c = slices[s][1] and width = slices[s + 1][0] - v, entry k of row l of
 * slice s has the value values[(v + k) * SPARSE_SLICE + l], and its column is
 *   - columns[c + k] + r, if the slice is banded: slices[s + 1][1] - c == width;
 *   - columns[c + k * SPARSE_SLICE + l] otherwise, where -1 marks padding.
 * A slice is banded only if it is full and has no padding.
 * If the vector is a matrix, so is the node, and each of their columns is such a product.
 */
typedef enum {
    SPARSE_SLICES,  /* i64, (slice count + 1, 2) */
    SPARSE_COLUMNS, /* i32 */
    SPARSE_VALUES,  /* of the node's type, f32 or f64 */
    SPARSE_VECTOR,  /* likewise, and not empty */
    SPARSE_INPUT_COUNT
} SparseInput;

enum { SPARSE_SLICE = 32, SPARSE_RUN = 128 };

/* Hashed as bytes: nodes start zeroed, so set members one by one. */
typedef union {
    struct {
        Op op;
        bk_dtype type; /* the op's T */
    } elementwise;
    struct {
        bk_generator generator;
        bk_distribution distribution;
        /* Element i is number skip + i, counted from the first group. A group is the 16 bytes of
         * elements that one counter yields, and skip is less than a group. */
        int32_t skip;
    } random;
    struct {
        Edge edge;
    } view;
    struct {
        Fold fold;
        AxisSet axes; /* of the operands' shape; the node's shape lacks them */
    } reduce;
    struct {
        Fold fold;
        int32_t axis;
        bool exclusive;
    } scan;
    struct {
        bool descending;
        bool gives_indices;
    } sort;
    struct {
        bool adds;
    } scatter;
    struct {
        int64_t entries;
    } sparse_matrix;
    struct {
        int32_t argument;
    } result;
    uint64_t words[2]; /* of a NODE_KERNEL, the hash of its source and its call */
} Attributes;

typedef struct Buffer Buffer;
typedef struct KernelCall KernelCall;
typedef struct Node Node;

enum { INLINE_INPUTS = 4, MAX_VIEW_INPUTS = BK_MAX_RANK + 2 };

struct Node {
    NodeKind kind;
    bk_dtype dtype;
    bk_shape shape;
    int64_t count; /* of elements */
    Attributes attributes;
    union {
        Buffer *buffer;
        bk_error *failure;
        KernelCall *call;
        uint64_t bits; /* the element's bytes, then zeros */
        View *view;    /* of NODE_VIEW and NODE_UPDATE */
    };
    Node **inputs;
    int32_t input_count;

    int32_t references; /* from other nodes, handles and C code */
    int32_t handles;
    Spread spread;

    /* The runtime's. */
    int32_t weight;    /* an upper bound on the pending nodes under this one */
    int64_t serial;    /* its own number, in order of making */
    int64_t oldest;    /* the serial number of the first of them */
    int64_t footprint; /* elements in the largest stored array under it */
    int32_t kept_at;   /* 1 + its place among the graph's kept nodes, or 0 */
    bool was_inlined;  /* a plan has computed it without storing it */
    uint64_t visit;    /* the last walk that reached it, */
    int32_t number;    /* and that walk's note */

    Node *next_free;
    Node *inline_inputs[INLINE_INPUTS];
};

/* Whether it has yet to be computed. */
static inline bool node_is_pending(const Node *node) {
    return node->kind > NODE_CONSTANT;
}

/* Costs are in the op table's unit, roughly an addition. */
enum { SPARSE_ROW_COST = 32 };

static inline int random_cost(bk_distribution distribution) {
    return distribution == BK_NORMAL ? 48 : 20;
}

size_t node_bytes(const Node *node);
/* The shape of a reduction's operands, broadcast together. */
bk_shape node_reduced_shape(const Node *node);
/* How many terms a reduction folds into each of its elements. */
int64_t node_term_count(const Node *node);
