#include "base/dtype.h"

const DtypeInfo dtype_infos[DTYPE_COUNT] = {
#define DTYPE(id, type_class, size, digits, bits, name, numpy, value, memory, ...) \
    [id] = {CLASS_##type_class, size, digits, bits, name, numpy, #value, #memory, __VA_ARGS__},
#include "base/dtype_table.h"
#undef DTYPE
};

const char *bk_dtype_name(bk_dtype dtype) {
    return (unsigned)dtype < DTYPE_COUNT ? dtype_infos[dtype].name : NULL;
}

size_t bk_dtype_size(bk_dtype dtype) {
    return (unsigned)dtype < DTYPE_COUNT ? dtype_size(dtype) : 0;
}

static int width_of(bk_dtype dtype) {
    return 8 * dtype_infos[dtype].size;
}

/* A float has IEEE's layout, in which the sign takes the room of the significand's first digit. */
int dtype_max_exponent(bk_dtype dtype) {
    int digits = dtype_digits(dtype);
    return dtype_is_float(dtype) ? 1 << (width_of(dtype) - digits - 1) : digits;
}

uint64_t dtype_sign_bit(bk_dtype dtype) {
    return (uint64_t)(dtype_is_float(dtype) || dtype_is_signed(dtype)) << (width_of(dtype) - 1);
}

bool dtype_holds(bk_dtype wide, bk_dtype narrow) {
    return dtype_digits(wide) >= dtype_digits(narrow) &&
           dtype_max_exponent(wide) >= dtype_max_exponent(narrow) &&
           (dtype_is_float(wide) || !dtype_is_float(narrow)) &&
           (dtype_sign_bit(wide) || !dtype_sign_bit(narrow));
}

static uint64_t float_with_exponent(bk_dtype dtype, int exponent) {
    int bias = dtype_max_exponent(dtype) - 1;
    return (uint64_t)(exponent + bias) << (dtype_digits(dtype) - 1);
}

uint64_t dtype_one_bits(bk_dtype dtype) {
    return dtype_is_float(dtype) ? float_with_exponent(dtype, 0) : 1;
}

uint64_t dtype_least_bits(bk_dtype dtype) {
    return dtype_sign_bit(dtype) | (dtype_is_float(dtype) ? dtype_greatest_bits(dtype) : 0);
}

uint64_t dtype_greatest_bits(bk_dtype dtype) {
    return dtype_is_float(dtype) ? float_with_exponent(dtype, dtype_max_exponent(dtype))
                                 : dtype_highest(dtype);
}

int64_t dtype_signed_value(bk_dtype dtype, uint64_t bits) {
    uint64_t sign = dtype_sign_bit(dtype);
    return (int64_t)((bits ^ sign) - sign);
}
