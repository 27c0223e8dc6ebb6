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
#define DTYPE(id, type_class, size, digits, bits, name, numpy, ...) {name, TYPE(id)}, {numpy, TYPE(id)},
#include "base/dtype_table.h"
#undef DTYPE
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
