/*
 * An algorithm's elements cannot be had one by one. But the start of a scan, either end of a
 * compaction, and a short sorted row follow from a part of the input; a later stretch of a scan
 * follows from the result before it; a stretch of a long sorted row must be in order; and a
 * scatter's last values stay where they land, or are added to all others with the same target.
 */
#include "verify/samples.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/elementwise.h"
#include "ref/ref.h"

enum {
    SCAN_ELEMENTS = 70000, /* past the first piece of any layout */
    SORT_ELEMENTS = 1 << 14,
    MOST_INPUTS = 3,
    WINDOW = 512,
    WINDOW_COUNT = 4,
    ELEMENT_ALIGNMENT = 8,
    /* A scatter that adds has all its targets read, so many at a time. */
    TARGET_STRETCH = 1 << 16,
    MOST_ADDED_VALUES = 1 << 20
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

static Indices spaced(const Trial *trial, int64_t first, int64_t count, int64_t stride) {
    int64_t *places = ARENA_NEW(trial->problem->arena, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        places[i] = first + i * stride;
    return (Indices){count, places};
}

static void *read_at(const Trial *trial, const Region *region, bk_dtype dtype, Indices at,
                     bk_error *error) {
    size_t size = dtype_size(dtype);
    Reader reader = {.arena = trial->problem->arena};
    void *values = arena_allocate(reader.arena, (size_t)at.count * size);
    return reader_gather(&reader, region, (Layout){size, size, 0}, at, values, error) ? values
                                                                                      : NULL;
}

static const Region *output_region(const Trial *trial, const Region *arrays) {
    return &arrays[array_number(trial->step, ARGUMENT_OUTPUT, 0)];
}

/* The result of `part` for inputs of these shapes and elements, or NULL. */
static void *interpret(const Trial *trial, Node part, const bk_shape *shapes,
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

static int64_t count_true(const uint8_t *mask, int64_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        kept += mask[i];
    return kept;
}

/* Interprets `part`, whose inputs are the leading elements of the real ones. */
static bool expect_start(Trial *trial, const Region *arrays, Node part, bk_shape input_shape,
                         bk_error *error) {
    const void *elements[MOST_INPUTS] = {0};
    for (int i = 0; i < part.input_count; i++) {
        elements[i] =
            read_run(trial, &arrays[i], part.inputs[i]->dtype, 0, shape_count(&input_shape), error);
        if (!elements[i])
            return false;
    }
    const void *result =
        interpret(trial, part, (bk_shape[]){input_shape, input_shape}, elements, error);
    int64_t count =
        part.kind == NODE_COMPACT ? count_true(elements[0], shape_count(&input_shape)) : part.count;
    if (result)
        expect(trial, (Indices){count, NULL}, result);
    return result != NULL;
}

static bool expect_compaction_end(Trial *trial, const Region *arrays, const Node *node,
                                  bk_error *error) {
    int64_t count = min_i64(node->inputs[0]->count, SORT_ELEMENTS);
    Indices at = spaced(trial, node->inputs[0]->count - count, count, 1);
    const uint8_t *mask = read_at(trial, &arrays[0], BK_BOOL, at, error);
    const void *values = mask && node->input_count > 1
                             ? read_at(trial, &arrays[1], node->dtype, at, error)
                             : at.items;
    if (!mask || !values)
        return false;
    void *kept = ARENA_NEW(trial->problem->arena, uint64_t, count);
    int64_t kept_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (mask[i])
            copy_element(kept, kept_count++, values, i, dtype_size(node->dtype));
    expect(trial, spaced(trial, node->count - kept_count, kept_count, 1), kept);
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

/* The last place near which a stretch follows from the one result before it. A float that is
 * rounded has more carries than that, except in the last of its line's largest parts. */
static int64_t last_stretch_start(const Node *node, int64_t length) {
    Fold fold = node->attributes.scan.fold;
    if (!dtype_is_float(node->dtype) || fold == FOLD_MIN || fold == FOLD_MAX || length <= WINDOW)
        return max_i64(length - WINDOW, 0);
    int64_t part = SCAN_RADIX;
    while (part * SCAN_RADIX < length)
        part *= SCAN_RADIX;
    return (length - 1) / part * part;
}

/* Folds one value with each of several, as a scan of two rows. */
static const void *carry_into(const Trial *trial, const Node *node, const void *carry,
                              const void *values, int64_t count, bk_error *error) {
    size_t size = dtype_size(node->dtype);
    void *rows = arena_allocate(trial->problem->arena, 2 * (size_t)count * size);
    for (int64_t i = 0; i < count; i++) {
        copy_element(rows, i, carry, 0, size);
        copy_element(rows, count + i, values, i, size);
    }
    Node source = *node, pair = reshaped(node, (bk_shape){2, {2, count}});
    pair.inputs = (Node *[]){&source};
    pair.attributes.scan.axis = 0;
    pair.attributes.scan.exclusive = false;
    const char *result = interpret(trial, pair, &pair.shape, (const void *[]){rows}, error);
    return result ? result + (size_t)count * size : NULL;
}

/* In the last line. */
static bool expect_scan_stretch(Trial *trial, const Region *arrays, const Node *node,
                                bk_error *error) {
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int64_t length = node->shape.dims[node->attributes.scan.axis];
    int64_t stride = strides[node->attributes.scan.axis], start = last_stretch_start(node, length);
    int64_t first = node->count - 1 - (length - 1 - start) * stride;
    Indices at = spaced(trial, first, min_i64(length - start, WINDOW), stride);
    Node part = reshaped(node, (bk_shape){1, {at.count}});
    part.attributes.scan.axis = 0;
    const void *source = read_at(trial, arrays, node->inputs[0]->dtype, at, error);
    const void *values = source ? interpret(trial, part, &part.shape, &source, error) : NULL;
    if (values && start > 0) {
        Indices before =
            spaced(trial, node->attributes.scan.exclusive ? first : first - stride, 1, 1);
        const void *carry =
            read_at(trial, output_region(trial, arrays), node->dtype, before, error);
        values = carry ? carry_into(trial, node, carry, values, at.count, error) : NULL;
    }
    if (values)
        expect(trial, at, values);
    return values != NULL;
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

/* The last target that is not dropped, and its values from the last back. */
typedef struct {
    int64_t target;
    LIST(uint64_t) values;
} Addends;

/* It stops short if they are too many. */
static bool find_addends(const Trial *trial, const Region *arrays, const Node *node,
                         Addends *addends, bk_error *error) {
    Arena *arena = trial->problem->arena;
    const Node *targets = node->inputs[1];
    size_t target_size = dtype_size(targets->dtype), size = dtype_size(node->dtype);
    void *places = arena_allocate(arena, TARGET_STRETCH * target_size);
    void *values = arena_allocate(arena, TARGET_STRETCH * size);
    bool has_one = node->inputs[2]->count == 1;
    for (int64_t end = targets->count, first; end > 0 && addends->values.count <= MOST_ADDED_VALUES;
         end = first) {
        first = (end - 1) / TARGET_STRETCH * TARGET_STRETCH;
        size_t count = (size_t)(end - first);
        if (!region_copy(&arrays[1], (size_t)first * target_size, count * target_size, places,
                         error) ||
            !region_copy(&arrays[2], has_one ? 0 : (size_t)first * size,
                         has_one ? size : count * size, values, error))
            return false;
        for (int64_t i = end - first - 1; i >= 0; i--) {
            int64_t place = targets->dtype == BK_I32 ? ((const int32_t *)places)[i]
                                                     : ((const int64_t *)places)[i];
            addends->target = addends->target < 0 ? place : addends->target;
            if (place < 0 || place != addends->target)
                continue;
            uint64_t value = 0;
            copy_element(&value, 0, values, has_one ? 0 : i, size);
            LIST_PUSH(arena, addends->values, value);
        }
    }
    return true;
}

static bool expect_last_sum(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    Addends addends = {.target = -1};
    if (!find_addends(trial, arrays, node, &addends, error))
        return false;
    int64_t count = addends.values.count;
    if (count == 0 || count > MOST_ADDED_VALUES)
        return true;
    void *values = ARENA_NEW(trial->problem->arena, uint64_t, count);
    for (int64_t i = 0; i < count; i++)
        copy_element(values, i, &addends.values.items[count - 1 - i], 0, dtype_size(node->dtype));
    Indices place = spaced(trial, addends.target, 1, 1);
    const void *base = read_at(trial, &arrays[0], node->dtype, place, error);
    const bk_shape shapes[] = {{1, {1}}, {1, {count}}, {1, {count}}};
    const void *elements[] = {base, ARENA_NEW(trial->problem->arena, int64_t, count), values};
    const void *sum =
        base ? interpret(trial, reshaped(node, shapes[0]), shapes, elements, error) : NULL;
    if (sum)
        expect(trial, place, sum);
    return sum != NULL;
}

static bool expect_last_row(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    Indices at = spaced(trial, node->count - row_length(node), row_length(node), 1);
    Node part = reshaped(node, (bk_shape){1, {at.count}});
    const void *row = read_at(trial, arrays, node->inputs[0]->dtype, at, error);
    const void *sorted = row ? interpret(trial, part, &part.shape, &row, error) : NULL;
    if (sorted)
        expect(trial, at, sorted);
    return sorted != NULL;
}

static bool expect_compaction(Trial *trial, const Region *arrays, const Node *node,
                              bk_error *error) {
    bk_shape shape = {1, {min_i64(node->inputs[0]->count, SCAN_ELEMENTS)}};
    return expect_start(trial, arrays, reshaped(node, shape), shape, error) &&
           expect_compaction_end(trial, arrays, node, error);
}

static bool expect_sort(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    bk_shape shape = {2,
                      {min_i64(node->count, SORT_ELEMENTS) / row_length(node), row_length(node)}};
    return shape.dims[0] == 0 ||
           (expect_start(trial, arrays, reshaped(node, shape), shape, error) &&
            expect_last_row(trial, arrays, node, error));
}

bool expect_of_algorithm(Trial *trial, const Region *arrays, bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    switch (node->kind) {
    case NODE_SCAN:
        return expect_scan(trial, arrays, node, error);
    case NODE_SORT:
        return expect_sort(trial, arrays, node, error);
    case NODE_COMPACT:
        return expect_compaction(trial, arrays, node, error);
    case NODE_SCATTER:
        return node->attributes.scatter.adds ? expect_last_sum(trial, arrays, node, error)
                                             : expect_last_values(trial, arrays, node, error);
    CASE_LEAF:
    CASE_FUSED:
    case NODE_UPDATE:
    CASE_LOOP:
    CASE_OPAQUE:
        break;
    }
    return true;
}

/* The keys of a window of positions. One outside the row is expected to be 0, and so is reported.
 */
static const void *read_keys(Trial *trial, const Region *source, int64_t row, int64_t *positions,
                             bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    int64_t places[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        if (positions[i] < 0 || positions[i] >= row_length(node))
            positions[i] = 0;
        places[i] = row * row_length(node) + positions[i];
    }
    return read_at(trial, source, node->inputs[0]->dtype, (Indices){WINDOW, places}, error);
}

/* Sorting the window again must change nothing. */
static bool expect_window(Trial *trial, const Region *arrays, int64_t row, int64_t first,
                          bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    Indices at = spaced(trial, row * row_length(node) + first, WINDOW, 1);
    void *found = read_at(trial, output_region(trial, arrays), node->dtype, at, error);
    const void *keys = found && node->attributes.sort.gives_indices
                           ? read_keys(trial, arrays, row, found, error)
                           : found;
    Node part = reshaped(node, (bk_shape){1, {WINDOW}});
    part.attributes.sort.gives_indices = true;
    int64_t order[WINDOW];
    if (!keys || !ref_compute(&part, &keys, order, error))
        return false;
    void *sorted = ARENA_NEW(trial->problem->arena, uint64_t, WINDOW);
    for (int i = 0; i < WINDOW; i++)
        copy_element(sorted, i, found, order[i], dtype_size(node->dtype));
    expect(trial, at, sorted);
    return true;
}

bool expect_of_algorithm_result(Trial *trial, const Region *arrays, bk_error *error) {
    const Node *node = problem_output(trial->problem, 0);
    if (node->kind == NODE_SCAN)
        return expect_scan_stretch(trial, arrays, node, error);
    if (node->kind != NODE_SORT || row_length(node) <= SORT_ELEMENTS)
        return true;
    int64_t last_row = node->count / row_length(node) - 1, last_first = row_length(node) - WINDOW;
    for (int i = 0; i < WINDOW_COUNT; i++)
        if (!expect_window(trial, arrays, i * last_row / (WINDOW_COUNT - 1),
                           i * last_first / (WINDOW_COUNT - 1), error))
            return false;
    return true;
}
