#include "oracles.h"

#include "base/dtype.h"
#include "support/framework.h"

static int width_of(bk_dtype type) {
    return 8 * (int)dtype_size(type);
}

static Wide least(Wide a, Wide b) {
    return a < b ? a : b;
}

static Wide greatest(Wide a, Wide b) {
    return a > b ? a : b;
}

Wide saturated(bk_dtype type, Wide value) {
    Wide span = (Wide)1 << width_of(type), low = type == BK_I32 || type == BK_I64 ? -span / 2 : 0;
    return least(greatest(value, low), low + span - 1);
}

/* Modulo 2^128, which only u64 needs. */
static UnsignedWide product(Wide a, Wide b) {
    return (UnsignedWide)a * (UnsignedWide)b;
}

static UnsignedWide power(Wide a, Wide n) {
    UnsignedWide result = 1;
    for (UnsignedWide square = (UnsignedWide)a; n > 0; n /= 2, square *= square)
        result *= n % 2 ? square : 1;
    return result;
}

static Wide saturated_mad(bk_dtype type, Wide a, Wide b, Wide c) {
    if (type == BK_U64 && product(a, b) > UINT64_MAX)
        return UINT64_MAX;
    return saturated(type, a * b + c);
}

static Wide bitwise(Op op, int width, Wide a, Wide b) {
    int count = (int)((b % width + width) % width);
    UnsignedWide bits = (UnsignedWide)a % ((UnsignedWide)1 << width);
    switch (op) {
    case OP_logical_and:
    case OP_bit_and:
        return a & b;
    case OP_logical_or:
    case OP_bit_or:
        return a | b;
    case OP_logical_xor:
    case OP_bit_xor:
        return a ^ b;
    case OP_logical_not:
    case OP_bit_not:
        return -1 - a;
    case OP_shift_left:
        return (Wide)(bits << count);
    case OP_shift_right:
        return a >> count;
    case OP_rotate:
        return (Wide)((bits << count) + (bits << count >> width));
    case OP_popcount:
        return __builtin_popcountll((uint64_t)bits);
    case OP_clz:
        return bits ? __builtin_clzll((uint64_t)bits) - (64 - width) : width;
    default:
        fail_with("%s has no integer oracle", op_infos[op].name);
    }
}

static Wide widening(Op op, bk_dtype type, Wide a, Wide b, Wide c) {
    switch (op) {
    case OP_abs_diff:
        return greatest(a - b, b - a);
    case OP_add_sat:
        return saturated(type, a + b);
    case OP_sub_sat:
        return saturated(type, a - b);
    case OP_mad_sat:
        return saturated_mad(type, a, b, c);
    case OP_hadd:
        return (a + b) >> 1;
    case OP_rhadd:
        return (a + b + 1) >> 1;
    case OP_mul_hi:
        return (Wide)(product(a, b) >> width_of(type));
    case OP_mad_hi:
        return (Wide)(product(a, b) >> width_of(type)) + c;
    default:
        return bitwise(op, width_of(type), a, b);
    }
}

Wide integer_oracle(Op op, bk_dtype type, Wide a, Wide b, Wide c) {
    bool answer = false;
    if (comparison_oracle(op, (long double)a, (long double)b, &answer))
        return answer;
    switch (op) {
    case OP_add:
        return a + b;
    case OP_sub:
        return a - b;
    case OP_mul:
    case OP_mul24:
        return (Wide)product(a, b);
    case OP_fma:
    case OP_mad:
    case OP_mad24:
        return (Wide)(product(a, b) + (UnsignedWide)c);
    case OP_div:
        return b ? a / b : 0;
    case OP_rem:
        return b ? a % b : 0;
    case OP_floor_div:
        return b ? (a - (a % b + b) % b) / b : 0;
    case OP_mod:
        return b ? (a % b + b) % b : 0;
    case OP_ipow:
        return b >= 0 ? (Wide)power(a, b) : a == 1 || a == -1 ? (Wide)power(a, -b) : 0;
    case OP_neg:
        return -a;
    case OP_abs:
        return greatest(a, -a);
    case OP_sign:
        return least(greatest(a, -1), 1);
    case OP_minimum:
        return least(a, b);
    case OP_maximum:
        return greatest(a, b);
    case OP_clamp:
        return least(greatest(a, b), c);
    case OP_select:
        return a ? b : c;
    default:
        return widening(op, type, a, b, c);
    }
}
