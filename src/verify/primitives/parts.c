#include "verify/primitives/parts.h"

#include "base/dtype.h"
#include "ref/ref.h"

enum { MOST_INPUTS = 3 };

Node reshaped(const Node *node, bk_shape shape) {
    Node copy = *node;
    copy.shape = shape;
    copy.count = shape_count(&shape);
    return copy;
}

const Region *output_region(const Trial *trial, const Region *arrays) {
    return &arrays[array_number(trial->step, ARGUMENT_OUTPUT, 0)];
}

void *read_run(const Trial *trial, const Region *region, bk_dtype dtype, int64_t first,
               int64_t count, bk_error *error) {
    size_t size = dtype_size(dtype);
    return region_read(trial->problem->arena, region, (size_t)first * size, (size_t)count * size,
                       error);
}

void *read_at(const Trial *trial, const Region *region, bk_dtype dtype, Indices at,
              bk_error *error) {
    size_t size = dtype_size(dtype);
    Reader reader = {.arena = trial->problem->arena};
    void *values = arena_allocate(reader.arena, (size_t)at.count * size);
    return reader_gather(&reader, region, (Layout){size, size, 0}, at, values, error) ? values
                                                                                      : NULL;
}

void *interpret_part(const Trial *trial, Node part, const bk_shape *shapes,
                     const void *const *elements, bk_error *error) {
    Node inputs[MOST_INPUTS] = {0}, *pointers[MOST_INPUTS];
    for (int i = 0; i < part.input_count; i++) {
        inputs[i] = reshaped(part.inputs[i], shapes[i]);
        pointers[i] = &inputs[i];
    }
    part.inputs = pointers;
    void *result = arena_allocate(trial->problem->arena, node_bytes(&part));
    return ref_compute(&part, elements, result, error) ? result : NULL;
}

void *interpret_start(const Trial *trial, const Region *arrays, Node part, bk_error *error) {
    const void *elements[MOST_INPUTS] = {0};
    bk_shape shapes[MOST_INPUTS];
    for (int i = 0; i < part.input_count; i++) {
        shapes[i] = part.shape;
        elements[i] = read_run(trial, &arrays[i], part.inputs[i]->dtype, 0, part.count, error);
        if (!elements[i])
            return NULL;
    }
    return interpret_part(trial, part, shapes, elements, error);
}

void expect_elements(Trial *trial, Indices at, const void *values) {
    const Node *node = problem_output(trial->problem, 0);
    size_t size = dtype_size(node->dtype);
    LIST_PUSH(trial->problem->arena, trial->expectations,
              (Expectation){node, array_number(trial->step, ARGUMENT_OUTPUT, 0),
                            (Layout){size, size, 0}, at, values, false});
}
