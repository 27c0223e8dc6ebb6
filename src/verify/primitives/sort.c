/* A short sorted row follows from a part of the input, and a window of a long one must be
 * in order. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "ref/ref.h"
#include "verify/primitives/parts.h"

enum { WINDOW_COUNT = 4 };

static int64_t row_length(const Node *sort) {
    return sort->shape.dims[sort->shape.rank - 1];
}

static bool expect_last_row(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    Indices at =
        spaced_indices(trial->problem->arena, node->count - row_length(node), row_length(node), 1);
    Node part = reshaped(node, (bk_shape){1, {at.count}});
    const void *row = read_at(trial, arrays, node->inputs[0]->dtype, at, error);
    const void *sorted = row ? interpret_part(trial, part, &part.shape, &row, error) : NULL;
    if (sorted)
        expect_elements(trial, at, sorted);
    return sorted != NULL;
}

static bool expect_short_rows(Trial *trial, const Region *arrays, const Node *node,
                              bk_error *error) {
    int64_t rows = min_i64(node->count, SHORT_PART) / row_length(node);
    if (rows == 0)
        return true;
    Node part = reshaped(node, (bk_shape){2, {rows, row_length(node)}});
    const void *result = interpret_start(trial, arrays, part, error);
    if (result)
        expect_elements(trial, (Indices){part.count, NULL}, result);
    return result && expect_last_row(trial, arrays, node, error);
}

/* The keys of a window of positions. One outside the row becomes 0, and so is reported. */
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
    Indices at = spaced_indices(trial->problem->arena, row * row_length(node) + first, WINDOW, 1);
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
    expect_elements(trial, at, sorted);
    return true;
}

static bool expect_windows(Trial *trial, const Region *arrays, const Node *node, bk_error *error) {
    if (row_length(node) <= SHORT_PART)
        return true;
    int64_t last_row = node->count / row_length(node) - 1, last_first = row_length(node) - WINDOW;
    for (int i = 0; i < WINDOW_COUNT; i++)
        if (!expect_window(trial, arrays, i * last_row / (WINDOW_COUNT - 1),
                           i * last_first / (WINDOW_COUNT - 1), error))
            return false;
    return true;
}

const PrimitiveChecks sort_checks = {.expect_before = expect_short_rows,
                                     .expect_after = expect_windows};
