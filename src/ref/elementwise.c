#include "ref/elementwise.h"

#include <string.h>

#define LOOPS plain_loops
#define EACH_ELEMENT
#include "ref/element_loops.inc"

const ElementLoops *fastest_loops(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return &plain_loops;
#endif
    return &vector_loops;
}

void ref_apply(Op op, bk_dtype type, const void *const *operands, void *result, int64_t count) {
    plain_loops.ops[op][type](operands, result, count);
}

void ref_cast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count) {
    plain_loops.casts[from][to](&source, result, count);
}

DEFINE_LOOP(bitcast_f32_u32, 1, u32, OPERAND(0, f32))
DEFINE_LOOP(bitcast_f64_u64, 1, u64, OPERAND(0, f64))

void ref_bitcast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count) {
    if (from == BK_F32 && to != from)
        loop_bitcast_f32_u32(&source, result, count);
    else if (from == BK_F64 && to != from)
        loop_bitcast_f64_u64(&source, result, count);
    else if (count > 0)
        memmove(result, source, (size_t)count * dtype_size(from));
}
