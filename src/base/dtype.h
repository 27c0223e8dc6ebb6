/* The element types, as data, and what follows from a type's row in dtype_table.h. */
#pragma once

#include <string.h>

#include "beck/types.h"

enum {
#define DTYPE(id, ...) ROW_OF_##id,
#include "base/dtype_table.h"
#undef DTYPE
    DTYPE_COUNT
};

typedef enum { CLASS_BOOL, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_FLOAT } DtypeClass;

typedef struct {
    DtypeClass type_class;
    int size;
    int digits;    /* binary ones: of an integer's greatest value, or of a float's significand */
    bk_dtype bits; /* the unsigned type of the same size */
    const char *name, *numpy;   /* its own, and NumPy's */
    const char *value, *memory; /* see dtype_value_type and dtype_memory_type */
    const char *c, *opencl;     /* its names in those languages, as in a user's kernel */
    char npy_kind;
    uint8_t dlpack_code;
} DtypeInfo;

extern const DtypeInfo dtype_infos[DTYPE_COUNT];

/* Bit t stands for the element type t. */
typedef uint32_t TypeSet;

static inline TypeSet type_set_of(bk_dtype dtype) {
    return 1U << dtype;
}

/* This folds to a constant, which recording an op tests faster than it would read a row. */
static inline TypeSet types_of_class(DtypeClass wanted) {
    TypeSet types = 0;
#define DTYPE(id, type_class, ...) types |= (TypeSet)(CLASS_##type_class == wanted) << (id);
#include "base/dtype_table.h"
#undef DTYPE
    return types;
}

static inline size_t dtype_size(bk_dtype dtype) {
    return (size_t)dtype_infos[dtype].size;
}

static inline bool dtype_is_float(bk_dtype dtype) {
    return types_of_class(CLASS_FLOAT) >> dtype & 1;
}

static inline bool dtype_is_signed(bk_dtype dtype) {
    return types_of_class(CLASS_SIGNED) >> dtype & 1;
}

static inline bool dtype_is_integer(bk_dtype dtype) {
    return (types_of_class(CLASS_UNSIGNED) | types_of_class(CLASS_SIGNED)) >> dtype & 1;
}

static inline int dtype_digits(bk_dtype dtype) {
    return dtype_infos[dtype].digits;
}

/* The type in which to move elements without looking at them. */
static inline bk_dtype dtype_bits_type(bk_dtype dtype) {
    return dtype_infos[dtype].bits;
}

/* A type whose sums and products have the same bits, and never overflow in C. */
static inline bk_dtype dtype_wrapping_type(bk_dtype dtype) {
    return dtype_is_signed(dtype) ? dtype_bits_type(dtype) : dtype;
}

/* The C type of a value in src/math and in kernels, which also ends the names of its functions. */
static inline const char *dtype_value_type(bk_dtype dtype) {
    return dtype_infos[dtype].value;
}

/* The C type of an element in memory. It differs only for bool: a `flag` is stored as a `u8`. */
static inline const char *dtype_memory_type(bk_dtype dtype) {
    return dtype_infos[dtype].memory;
}

/* The room to allow for a value of this type in a kernel's own arrays and structs. */
static inline int dtype_value_room(bk_dtype dtype) {
    return dtype_size(dtype) == 8 ? 8 : 4;
}

/* The greatest value of a type that is not a float. */
static inline uint64_t dtype_highest(bk_dtype dtype) {
    return UINT64_MAX >> (64 - dtype_digits(dtype));
}

/* 2 to this power is the first that is beyond the type's range. */
int dtype_max_exponent(bk_dtype dtype);
/* Whether every value of `narrow` is one of `wide`. */
bool dtype_holds(bk_dtype wide, bk_dtype narrow);

/* Below, an element is given as its bytes and then zeros. A float's extremes are its infinities. */
uint64_t dtype_one_bits(bk_dtype dtype);
uint64_t dtype_least_bits(bk_dtype dtype);
uint64_t dtype_greatest_bits(bk_dtype dtype);

/* 0 for a type without negative values. */
uint64_t dtype_sign_bit(bk_dtype dtype);
/* The value of an element of a signed type. */
int64_t dtype_signed_value(bk_dtype dtype, uint64_t bits);

/* to[place] = from[index], for elements of any type's size. */
static inline void copy_element(void *to, int64_t place, const void *from, int64_t index,
                                size_t size) {
    if (size == 8)
        memcpy((char *)to + place * 8, (const char *)from + index * 8, 8);
    else if (size == 4)
        memcpy((char *)to + place * 4, (const char *)from + index * 4, 4);
    else if (size == 2)
        memcpy((char *)to + place * 2, (const char *)from + index * 2, 2);
    else
        ((char *)to)[place] = ((const char *)from)[index];
}
