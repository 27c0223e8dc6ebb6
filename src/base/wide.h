/* Integers of 128 bits, which hold every i64 and u64, and their sums and differences. */
#pragma once

#include "beck/types.h"

__extension__ typedef __int128 Wide;

/* Whether i64 or u64 holds it. */
static inline bool wide_fits(Wide value) {
    return value >= INT64_MIN && value <= UINT64_MAX;
}

/* For a value that fits. It is unsigned only if it must be. */
static inline bk_operand wide_to_operand(Wide value) {
    return value > INT64_MAX ? bk_operand_of_unsigned((uint64_t)value)
                             : bk_operand_of_signed((int64_t)value);
}

/* False unless the operand is a scalar, whole and within range. */
bool wide_of_whole(bk_operand operand, Wide *value);

typedef struct {
    char text[sizeof "-170141183460469231731687303715884105728"];
} WideText;

WideText wide_text(Wide value);
