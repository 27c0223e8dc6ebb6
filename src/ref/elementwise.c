#include "ref/elementwise.h"

#include <string.h>

#include "base/dtype.h"
#include "graph/op_functions.h"

/* From the name of a value type to its type in memory, and to its bk_dtype. */
#define STORED(type) PASTE(Stored_, type)
#define DTYPE_OF(type) PASTE(DTYPE_OF_, type)
#define DTYPE(id, type_class, size, digits, bits, name, numpy, value, memory, ...) \
    typedef memory Stored_##value;                                                 \
    enum { DTYPE_OF_##value = (id) };
#include "base/dtype_table.h"
#undef DTYPE

typedef void Loop(const void *const *operands, void *result, int64_t count);

#define LOOP_OF(function) PASTE(loop_, function)
#define OPERAND(number, type) ((const STORED(type) *)operands[number])[i]
#define DEFINE_LOOP(function, type, ...)                                                      \
    static void LOOP_OF(function)(const void *const *operands, void *result, int64_t count) { \
        for (int64_t i = 0; i < count; i++)                                                   \
            ((STORED(type) *)result)[i] = (STORED(type))function(__VA_ARGS__);                \
    }

#define OPERANDS_1(signature) OPERAND(0, FIRST_TYPE(signature))
#define OPERANDS_2(signature) OPERANDS_1(signature), OPERAND(1, SECOND_TYPE(signature))
#define OPERANDS_3(signature) OPERANDS_2(signature), OPERAND(2, T)
#define TYPED_OP(name, arity, signature, expression) \
    DEFINE_LOOP(OP_FUNCTION(name), RESULT_TYPE(signature), OPERANDS_##arity(signature))
#include "graph/typed_ops.h"

static Loop *const op_loops[OP_COUNT][DTYPE_COUNT] = {
#define TYPED_OP(name, ...) [OP_##name][DTYPE_OF(T)] = LOOP_OF(OP_FUNCTION(name)),
#include "graph/typed_ops.h"
};

void ref_apply(Op op, bk_dtype type, const void *const *operands, void *result, int64_t count) {
    op_loops[op][type](operands, result, count);
}

#define CAST_FUNCTION(to) PASTE(PASTE(cast_, T), _##to)
#define CAST(to) DEFINE_LOOP(CAST_FUNCTION(to), to, OPERAND(0, T))
#include "ref/each_cast.h"

static Loop *const cast_loops[DTYPE_COUNT][DTYPE_COUNT] = {
#define CAST(to) [DTYPE_OF(T)][DTYPE_OF(to)] = LOOP_OF(CAST_FUNCTION(to)),
#include "ref/each_cast.h"
};

void ref_cast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count) {
    cast_loops[from][to](&source, result, count);
}

DEFINE_LOOP(bitcast_f32_u32, u32, OPERAND(0, f32))
DEFINE_LOOP(bitcast_f64_u64, u64, OPERAND(0, f64))

void ref_bitcast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count) {
    if (from == BK_F32 && to != from)
        loop_bitcast_f32_u32(&source, result, count);
    else if (from == BK_F64 && to != from)
        loop_bitcast_f64_u64(&source, result, count);
    else if (count > 0)
        memmove(result, source, (size_t)count * dtype_size(from));
}
