#include "ref/views.h"

#include <string.h>

#include "base/dtype.h"
#include "base/error.h"
#include "base/numbers.h"
#include "graph/view.h"
#include "ref/elementwise.h"
#include "ref/strided.h"

static int64_t modulo(int64_t value, int64_t period) {
    int64_t rest = value % period;
    return rest < 0 ? rest + period : rest;
}

int64_t bring_inside(Edge edge, int64_t coordinate, int64_t extent) {
    if (edge == EDGE_CLAMP)
        return coordinate < 0 ? 0 : extent - 1;
    if (edge == EDGE_WRAP)
        return modulo(coordinate, extent);
    if (edge != EDGE_REFLECT)
        return OUTSIDE;
    int64_t period = max_i64(2 * (extent - 1), 1);
    int64_t phase = modulo(coordinate, period);
    return phase < extent ? phase : period - phase;
}

static int64_t read_index(const Strided *indices, bk_dtype dtype, const int64_t *position,
                          int64_t extent) {
    size_t offset = (size_t)strided_index(indices, position) * indices->size;
    int64_t index;
    ref_cast(dtype, BK_I64, (const char *)indices->elements + offset, &index, 1);
    return index_as_coordinate(dtype, index, extent);
}

int64_t read_start(const Node *node, int axis, const Strided *operands) {
    int input = node->view->coordinates[axis].start_input;
    int64_t start;
    ref_cast(node->inputs[input]->dtype, BK_I64, operands[input].elements, &start, 1);
    return view_clamp_start(node, axis, start);
}

int64_t ref_locate(const Node *node, const Strided *operands, const int64_t *position) {
    const bk_shape *source = &node->inputs[0]->shape;
    int64_t index = 0;
    for (int axis = 0; axis < source->rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        int64_t extent = source->dims[axis];
        int64_t coordinate = rule->start_input ? read_start(node, axis, operands) : rule->start;
        if (rule->kind == COORDINATE_LINEAR)
            coordinate += rule->step * position[rule->from];
        else if (rule->kind == COORDINATE_INDEXED)
            coordinate = read_index(&operands[rule->from], node->inputs[rule->from]->dtype,
                                    position, extent);
        coordinate = apply_edge(node->attributes.view.edge, coordinate, extent);
        if (coordinate == OUTSIDE)
            return OUTSIDE;
        index = index * extent + coordinate;
    }
    return index;
}

bool ref_view(const Node *node, const void *const *inputs, void *result, bk_error *error) {
    Strided operands[MAX_VIEW_INPUTS] = {0};
    for (int i = 1; i < node->input_count; i++)
        operands[i] = strided_broadcast(node->inputs[i], inputs[i], &node->shape);
    size_t size = dtype_size(node->dtype);
    int64_t position[BK_MAX_RANK] = {0};
    for (int64_t i = 0; i < node->count; i++) {
        int64_t index = ref_locate(node, operands, position);
        if (index != OUTSIDE)
            copy_element(result, i, inputs[0], index, size);
        else if (node->attributes.view.edge == EDGE_FILL)
            copy_element(result, i, inputs[1], strided_index(&operands[1], position), size);
        else
            return FAIL(error, BK_ERROR_INDEX, "an index is out of range");
        advance_position(&node->shape, position);
    }
    return true;
}

void ref_update(const Node *node, const void *const *inputs, void *result) {
    const Node *values = node->inputs[1];
    Strided starts[MAX_VIEW_INPUTS] = {0};
    for (int i = 2; i < node->input_count; i++)
        starts[i].elements = inputs[i];
    memcpy(result, inputs[0], node_bytes(node));
    int64_t position[BK_MAX_RANK] = {0};
    for (int64_t i = 0; i < values->count; i++) {
        copy_element(result, ref_locate(node, starts, position), inputs[1], i,
                     dtype_size(node->dtype));
        advance_position(&values->shape, position);
    }
}
