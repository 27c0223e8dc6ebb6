#include "graph/promotion.h"

#include "base/dtype.h"

static bool has(TypeSet types, bk_dtype dtype) {
    return types & type_set_of(dtype);
}

bk_dtype promote_types(TypeSet types) {
    /* bk_dtype ascends so that the last type holds the others, but for mixed signs. */
    bk_dtype last = (bk_dtype)(31 - __builtin_clz(types));
    bool has_signed = has(types, BK_I32) || has(types, BK_I64);
    if (has_signed && last == BK_U32)
        return BK_I64;
    if (has_signed && last == BK_U64)
        return BK_F64;
    return last;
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
