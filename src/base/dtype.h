/* Facts about the element types. */
#pragma once

#include <string.h>

#include "beck/types.h"

enum { DTYPE_COUNT = BK_F64 + 1 };

static inline size_t dtype_size(bk_dtype dtype) {
    static const uint8_t sizes[DTYPE_COUNT] = {1, 1, 4, 4, 8, 8, 4, 8};
    return sizes[dtype];
}

static inline bool dtype_is_float(bk_dtype dtype) {
    return dtype == BK_F32 || dtype == BK_F64;
}

static inline bool dtype_is_signed(bk_dtype dtype) {
    return dtype == BK_I32 || dtype == BK_I64;
}

static inline bool dtype_is_integer(bk_dtype dtype) {
    return dtype != BK_BOOL && !dtype_is_float(dtype);
}

/* to[place] = from[index], for elements of any type's size. */
static inline void copy_element(void *to, int64_t place, const void *from, int64_t index,
                                size_t size) {
    if (size == 8)
        memcpy((char *)to + place * 8, (const char *)from + index * 8, 8);
    else if (size == 4)
        memcpy((char *)to + place * 4, (const char *)from + index * 4, 4);
    else
        ((char *)to)[place] = ((const char *)from)[index];
}

/* The C type of a value in src/math and in kernels, which also ends the names of its functions. */
const char *dtype_value_type(bk_dtype dtype);
/* The C type of an element in memory. It differs only for bool: a `flag` is stored as a `u8`. */
const char *dtype_memory_type(bk_dtype dtype);

/* The room to allow for a value of this type in a kernel's own arrays and structs. */
static inline int dtype_value_room(bk_dtype dtype) {
    return dtype_size(dtype) == 8 ? 8 : 4;
}
