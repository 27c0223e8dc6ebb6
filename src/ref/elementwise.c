#include "ref/elementwise.h"

#include <string.h>

#include "base/dtype.h"
#include "graph/op_functions.h"

#define STORED(type) PASTE(STORED_, type)
#define STORED_flag u8
#define STORED_u8 u8
#define STORED_i32 i32
#define STORED_u32 u32
#define STORED_i64 i64
#define STORED_u64 u64
#define STORED_f32 f32
#define STORED_f64 f64

#define DTYPE(type) PASTE(DTYPE_, type)
#define DTYPE_flag BK_BOOL
#define DTYPE_u8 BK_U8
#define DTYPE_i32 BK_I32
#define DTYPE_u32 BK_U32
#define DTYPE_i64 BK_I64
#define DTYPE_u64 BK_U64
#define DTYPE_f32 BK_F32
#define DTYPE_f64 BK_F64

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
#define TYPED_OP(name, ...) [OP_##name][DTYPE(T)] = LOOP_OF(OP_FUNCTION(name)),
#include "graph/typed_ops.h"
};

void ref_apply(Op op, bk_dtype type, const void *const *operands, void *result, int64_t count) {
    op_loops[op][type](operands, result, count);
}

/* clang-format off */
#define CASTS_FROM(X, from) \
    X(from, flag) X(from, u8) X(from, i32) X(from, u32) \
    X(from, i64) X(from, u64) X(from, f32) X(from, f64)
#define CASTS(X) \
    CASTS_FROM(X, flag) CASTS_FROM(X, u8) CASTS_FROM(X, i32) CASTS_FROM(X, u32) \
    CASTS_FROM(X, i64) CASTS_FROM(X, u64) CASTS_FROM(X, f32) CASTS_FROM(X, f64)
/* clang-format on */

#define CAST_LOOP(from, to) DEFINE_LOOP(cast_##from##_##to, to, OPERAND(0, from))
CASTS(CAST_LOOP)

#define CAST_ENTRY(from, to) [DTYPE(from)][DTYPE(to)] = loop_cast_##from##_##to,
static Loop *const cast_loops[DTYPE_COUNT][DTYPE_COUNT] = {CASTS(CAST_ENTRY)};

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
