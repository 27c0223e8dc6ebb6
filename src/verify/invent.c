#include "verify/invent.h"

#include <math.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "verify/primitives/checks.h"

enum { SMALL_INTEGERS = 200, SPECIAL_ONE_IN = 16 };

/* Every bit of the fraction is random, so that any other rounding or order of sums shows. */
static uint64_t invent_float(const Inventor *inventor, bk_dtype dtype) {
    static const double specials[] = {0.0, -0.0, 1, -1, 0.5, INFINITY, -INFINITY, NAN, 0x1p-140};
    uint64_t bits = rng_bits(inventor->rng), result = 0;
    double value = 1 + (double)(bits >> 12) * 0x1p-52;
    if (inventor->kind == DATA_POSITIVE)
        value /= (double)(1 << (bits & 1));
    else if (inventor->kind == DATA_SIGNED)
        value *= (double)(1 << (bits & 7)) / (bits & 8 ? -32 : 32);
    else if (rng_one_in(inventor->rng, SPECIAL_ONE_IN))
        value = specials[bits % COUNT_OF(specials)];
    else
        return bits >> (64 - 8 * dtype_size(dtype));
    ref_cast(BK_F64, dtype, &value, &result, 1);
    return result;
}

static uint64_t invent_element(const Inventor *inventor, bk_dtype dtype) {
    if (dtype_is_float(dtype))
        return invent_float(inventor, dtype);
    uint64_t bits = rng_bits(inventor->rng);
    if (dtype == BK_BOOL)
        return bits & 1;
    if (inventor->kind == DATA_POSITIVE)
        return bits % (uint64_t)inventor->index_limit;
    return inventor->kind == DATA_SIGNED ? bits % SMALL_INTEGERS - SMALL_INTEGERS / 4 : bits;
}

static uint64_t invent_constant(const Inventor *inventor, bk_dtype dtype) {
    return invent_element(inventor, dtype) & (UINT64_MAX >> (64 - 8 * dtype_size(dtype)));
}

static void invent_leaf(const Inventor *inventor, Node *node) {
    /* An integer constant may be an extent or a bound in disguise. */
    if (node->kind == NODE_CONSTANT && dtype_is_float(node->dtype) && inventor->kind != DATA_WILD)
        node->bits = invent_float(inventor, node->dtype);
    if (node->kind != NODE_DATA)
        return;
    void *elements = arena_allocate(inventor->problem->arena, node_bytes(node));
    inventor->problem->elements[node->number] = elements;
    for (int64_t i = 0; i < node->count; i++) {
        uint64_t bits = invent_element(inventor, node->dtype);
        copy_element(elements, i, &bits, 0, dtype_size(node->dtype));
    }
}

static void *input_elements(const Inventor *inventor, const Node *node, int input) {
    return inventor->problem->elements[node->inputs[input]->number];
}

/* Rows of any length up to the width, with their columns spread over the vector. */
static void invent_ragged_slice(const Inventor *inventor, const Node *product, int64_t first_row,
                                int32_t *columns) {
    int64_t length = product->inputs[SPARSE_VECTOR]->shape.dims[0];
    int64_t most = min_i64(SMALL_SPARSE_WIDTH, length), stretch = length / most;
    for (int64_t lane = 0; lane < SPARSE_SLICE; lane++) {
        int64_t entries =
            first_row + lane < product->shape.dims[0] ? rng_below(inventor->rng, most + 1) : 0;
        for (int64_t k = 0; k < SMALL_SPARSE_WIDTH; k++)
            columns[k * SPARSE_SLICE + lane] =
                k < entries ? (int32_t)(k * stretch + rng_below(inventor->rng, stretch)) : -1;
    }
}

static void invent_matrix(const Inventor *inventor, const Node *product) {
    int64_t(*slices)[2] = input_elements(inventor, product, SPARSE_SLICES);
    int32_t *columns = input_elements(inventor, product, SPARSE_COLUMNS);
    int64_t last_row = min_i64(product->shape.dims[0],
                               product->inputs[SPARSE_VECTOR]->shape.dims[0] - SMALL_SPARSE_WIDTH);
    slices[0][0] = slices[0][1] = 0;
    for (int64_t s = 0; s * SPARSE_SLICE < product->shape.dims[0]; s++) {
        bool is_banded = s % 2 == 1 && (s + 1) * SPARSE_SLICE <= last_row;
        for (int k = 0; is_banded && k < SMALL_SPARSE_WIDTH; k++)
            columns[slices[s][1] + k] = k - SMALL_SPARSE_WIDTH / 2;
        if (!is_banded)
            invent_ragged_slice(inventor, product, s * SPARSE_SLICE, columns + slices[s][1]);
        slices[s + 1][0] = slices[s][0] + SMALL_SPARSE_WIDTH;
        slices[s + 1][1] =
            slices[s][1] + (int64_t)SMALL_SPARSE_WIDTH * (is_banded ? 1 : SPARSE_SLICE);
    }
}

static void invent_operand(const Inventor *inventor, const Node *primitive) {
    const PrimitiveChecks *checks = checks_of(primitive);
    if (checks->invent)
        checks->invent(inventor, primitive,
                       input_elements(inventor, primitive, checks->invented_input));
}

/* No launch is made unless a trip is due. */
static void raise_flag(const Inventor *inventor, const Node *loop) {
    if (loop_is_conditional(loop) && !loop_stops_by_element(loop))
        *(uint8_t *)inventor->problem->elements[loop_initial(loop, LOOP_FLAG)->number] = true;
}

static bool counts_trips(const Node *loop, const Node *constant) {
    return loop &&
           (constant == loop->inputs[LOOP_COUNT] || constant == loop->inputs[LOOP_TRIP]->inputs[0]);
}

static int64_t least_indexed_extent(const Problem *problem) {
    int64_t least = SMALL_INTEGERS;
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        for (int axis = 0; node->kind == NODE_VIEW && axis < node->inputs[0]->shape.rank; axis++)
            if (node->view->coordinates[axis].kind == COORDINATE_INDEXED)
                least = min_i64(least, node->inputs[0]->shape.dims[axis]);
    }
    return max_i64(least, 1);
}

/* A leaf gets any data. A node whose inputs must obey rules then replaces theirs. */
static void invent_for(const Inventor *inventor, Node *node) {
    switch (node->kind) {
    CASE_LEAF:
        invent_leaf(inventor, node);
        break;
    case NODE_SPARSE_ROWS:
        invent_matrix(inventor, node);
        break;
    case NODE_PRIMITIVE:
        invent_operand(inventor, node);
        break;
    case NODE_LOOP:
        raise_flag(inventor, node);
        break;
    CASE_POINTWISE:
    case NODE_TRIP:
    case NODE_CARRIED:
    case NODE_FINAL:
    case NODE_IOTA:
    case NODE_RANDOM:
    case NODE_RESHAPE:
    case NODE_VIEW:
    case NODE_REDUCE:
    case NODE_UPDATE:
    CASE_OPAQUE:
        break;
    }
}

void problem_invent(Problem *problem, DataKind kind, Rng *rng) {
    Inventor inventor = {problem, kind, rng, least_indexed_extent(problem)};
    for (int i = 0; i < problem->nodes.count; i++)
        invent_for(&inventor, problem->nodes.items[i]);
}

void problem_invent_constants(Problem *problem, DataKind kind, Rng *rng) {
    Inventor inventor = {problem, kind, rng, least_indexed_extent(problem)};
    for (int i = 0; i < problem->nodes.count; i++) {
        Node *node = problem->nodes.items[i];
        if (node->kind == NODE_CONSTANT && !counts_trips(problem->loop, node))
            node->bits = invent_constant(&inventor, node->dtype);
    }
    /* A lone target or mask may be a constant, and must still suit the result's shape. */
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        if (node->kind == NODE_PRIMITIVE &&
            node->inputs[checks_of(node)->invented_input]->kind == NODE_CONSTANT)
            invent_operand(&inventor, node);
        else if (node->kind == NODE_LOOP && loop_initial(node, LOOP_FLAG)->kind == NODE_CONSTANT)
            raise_flag(&inventor, node);
    }
}
