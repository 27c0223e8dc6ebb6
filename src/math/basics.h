/* The exact operations, as m_<name>_<type>. */
#pragma once

#include "math/generic.h"

#define GENERIC_FILE "math/integer_basics.inc"
#include "math/each_integer.h"
#define GENERIC_FILE "math/whole_numbers.inc"
#include "math/each_integer.h"

#define GENERIC_FILE "math/float_basics.inc"
#include "math/each_float.h"
#define GENERIC_FILE "math/float_exact.inc"
#include "math/each_float.h"

#define T flag
#include "math/whole_numbers.inc"
#undef T

FN flag m_select_flag(flag condition, flag a, flag b) {
    return m_select_i32(condition, a, b);
}

FN flag m_minimum_flag(flag a, flag b) {
    return a & b;
}

FN flag m_maximum_flag(flag a, flag b) {
    return a | b;
}

FN flag m_bit_not_flag(flag a) {
    return a ^ 1;
}
