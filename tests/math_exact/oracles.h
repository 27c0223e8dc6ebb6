/* What the exact ops and the casts should give, worked out without src/math. */
#pragma once

#include "cases.h"

/* For bool and the integer types, in arithmetic that does not overflow. The caller wraps it. */
Wide integer_oracle(Op op, bk_dtype type, Wide a, Wide b, Wide c);
/* For f32 and f64, from MPFR and the C library. Integers and bools pass as doubles too. */
double float_oracle(Op op, bk_dtype type, double a, double b, double c);

/* Rounded once, by MPFR. */
double nearest_float(bk_dtype type, long double value);
/* The nearest value of an integer type. */
Wide saturated(bk_dtype type, Wide value);
/* Whether `op` is a comparison, and if so its answer. A long double holds every element exactly. */
bool comparison_oracle(Op op, long double a, long double b, bool *answer);
