/* C's operators and OpenCL's functions, with C's conversions where those differ from Beck's. */
#ifndef BECK_PEAKSTREAM_ELEMENTWISE_HPP
#define BECK_PEAKSTREAM_ELEMENTWISE_HPP

#include <optional>
#include <string_view>

#include "beck/peakstream/array.hpp"

namespace beck::peakstream {

namespace impl {

/* ArrayExp, if there are that many operands, all are arrays or numbers, and one is an array. */
template <std::size_t Arity, typename... Operands>
using Applied = std::enable_if_t<sizeof...(Operands) == Arity && (is_array<Operands> || ...) &&
                                     ((is_array<Operands> || std::is_arithmetic_v<Operands>)&&...),
                                 ArrayExp>;

/* The type in which operands meet. bk_dtype lists the types in C's order of conversion. */
class Meeting {
  public:
    template <typename... Operands> explicit Meeting(const Operands &...operands) {
        (add(operands), ...);
    }

    /* A number never widens a float array. */
    bk_dtype dtype() const {
        return arrays_ >= BK_F32 ? arrays_ : std::max(arrays_, numbers_);
    }

    /* Takes no handle unless it must cast. `spare` keeps that to the end of the expression. */
    const Array &convert(const Array &x, std::optional<Array> &&spare = std::nullopt) const {
        return is_mixed_ || arrays_ != dtype() ? spare.emplace(as_type(x, dtype())) : x;
    }
    template <typename T> Operand convert(T number) const {
        if (std::is_integral_v<T> && dtype() == BK_U32)
            return static_cast<std::uint32_t>(number);
        return number;
    }

  private:
    void add(const Array &x) {
        const bk_dtype own = x.dtype();
        is_mixed_ |= has_array_ && own != arrays_;
        arrays_ = has_array_ ? std::max(arrays_, own) : own;
        has_array_ = true;
    }
    template <typename T> void add([[maybe_unused]] T number) {
        if constexpr (std::is_floating_point_v<T>)
            numbers_ = std::max(numbers_, std::is_same_v<T, float> ? BK_F32 : BK_F64);
        else if constexpr (std::is_same_v<T, std::uint32_t>)
            numbers_ = std::max(numbers_, number > INT32_MAX ? BK_U32 : BK_I32);
    }

    bk_dtype arrays_ = BK_I32, numbers_ = BK_I32;
    bool has_array_ = false, is_mixed_ = false;
};

/* The second operand of these is a count, which has no say in the result's type. */
constexpr bool takes_count(std::string_view op) {
    return op == "shift_left" || op == "shift_right" || op == "rotate";
}
constexpr bool takes_exponent(std::string_view op) {
    return op == "ldexp" || op == "pown" || op == "rootn";
}

/* A truth value is an int, as in C. */
inline Array as_number(Array x) {
    return x.dtype() == BK_BOOL ? cast(x, BK_I32) : std::move(x);
}

template <typename... Operands> Array apply_plain(const char *op, const Operands &...operands) {
    const Meeting meeting(operands...);
    return as_number(elementwise(op, meeting.convert(operands)...));
}

inline Array array_of(bk_context, const Array &x, bk_dtype dtype) {
    return as_type(x, dtype);
}
template <typename T> Array array_of(bk_context cx, T number, bk_dtype dtype) {
    return scalar(cx, dtype, number);
}

template <bool TakesCount, bool TakesExponent, typename... Operands>
ArrayExp apply(const char *op, const Operands &...operands) {
    if constexpr (TakesCount || TakesExponent) {
        auto scale = [op](bk_context cx, const auto &x, const auto &count) {
            const bk_dtype dtype = Meeting(x).dtype();
            return elementwise(op, array_of(cx, x, dtype),
                               array_of(cx, count, TakesCount ? dtype : BK_I32));
        };
        return compute(scale, operands...);
    } else {
        return compute([op](bk_context, const auto &...each) { return apply_plain(op, each...); },
                       operands...);
    }
}

} // namespace impl

#define BK_APPLY(op, ...) \
    impl::apply<impl::takes_count(#op), impl::takes_exponent(#op)>(#op, __VA_ARGS__)

#define BK_FUNCTION(name, arity)                                          \
    template <typename... Operands>                                       \
    impl::Applied<arity, Operands...> name(const Operands &...operands) { \
        return BK_APPLY(name, operands...);                               \
    }
BK_EACH_OPENCL_OP(BK_FUNCTION)
#undef BK_FUNCTION

#define BK_BINARY(name, op)                                                                 \
    template <typename A, typename B> impl::Applied<2, A, B> name(const A &a, const B &b) { \
        return BK_APPLY(op, a, b);                                                          \
    }
#define BK_OPERATOR(symbol, op) BK_BINARY(operator symbol, op)
BK_EACH_BINARY_OPERATOR(BK_OPERATOR)
BK_BINARY(min, minimum)
BK_BINARY(max, maximum)
#undef BK_OPERATOR
#undef BK_BINARY

#define BK_OPERATOR(symbol, op)                                          \
    template <typename A, typename B, typename = impl::Applied<2, A, B>, \
              typename = std::enable_if_t<impl::is_array<A>>>            \
    A &operator symbol##=(A &a, const B &b) {                            \
        return a = BK_APPLY(op, a, b);                                   \
    }
BK_EACH_ARITHMETIC_OPERATOR(BK_OPERATOR)
#undef BK_OPERATOR

inline ArrayExp operator+(const ArrayExp &a) {
    return a;
}
inline ArrayExp operator-(const ArrayExp &a) {
    return BK_APPLY(neg, a);
}
inline ArrayExp operator~(const ArrayExp &a) {
    return BK_APPLY(bit_not, a);
}
inline ArrayExp operator!(const ArrayExp &a) {
    return BK_APPLY(logical_not, a);
}

/* Under `using namespace std`, these are chosen over its templates for operands of one type. */
#define BK_SAME_TYPES(head, Type)                                           \
    head ArrayExp min(const Type &a, const Type &b) {                       \
        return BK_APPLY(minimum, a, b);                                     \
    }                                                                       \
    head ArrayExp max(const Type &a, const Type &b) {                       \
        return BK_APPLY(maximum, a, b);                                     \
    }                                                                       \
    head ArrayExp clamp(const Type &a, const Type &low, const Type &high) { \
        return BK_APPLY(clamp, a, low, high);                               \
    }
BK_SAME_TYPES(inline, ArrayExp)
BK_SAME_TYPES(template <typename T>, TypedArray<T>)
#undef BK_SAME_TYPES
#undef BK_APPLY

/* `a` where the condition is not zero, and `b` elsewhere. */
template <typename A, typename B>
impl::Applied<3, ArrayExp, A, B> cond(const ArrayExp &condition, const A &a, const B &b) {
    auto choose = [](bk_context, const Array &test, const auto &x, const auto &y) {
        const impl::Meeting meeting(x, y);
        return impl::as_type(beck::select(test, meeting.convert(x), meeting.convert(y)),
                             meeting.dtype());
    };
    return impl::compute(choose, condition, a, b);
}

} // namespace beck::peakstream

#endif
