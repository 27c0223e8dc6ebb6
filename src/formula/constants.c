#include "formula/constants.h"

#include <math.h>

#include "base/numbers.h"

/* clang-format off */
#define REAL(number) {.kind = VALUE_SCALAR, .operand = {BK_OPERAND_FLOAT, {.f = (number)}}}
#define TRUTH(truth) {.kind = VALUE_SCALAR, .operand = {BK_OPERAND_BOOL, {.u = (truth)}}}
#define TYPE(type)   {.kind = VALUE_TYPE, .dtype = (type)}
#define NONE         {.kind = VALUE_NONE}

static const struct {
    const char *name;
    Value value;
} constants[] = {
    {"pi",    REAL(M_PI)},     {"e",       REAL(M_E)},
    {"inf",   REAL(INFINITY)}, {"nan",     REAL(NAN)},
    {"true",  TRUTH(1)},       {"True",    TRUTH(1)},
    {"false", TRUTH(0)},       {"False",   TRUTH(0)},
    {"None",  NONE},           {"newaxis", NONE},
    {"bool",  TYPE(BK_BOOL)},
    {"u8",    TYPE(BK_U8)},    {"uint8",   TYPE(BK_U8)},
    {"i32",   TYPE(BK_I32)},   {"int32",   TYPE(BK_I32)},
    {"u32",   TYPE(BK_U32)},   {"uint32",  TYPE(BK_U32)},
    {"i64",   TYPE(BK_I64)},   {"int64",   TYPE(BK_I64)},
    {"u64",   TYPE(BK_U64)},   {"uint64",  TYPE(BK_U64)},
    {"f32",   TYPE(BK_F32)},   {"float32", TYPE(BK_F32)},
    {"f64",   TYPE(BK_F64)},   {"float64", TYPE(BK_F64)},
};
/* clang-format on */

int constant_named(Span name) {
    for (int i = 0; i < COUNT_OF(constants); i++)
        if (span_is(name, constants[i].name))
            return i;
    return -1;
}

Value constant_value(int constant) {
    return constants[constant].value;
}

void constants_offer(Suggestion *suggestion) {
    for (int i = 0; i < COUNT_OF(constants); i++)
        suggestion_offer(suggestion, span_of(constants[i].name));
}
