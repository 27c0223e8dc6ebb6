/* The start of a scan follows from a part of its input, and a later stretch from the result before
 * it. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "verify/primitives/parts.h"

static bool expect_start(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int64_t length = node->shape.dims[node->attributes.scan.axis];
    int64_t inner = strides[node->attributes.scan.axis], rows = LONG_PART / inner;
    int64_t lines = min_i64(max_i64(rows / length, 1), node->count / length / inner);
    Node part = reshaped(node, (bk_shape){3, {lines, min_i64(rows, length), inner}});
    part.attributes.scan.axis = 1;
    if (rows == 0)
        return true;
    const void *result = interpret_start(trial, arrays, part, error);
    if (result)
        expect_elements(trial, (Indices){part.count, NULL}, result);
    return result != NULL;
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
    const char *result = interpret_part(trial, pair, &pair.shape, (const void *[]){rows}, error);
    return result ? result + (size_t)count * size : NULL;
}

/* In the last line. */
static bool expect_stretch(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    int64_t strides[BK_MAX_RANK];
    shape_strides(&node->shape, strides);
    int64_t length = node->shape.dims[node->attributes.scan.axis];
    int64_t stride = strides[node->attributes.scan.axis], start = last_stretch_start(node, length);
    int64_t first = node->count - 1 - (length - 1 - start) * stride;
    Indices at =
        spaced_indices(trial->problem->arena, first, min_i64(length - start, WINDOW), stride);
    Node part = reshaped(node, (bk_shape){1, {at.count}});
    part.attributes.scan.axis = 0;
    const void *source = read_at(trial, arrays, node->inputs[0]->dtype, at, error);
    const void *values = source ? interpret_part(trial, part, &part.shape, &source, error) : NULL;
    if (values && start > 0) {
        Indices before = spaced_indices(
            trial->problem->arena, node->attributes.scan.exclusive ? first : first - stride, 1, 1);
        const void *carry =
            read_at(trial, output_region(trial, arrays), node->dtype, before, error);
        values = carry ? carry_into(trial, node, carry, values, at.count, error) : NULL;
    }
    if (values)
        expect_elements(trial, at, values);
    return values != NULL;
}

const PrimitiveChecks scan_checks = {.expect_before = expect_start, .expect_after = expect_stretch};
