#include "graph/promotion.h"

#include <limits.h>
#include <stdatomic.h>

/* For each set of types, 1 + its promotion once that is known. Threads may race freely. */
static _Atomic uint8_t promotions[1 << DTYPE_COUNT];

static bool has(TypeSet types, bk_dtype dtype) {
    return types & type_set_of(dtype);
}

static bool holds_all(bk_dtype wide, TypeSet types) {
    for (bk_dtype type = 0; (int)type < DTYPE_COUNT; type++)
        if (has(types, type) && !dtype_holds(wide, type))
            return false;
    return true;
}

__attribute__((noinline)) static bk_dtype work_out_promotion(TypeSet types) {
    TypeSet floats = types_of_class(CLASS_FLOAT), candidates = types & floats ? floats : ~floats;
    bk_dtype best = BK_F64;
    int fewest_digits = INT_MAX;
    for (bk_dtype type = 0; (int)type < DTYPE_COUNT; type++) {
        if (has(candidates, type) && holds_all(type, types & candidates) &&
            dtype_digits(type) < fewest_digits) {
            best = type;
            fewest_digits = dtype_digits(type);
        }
    }
    atomic_store_explicit(&promotions[types], (uint8_t)(1 + best), memory_order_relaxed);
    return best;
}

bk_dtype promote_types(TypeSet types) {
    int known = atomic_load_explicit(&promotions[types], memory_order_relaxed);
    return known ? (bk_dtype)(known - 1) : work_out_promotion(types);
}

bk_dtype scalar_type(const bk_operand *scalar) {
    switch (scalar->kind) {
    case BK_OPERAND_BOOL:
        return BK_BOOL;
    case BK_OPERAND_FLOAT:
        return BK_F64;
    case BK_OPERAND_UNSIGNED:
        return scalar->as.u > INT64_MAX ? BK_U64 : BK_I64;
    default:
        return BK_I64;
    }
}

bk_dtype promote_with_scalars(TypeSet arrays, TypeSet scalars) {
    if (!arrays) /* Beside a huge integer, a small one must be unsigned or fail to fit. */
        return promote_types(has(scalars, BK_U64) ? scalars & ~type_set_of(BK_I64) : scalars);
    bk_dtype type = promote_types(arrays);
    return has(scalars, BK_F64) && !dtype_is_float(type) ? BK_F64 : type;
}

bool promote_for_domain(OpDomain domain, bk_dtype *type) {
    bool is_float = dtype_is_float(*type);
    if (domain == DOMAIN_FLAGS)
        *type = BK_BOOL;
    else if (domain == DOMAIN_FLOATS && !is_float)
        *type = BK_F64;
    else if ((domain == DOMAIN_NUMBERS || domain == DOMAIN_INTEGERS) && *type == BK_BOOL)
        *type = BK_I32;
    return !is_float || (domain != DOMAIN_INTEGERS && domain != DOMAIN_BITS);
}

bk_dtype sum_type(bk_dtype dtype) {
    if (dtype_is_float(dtype))
        return dtype;
    return dtype == BK_BOOL || dtype_is_signed(dtype) ? BK_I64 : BK_U64;
}
