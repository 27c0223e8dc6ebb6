#include "ref/ref.h"

#include <string.h>

#include "base/dtype.h"
#include "base/error.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "ref/folds.h"
#include "ref/primitives.h"
#include "ref/random.h"
#include "ref/strided.h"
#include "ref/views.h"

/* Elements at a time, for operands that have to be spelled out. */
enum { CHUNK = 512 };

static void *result_at(const Node *node, void *result, int64_t index) {
    return (char *)result + (size_t)index * dtype_size(node->dtype);
}

static void compute_iota(const Node *node, void *result) {
    for (int64_t i = 0; i < node->count; i++)
        ref_cast(BK_I64, node->dtype, &i, result_at(node, result, i), 1);
}

static void compute_elementwise(const Node *node, const void *const *inputs, void *result) {
    Strided operands[MAX_ARITY];
    for (int i = 0; i < node->input_count; i++)
        operands[i] = strided_broadcast(node->inputs[i], inputs[i], &node->shape);
    for (int64_t first = 0; first < node->count; first += CHUNK) {
        int64_t count = min_i64(CHUNK, node->count - first);
        uint64_t buffers[MAX_ARITY][CHUNK];
        const void *runs[MAX_ARITY];
        for (int i = 0; i < node->input_count; i++)
            runs[i] = strided_read(&operands[i], first, count, buffers[i]);
        ref_apply(node->attributes.elementwise.op, node->attributes.elementwise.type, runs,
                  result_at(node, result, first), count);
    }
}

static RefPrimitive *const primitives[] = {
#define PRIMITIVE(name, ...) ref_##name,
#include "graph/primitive_table.h"
#undef PRIMITIVE
};

bool ref_compute(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    if (node->count == 0)
        return true;
    switch (node->kind) {
    case NODE_IOTA:
        compute_iota(node, result);
        return true;
    case NODE_RANDOM:
        ref_random(node, inputs, result);
        return true;
    case NODE_ELEMENTWISE:
        compute_elementwise(node, inputs, result);
        return true;
    case NODE_CAST:
        ref_cast(node->inputs[0]->dtype, node->dtype, inputs[0], result, node->count);
        return true;
    case NODE_BITCAST:
        ref_bitcast(node->inputs[0]->dtype, node->dtype, inputs[0], result, node->count);
        return true;
    case NODE_RESHAPE:
        memcpy(result, inputs[0], node_bytes(node));
        return true;
    case NODE_VIEW:
        return ref_view(node, inputs, result, error);
    case NODE_UPDATE:
        ref_update(node, inputs, result);
        return true;
    case NODE_REDUCE:
        return ref_reduce(node, inputs, result, error);
    case NODE_SPARSE_ROWS:
        plain_loops.sparse_rows[node->dtype](node, inputs, result);
        return true;
    case NODE_PRIMITIVE:
        return primitives[node->attributes.primitive](node, inputs, result, error);
    CASE_LEAF:
    CASE_LOOP:
    CASE_OPAQUE:
        break;
    }
    return FAIL(error, BK_ERROR_DEVICE, "the interpreter cannot compute a node of kind %d",
                (int)node->kind);
}
