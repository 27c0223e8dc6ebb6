/* Reading a part of a real launch's arrays, and interpreting a primitive on that part alone. */
#pragma once

#include "verify/primitives/checks.h"

enum {
    LONG_PART = 70000, /* past the first piece of any layout */
    SHORT_PART = 1 << 14,
    WINDOW = 512
};

/* The same node over other elements. */
Node reshaped(const Node *node, bk_shape shape);
const Region *output_region(const Trial *trial, const Region *arrays);

/* Each of these gives NULL after an error. */
void *read_run(const Trial *trial, const Region *region, bk_dtype dtype, int64_t first,
               int64_t count, bk_error *error);
void *read_at(const Trial *trial, const Region *region, bk_dtype dtype, Indices at,
              bk_error *error);
/* The result of `part` for inputs of these shapes and elements. */
void *interpret_part(const Trial *trial, Node part, const bk_shape *shapes,
                     const void *const *elements, bk_error *error);
/* The same, for inputs that are the leading elements of the real ones. */
void *interpret_start(const Trial *trial, const Region *arrays, Node part, bk_error *error);

/* Expects these elements of the launch's result. */
void expect_elements(Trial *trial, Indices at, const void *values);
