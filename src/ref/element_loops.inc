/* Defines the ElementLoops that LOOPS names. EACH_ELEMENT goes before each elementwise loop. */
#include "graph/op_functions.h"
#include "math/random.h"
#include "ref/each_draw.h"
#include "ref/element_loops.h"

/* From the name of a value type to its type in memory, and to its bk_dtype. */
#define STORED(type) PASTE(Stored_, type)
#define DTYPE_OF(type) PASTE(DTYPE_OF_, type)
#define DTYPE(id, type_class, size, digits, bits, name, numpy, value, memory, ...) \
    typedef memory Stored_##value;                                                 \
    enum { DTYPE_OF_##value = (id) };
#include "base/dtype_table.h"
#undef DTYPE

#define LOOP_OF(function) PASTE(loop_, function)
#define OPERAND(number, type) ((const STORED(type) *)own[number])[i]
/* The pointers are copied so that no store can be thought to change them. */
/* clang-format off */
#define DEFINE_LOOP(function, arity, type, ...)                                               \
    static void LOOP_OF(function)(const void *const *operands, void *result, int64_t count) { \
        const void *const own[] = {operands[0], operands[(arity) / 2], operands[(arity) - 1]}; \
        EACH_ELEMENT                                                                          \
        for (int64_t i = 0; i < count; i++)                                                   \
            ((STORED(type) *)result)[i] = (STORED(type))function(__VA_ARGS__);                \
    }
/* clang-format on */

#define OPERANDS_1(signature) OPERAND(0, FIRST_TYPE(signature))
#define OPERANDS_2(signature) OPERANDS_1(signature), OPERAND(1, SECOND_TYPE(signature))
#define OPERANDS_3(signature) OPERANDS_2(signature), OPERAND(2, T)
#define TYPED_OP(name, arity, signature, expression) \
    DEFINE_LOOP(OP_FUNCTION(name), arity, RESULT_TYPE(signature), OPERANDS_##arity(signature))
#include "graph/typed_ops.h"

#define CAST_FUNCTION(to) PASTE(PASTE(cast_, T), _##to)
#define CAST(to) DEFINE_LOOP(CAST_FUNCTION(to), 1, to, OPERAND(0, T))
#include "ref/each_cast.h"

#define DEFINE_DRAW(name, type, place)                                                        \
    static void draw_##name(const uint64_t key[3], uint64_t first, void *result, int count) { \
        random_strip_##name(key[0], key[1], key[2], first, result, count);                    \
    }
DRAWS(DEFINE_DRAW)
#define DRAW_ENTRY(name, type, place) place = draw_##name,

#define GENERIC_FILE "ref/chains.inc"
#include "math/each_float.h"

/* clang-format off */
const ElementLoops LOOPS = {
    .ops = {
#define TYPED_OP(name, ...) [OP_##name][DTYPE_OF(T)] = LOOP_OF(OP_FUNCTION(name)),
#include "graph/typed_ops.h"
    },
    .casts = {
#define CAST(to) [DTYPE_OF(T)][DTYPE_OF(to)] = LOOP_OF(CAST_FUNCTION(to)),
#include "ref/each_cast.h"
    },
    .draws = {DRAWS(DRAW_ENTRY)},
    .chains = {[BK_F32] = chain_f32, [BK_F64] = chain_f64},
    .sparse_rows = {[BK_F32] = sparse_rows_f32, [BK_F64] = sparse_rows_f64}};
/* clang-format on */
