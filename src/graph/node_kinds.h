/* The kinds of node, as data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define NODE(kind, ...) NODE_##kind,
#include "graph/node_table.h"
#undef NODE
} NodeKind;

typedef enum {
    IS_PENDING = 1 << 0,   /* it has yet to be computed */
    FUSES = 1 << 1,        /* its elements can be computed in the kernel that uses them */
    IS_POINTWISE = 1 << 2, /* each element follows from those of the inputs at the same point */
    HAS_VIEW = 1 << 3,     /* it owns `view` */
    READS_STORED = 1 << 4, /* its inputs must be in memory */
    IS_OWN_STEP = 1 << 5,  /* nothing fuses with it */
    IS_PARAMETER = 1 << 6, /* a loop gives it a value on each trip */
    IS_OPAQUE = 1 << 7     /* the interpreter cannot compute it */
} NodeTrait;

/* Costs are in the op table's unit, roughly an addition. */
enum { SPARSE_ROW_COST = 32 };

/* node_name and node_cost refine these where a node's attributes say more. */
typedef struct {
    const char *name;
    int cost;
} KindInfo;

extern const KindInfo kind_infos[];

typedef enum {
#define PRIMITIVE(name, ...) PRIMITIVE_##name,
#include "graph/primitive_table.h"
#undef PRIMITIVE
} Primitive;

typedef struct {
    const char *name;
    int cost;
    bool updates;
} PrimitiveInfo;

extern const PrimitiveInfo primitive_infos[];

/* The set folds to a constant, which recording an op tests faster than it would read a row. */
__attribute__((always_inline)) static inline bool kind_has(NodeKind kind, NodeTrait trait) {
    uint32_t kinds = 0;
#define NODE(row, name, cost, traits) kinds |= (uint32_t)(((traits)&trait) != 0) << NODE_##row;
#include "graph/node_table.h"
#undef NODE
    return kinds >> kind & 1;
}

/* Labels for the kinds that most passes treat alike. A switch over kinds has no `default`, so that
 * the compiler names each pass that a new kind must be taught to. */
/* clang-format off */
#define CASE_LEAF      case NODE_DATA: case NODE_FAILED: case NODE_CONSTANT
#define CASE_POINTWISE case NODE_ELEMENTWISE: case NODE_CAST: case NODE_BITCAST
#define CASE_FUSED     CASE_POINTWISE: case NODE_IOTA: case NODE_RANDOM: case NODE_RESHAPE: \
                       case NODE_VIEW: case NODE_REDUCE: case NODE_SPARSE_ROWS
#define CASE_LOOP      case NODE_TRIP: case NODE_CARRIED: case NODE_LOOP: case NODE_FINAL
#define CASE_OPAQUE    case NODE_KERNEL: case NODE_RESULT: case NODE_SHARD: case NODE_SPARSE_MATRIX
/* clang-format on */
