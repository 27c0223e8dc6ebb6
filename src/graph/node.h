/* The graph. A node is a value, which never changes: data, or an operation on other nodes. */
#pragma once

#include "graph/node_kinds.h"
#include "graph/ops.h"
#include "graph/shape.h"

#include "beck/random.h"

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
    int16_t from;
    /* If not 0, the number of a scalar integer input that takes the place of `start`, clamped to
     * view_starts. Only a loop's body has these. */
    int16_t start_input;
    int64_t start, step;
} Coordinate;

/* Slices, permutations, broadcasts, pads, rolls, concatenations and gathers are all this. */
typedef struct {
    Coordinate coordinates[BK_MAX_RANK]; /* one for each axis of the source; the rest are zero */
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
/* A reduction of so few terms is spelt out wherever it is used, like an elementwise op. */
enum { SHORT_REDUCTION = 8 };
/* The order of scans and scatters: docs/algorithms.md. */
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
        Primitive primitive;
        union {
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
        };
    };
    struct {
        int64_t entries;
    } sparse_matrix;
    struct {
        int32_t argument;
    } result;
    struct {
        int32_t width; /* how many arrays it carries */
        int32_t level; /* more than that of any loop in its body */
        bool is_conditional;
    } loop; /* of a NODE_LOOP; its NODE_TRIP has the level alone */
    struct {
        int32_t place;
    } final;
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
        Node **finals; /* of a NODE_LOOP, by carried array: those that exist */
        uint64_t bits; /* the element's bytes, then zeros */
        View *view;    /* of NODE_VIEW and NODE_UPDATE */
    };
    Node **inputs;
    int32_t input_count;

    int32_t references; /* from other nodes, handles and C code */
    int32_t handles;
    Spread spread;
    const char *site;   /* the program's line that made it, or NULL */
    uint8_t open_loops; /* bit l: it is in the body of a loop of level l, and changes by trip */

    /* Hints for choosing where to cut the graph, which are no part of the value. */
    bool was_inlined;  /* a plan has computed it without storing it */
    int32_t weight;    /* an upper bound on the pending nodes under this one */
    int64_t serial;    /* its own number, in order of making */
    int64_t oldest;    /* the serial number of the first of them */
    int64_t footprint; /* elements in the largest stored array under it */
    int32_t kept_at;   /* 1 + its place among the graph's kept nodes, or 0 */

    /* The notes of the last walk that reached it, which spare each pass a map from nodes. */
    int32_t number;
    uint64_t visit;
    uint8_t moving_starts; /* a view's axes whose starts the walk's plan takes as arguments */

    Node *next_free;
    Node *inline_inputs[INLINE_INPUTS];
};

static inline bool node_is_pending(const Node *node) {
    return kind_has(node->kind, IS_PENDING);
}

static inline bool node_fuses(const Node *node) {
    return kind_has(node->kind, FUSES);
}

static inline bool node_is_pointwise(const Node *node) {
    return kind_has(node->kind, IS_POINTWISE);
}

static inline bool node_has_view(const Node *node) {
    return kind_has(node->kind, HAS_VIEW);
}

static inline bool node_reads_stored(const Node *node) {
    return kind_has(node->kind, READS_STORED);
}

static inline bool node_is_own_step(const Node *node) {
    return kind_has(node->kind, IS_OWN_STEP);
}

static inline bool node_is_parameter(const Node *node) {
    return kind_has(node->kind, IS_PARAMETER);
}

static inline bool node_is_opaque(const Node *node) {
    return kind_has(node->kind, IS_OPAQUE);
}

static inline bool node_checks_indices(const Node *node) {
    return node->kind == NODE_VIEW && node->attributes.view.edge == EDGE_ERROR;
}

/* Whether computing it where the program would not could end in an error. */
static inline bool node_may_fail(const Node *node) {
    return node_is_opaque(node) || node_checks_indices(node);
}

static inline int random_cost(bk_distribution distribution) {
    return distribution == BK_NORMAL ? 48 : 20;
}

size_t node_bytes(const Node *node);
/* The shape of a reduction's operands, broadcast together. */
bk_shape node_reduced_shape(const Node *node);
/* How many terms a reduction folds into each of its elements. */
int64_t node_term_count(const Node *node);
/* Whether it is a scalar that follows from constants alone, elementwise. */
bool node_is_constant_expression(const Node *node);
bool node_is_long_reduction(const Node *node);
/* The cost of one element or, of a reduction, one term, with the inputs at hand. */
int node_cost(const Node *node);
