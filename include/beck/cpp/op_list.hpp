/* The lists from which beck.hpp and peakstream.hpp make their elementwise functions. */
#ifndef BECK_CPP_OP_LIST_HPP
#define BECK_CPP_OP_LIST_HPP

/* clang-format off */
/* OP(name, arity) for each op that bk_op_name lists. elementwise.h describes them. */
#define BK_EACH_OP(OP)                                                                             \
    BK_EACH_OPENCL_OP(OP) OP(add, 2) OP(sub, 2) OP(mul, 2) OP(div, 2) OP(rem, 2) OP(neg, 1)        \
    OP(minimum, 2) OP(maximum, 2) OP(eq, 2) OP(ne, 2) OP(lt, 2) OP(le, 2) OP(gt, 2) OP(ge, 2)      \
    OP(logical_and, 2) OP(logical_or, 2) OP(logical_xor, 2) OP(logical_not, 1) OP(select, 3)       \
    OP(bit_and, 2) OP(bit_or, 2) OP(bit_xor, 2) OP(bit_not, 1) OP(shift_left, 2)                   \
    OP(shift_right, 2) OP(popcount, 1) OP(normal_cdf, 1) OP(normal_quantile, 1)                    \
    OP(floor_div, 2) OP(mod, 2) OP(ipow, 2)

/* Those that are functions of OpenCL C 1.1. */
#define BK_EACH_OPENCL_OP(OP)                                                                      \
    OP(abs, 1) OP(sign, 1) OP(sqrt, 1) OP(fma, 3) OP(mad, 3) OP(clamp, 3) OP(rotate, 2)            \
    OP(clz, 1) OP(abs_diff, 2) OP(add_sat, 2) OP(sub_sat, 2) OP(mad_sat, 3) OP(hadd, 2)            \
    OP(rhadd, 2) OP(mul_hi, 2) OP(mad_hi, 3) OP(mul24, 2) OP(mad24, 3) OP(floor, 1) OP(ceil, 1)    \
    OP(trunc, 1) OP(round, 1) OP(rint, 1) OP(fabs, 1) OP(copysign, 2) OP(fdim, 2)                  \
    OP(nextafter, 2) OP(nan, 1) OP(ldexp, 2) OP(ilogb, 1) OP(logb, 1) OP(fmin, 2) OP(fmax, 2)      \
    OP(minmag, 2) OP(maxmag, 2) OP(mix, 3) OP(step, 2) OP(smoothstep, 3) OP(degrees, 1)            \
    OP(radians, 1) OP(isnan, 1) OP(isinf, 1) OP(isfinite, 1) OP(isnormal, 1) OP(signbit, 1)        \
    OP(isequal, 2) OP(isnotequal, 2) OP(isless, 2) OP(islessequal, 2) OP(isgreater, 2)             \
    OP(isgreaterequal, 2) OP(islessgreater, 2) OP(isordered, 2) OP(isunordered, 2) OP(exp, 1)      \
    OP(exp2, 1) OP(exp10, 1) OP(expm1, 1) OP(log, 1) OP(log2, 1) OP(log10, 1) OP(log1p, 1)         \
    OP(pow, 2) OP(powr, 2) OP(pown, 2) OP(rootn, 2) OP(rsqrt, 1) OP(cbrt, 1) OP(hypot, 2)          \
    OP(fmod, 2) OP(remainder, 2) OP(sin, 1) OP(cos, 1) OP(tan, 1) OP(sinpi, 1) OP(cospi, 1)        \
    OP(tanpi, 1) OP(asin, 1) OP(acos, 1) OP(atan, 1) OP(atan2, 2) OP(asinpi, 1) OP(acospi, 1)      \
    OP(atanpi, 1) OP(atan2pi, 2) OP(sinh, 1) OP(cosh, 1) OP(tanh, 1) OP(asinh, 1) OP(acosh, 1)     \
    OP(atanh, 1) OP(erf, 1) OP(erfc, 1) OP(tgamma, 1) OP(lgamma, 1)

/* OP(symbol, name) for the operators that also combine with assignment, as in +=. */
#define BK_EACH_ARITHMETIC_OPERATOR(OP)                                                            \
    OP(+, add) OP(-, sub) OP(*, mul) OP(/, div) OP(%, rem) OP(&, bit_and) OP(|, bit_or)            \
    OP(^, bit_xor) OP(<<, shift_left) OP(>>, shift_right)

#define BK_EACH_BINARY_OPERATOR(OP)                                                                \
    BK_EACH_ARITHMETIC_OPERATOR(OP) OP(==, eq) OP(!=, ne) OP(<, lt) OP(<=, le) OP(>, gt)           \
    OP(>=, ge) OP(&&, logical_and) OP(||, logical_or)
/* clang-format on */

#endif
