/* Each op of elementwise.h under its own name, and C's operators. Scalars mix with arrays. */
#ifndef BECK_CPP_ELEMENTWISE_HPP
#define BECK_CPP_ELEMENTWISE_HPP

#include "beck/cpp/array.hpp"
#include "beck/cpp/op_list.hpp"

namespace beck {

namespace detail {

/* Array, if there are that many operands, all are arrays or scalars, and one is an array. */
template <std::size_t Arity, typename... Operands>
using Applied =
    std::enable_if_t<sizeof...(Operands) == Arity && (std::is_base_of_v<Array, Operands> || ...) &&
                         (std::is_convertible_v<Operands, Operand> && ...),
                     Array>;

} // namespace detail

/* Applies an op that is chosen at run time. */
template <typename... Operands>
detail::Applied<sizeof...(Operands), Operands...> elementwise(const char *name,
                                                              const Operands &...operands) {
    const bk_operand list[] = {Operand(operands)...};
    return detail::record(bk_apply_at, name, int{sizeof...(operands)}, list);
}

#define BK_FUNCTION(name, arity)                                            \
    template <typename... Operands>                                         \
    detail::Applied<arity, Operands...> name(const Operands &...operands) { \
        return elementwise(#name, operands...);                             \
    }
BK_EACH_OP(BK_FUNCTION)
#undef BK_FUNCTION

#define BK_OPERATOR(symbol, name)                                      \
    template <typename A, typename B>                                  \
    detail::Applied<2, A, B> operator symbol(const A &a, const B &b) { \
        return name(a, b);                                             \
    }
BK_EACH_BINARY_OPERATOR(BK_OPERATOR)
#undef BK_OPERATOR

#define BK_OPERATOR(symbol, name)                                  \
    template <typename B, typename = detail::Applied<2, Array, B>> \
    Array &operator symbol##=(Array &a, const B &b) {              \
        return a = name(a, b);                                     \
    }
BK_EACH_ARITHMETIC_OPERATOR(BK_OPERATOR)
#undef BK_OPERATOR

inline Array operator+(const Array &a) {
    return a;
}
inline Array operator-(const Array &a) {
    return neg(a);
}
inline Array operator~(const Array &a) {
    return bit_not(a);
}
inline Array operator!(const Array &a) {
    return logical_not(a);
}

/* NumPy's `base ** exponent`, as bk_power. */
template <typename A, typename B> detail::Applied<2, A, B> power(const A &base, const B &exponent) {
    const Operand operands[] = {base, exponent};
    return detail::record(bk_power_at, &operands[0], &operands[1]);
}

/* Under `using namespace std`, this is chosen over std::clamp. */
inline Array clamp(const Array &a, const Array &low, const Array &high) {
    return elementwise("clamp", a, low, high);
}

} // namespace beck

#endif
