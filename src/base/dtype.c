#include "base/dtype.h"

static const char *const names[DTYPE_COUNT] = {"bool", "u8",  "i32", "u32",
                                               "i64",  "u64", "f32", "f64"};

const char *bk_dtype_name(bk_dtype dtype) {
    return (unsigned)dtype < DTYPE_COUNT ? names[dtype] : NULL;
}

size_t bk_dtype_size(bk_dtype dtype) {
    return (unsigned)dtype < DTYPE_COUNT ? dtype_size(dtype) : 0;
}

const char *dtype_value_type(bk_dtype dtype) {
    return dtype == BK_BOOL ? "flag" : names[dtype];
}

const char *dtype_memory_type(bk_dtype dtype) {
    return names[dtype == BK_BOOL ? BK_U8 : dtype];
}
