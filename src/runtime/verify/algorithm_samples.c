/*
 * An algorithm's elements cannot be had one by one. But the start of a scan or of a compaction, and
 * the first rows of a sort, follow from the start of the input; a stretch of a long sorted row must
 * be in order; and a scatter's last values, if they replace, stay where they land.
 */
#include "runtime/verify/samples.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "ref/ref.h"

enum {
    SCAN_ELEMENTS = 70000, /* past the first piece of any layout */
    SORT_ELEMENTS = 1 << 14,
    WINDOW = 512,
    WINDOW_COUNT = 4,
    ELEMENT_ALIGNMENT = 8
};

static void expect(Trial *trial, Indices at, const void *values) {
    const Node *node = problem_output(trial->problem, 0);
    size_t size = dtype_size(node->dtype);
    LIST_PUSH(trial->problem->arena, trial->expectations,
              (Expectation){node, array_number(trial->step, ARGUMENT_OUTPUT, 0),
                            (Layout){size, size, 0}, at, values, false});
}

/* The same node over other elements. */
static Node reshaped(const Node *node, bk_shape shape) {
    Node copy = *node;
    copy.shape = shape;
    copy.count = shape_count(&shape);
    return copy;
}

static void *read_run(const Trial *trial, const Region *region, bk_dtype dtype, int64_t first,
                      int64_t count, bk_error *error) {
    size_t size = dtype_size(dtype);
    return region_read(trial->problem->arena, region, (size_t)first * size, (size_t)count * size,
                       error);
}

/* Interprets `part`, whose inputs are the leading elements of the real ones. */
static bool expect_start(Trial *trial, const Region *arrays, Node part, bk_shape input_shape,
                         bk_error *error) {
    Node inputs[2] = {0}, *pointers[2];
    const void *elements[2] = {0};
    for (int i = 0; i < part.input_count; i++) {
        inputs[i] = reshaped(part.inputs[i], input_shape);
        pointers[i] = &inputs[i];
        elements[i] = read_run(trial, &arrays[i], inputs[i].dtype, 0, inputs[i].count, error);
        if (!elements[i])
            return false;
    }
    part.inputs = pointers;
    void *result = arena_allocate(trial->problem->arena, node_bytes(&part));
    if (!ref_compute(&part, elements, result, error))
        return false;
    if (part.kind == NODE_COMPACT) {
        part.count = 0;
        for (int64_t i = 0; i < inputs[0].count; i++)
            part.count += ((const uint8_t *)elements[0])[i];
    }
    expect(trial, (Indices){part.count, NULL}, result);
    return true;
}

static bool expect_scan(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int64_t length = node->shape.dims[node->attributes.scan.axis];
    int64_t inner = strides[node->attributes.scan.axis], rows = SCAN_ELEMENTS / inner;
    int64_t lines = min_i64(max_i64(rows / length, 1), node->count / length / inner);
    Node part = reshaped(node, (bk_shape){3, {lines, min_i64(rows, length), inner}});
    part.attributes.scan.axis = 1;
    return rows == 0 || expect_start(trial, arrays, part, part.shape, error);
}

static int64_t row_length(const Node *sort) {
    return sort->shape.dims[sort->shape.rank - 1];
}

/* Of duplicate targets the last wins, so the last values are gone through from the end. */
static bool expect_last_values(Trial *trial, const Region *arrays, const Node *node,
                               bk_error *error) {
    Arena *arena = trial->problem->arena;
    const Node *targets = node->inputs[1];
    int64_t first = max_i64(targets->count - WINDOW, 0) / ELEMENT_ALIGNMENT * ELEMENT_ALIGNMENT;
    int64_t count = targets->count - first, kept = 0;
    bool has_one = node->inputs[2]->count == 1;
    const void *raw = read_run(trial, &arrays[1], targets->dtype, first, count, error);
    const void *values = raw ? read_run(trial, &arrays[2], node->dtype, has_one ? 0 : first,
                                        has_one ? 1 : count, error)
                             : NULL;
    if (!values)
        return false;
    int64_t *all = ARENA_NEW(arena, int64_t, count), *places = ARENA_NEW(arena, int64_t, count);
    void *winners = ARENA_NEW(arena, uint64_t, count);
    ref_cast(targets->dtype, BK_I64, raw, all, count);
    for (int64_t i = count - 1; i >= 0; i--) {
        int64_t seen = 0;
        while (seen < kept && places[seen] != all[i])
            seen++;
        if (all[i] < 0 || seen < kept)
            continue;
        copy_element(winners, kept, values, has_one ? 0 : i, dtype_size(node->dtype));
        places[kept++] = all[i];
    }
    expect(trial, (Indices){kept, places}, winners);
    return true;
}

bool expect_of_algorithm(Trial *trial, const Region *arrays, bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    if (node->kind == NODE_SCAN)
        return expect_scan(trial, arrays, node, error);
    if (node->kind == NODE_SCATTER)
        return node->attributes.scatter.adds || expect_last_values(trial, arrays, node, error);
    bk_shape shape = {1, {min_i64(node->inputs[0]->count, SCAN_ELEMENTS)}};
    if (node->kind == NODE_SORT)
        shape = (bk_shape){
            2, {min_i64(node->count, SORT_ELEMENTS) / row_length(node), row_length(node)}};
    return shape.dims[0] == 0 || expect_start(trial, arrays, reshaped(node, shape), shape, error);
}

/* The keys of a window of positions. One outside the row is expected to be 0, and so is reported.
 */
static const void *read_keys(Trial *trial, const Region *source, int64_t *positions,
                             bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    size_t size = dtype_size(node->inputs[0]->dtype);
    for (int i = 0; i < WINDOW; i++)
        if (positions[i] < 0 || positions[i] >= row_length(node))
            positions[i] = 0;
    Reader reader = {.arena = trial->problem->arena};
    void *keys = arena_allocate(reader.arena, WINDOW * size);
    return reader_gather(&reader, source, (Layout){size, size, 0}, (Indices){WINDOW, positions},
                         keys, error)
               ? keys
               : NULL;
}

/* Sorting the window again must change nothing. */
static bool expect_window(Trial *trial, const Region *arrays, int64_t first, bk_error *error) {
    Arena *arena = trial->problem->arena;
    const Node *node = problem_output(trial->problem, 0);
    const Region *output = &arrays[array_number(trial->step, ARGUMENT_OUTPUT, 0)];
    void *found = read_run(trial, output, node->dtype, first, WINDOW, error);
    const void *keys = found && node->attributes.sort.gives_indices
                           ? read_keys(trial, arrays, found, error)
                           : found;
    Node part = reshaped(node, (bk_shape){1, {WINDOW}});
    part.attributes.sort.gives_indices = true;
    int64_t order[WINDOW], *places = ARENA_NEW(arena, int64_t, WINDOW);
    if (!keys || !ref_compute(&part, &keys, order, error))
        return false;
    void *sorted = ARENA_NEW(arena, uint64_t, WINDOW);
    for (int i = 0; i < WINDOW; i++) {
        places[i] = first + i;
        copy_element(sorted, i, found, order[i], dtype_size(node->dtype));
    }
    expect(trial, (Indices){WINDOW, places}, sorted);
    return true;
}

bool expect_order(Trial *trial, const Region *arrays, bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    if (node->kind != NODE_SORT || row_length(node) <= SORT_ELEMENTS)
        return true;
    int64_t spacing = (row_length(node) - WINDOW) / (WINDOW_COUNT - 1);
    for (int i = 0; i < WINDOW_COUNT; i++)
        if (!expect_window(trial, arrays, i * spacing / ELEMENT_ALIGNMENT * ELEMENT_ALIGNMENT,
                           error))
            return false;
    return true;
}
