/* Writing and reading the small arrays of these tests. */
#pragma once

#include "support/support.h"

/* An array of the listed elements: listed(cx, BK_F32, float, BK_SHAPE(2), 1, 2). */
#define listed(cx, dtype, type, shape, ...) bk_from(cx, dtype, shape, BK_ITEMS(type, __VA_ARGS__))

/* The elements of an array, to be freed. */
static inline void *elements_of(bk_array x) {
    size_t bytes = (size_t)bk_size(x) * bk_dtype_size(bk_dtype_of(x));
    void *data = must_allocate(bytes, 1);
    assert_int_equal(bk_read(x, data, bytes), BK_OK);
    return data;
}
