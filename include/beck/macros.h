/*
 * The machinery behind the API's macros. An operation `bk_name(...)` is a macro over an exported
 * function `bk_name_at(site, ...)`, so that errors can name the caller's line and C scalars can
 * stand for arrays. Every macro evaluates each argument once.
 */
#ifndef BECK_MACROS_H
#define BECK_MACROS_H

#include "beck/types.h"

#define BK_STRING_(text) #text
#define BK_STRING(text) BK_STRING_(text)
#define BK_JOIN_(a, b) a##b
#define BK_JOIN(a, b) BK_JOIN_(a, b)

/* The `site` argument: a string that outlives the context, or NULL. */
#define BK_HERE __FILE__ ":" BK_STRING(__LINE__)

/* The number of arguments, from 1 to 16. */
#define BK_COUNT(...) \
    BK_COUNT_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define BK_COUNT_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count

/* BK_OPERAND chooses among these functions by the type of its argument. */
static inline bk_operand bk_operand_of_array(bk_array value) {
    bk_operand operand;
    operand.kind = BK_OPERAND_ARRAY;
    operand.as.array = value;
    return operand;
}

static inline bk_operand bk_operand_of_signed(int64_t value) {
    bk_operand operand;
    operand.kind = BK_OPERAND_SIGNED;
    operand.as.i = value;
    return operand;
}

static inline bk_operand bk_operand_of_unsigned(uint64_t value) {
    bk_operand operand;
    operand.kind = BK_OPERAND_UNSIGNED;
    operand.as.u = value;
    return operand;
}

static inline bk_operand bk_operand_of_bool(bool value) {
    bk_operand operand = bk_operand_of_unsigned(value);
    operand.kind = BK_OPERAND_BOOL;
    return operand;
}

static inline bk_operand bk_operand_of_float(double value) {
    bk_operand operand;
    operand.kind = BK_OPERAND_FLOAT;
    operand.as.f = value;
    return operand;
}

static inline bk_operand bk_operand_of_operand(bk_operand value) {
    return value;
}

#ifdef __cplusplus

#include <type_traits>

namespace beck::detail {

template <typename T, size_t N> struct list { T items[N]; };

template <typename T, typename... Items> list<T, sizeof...(Items)> make_list(Items... items) {
    return {{static_cast<T>(items)...}};
}

template <typename... Extents> bk_shape make_shape(Extents... extents) {
    return {sizeof...(Extents), {static_cast<int64_t>(extents)...}};
}

template <typename T> bk_operand make_operand(const T &value) {
    if constexpr (std::is_same_v<T, bk_operand>)
        return value;
    else if constexpr (std::is_same_v<T, bool>)
        return bk_operand_of_bool(value);
    else if constexpr (std::is_floating_point_v<T>)
        return bk_operand_of_float(static_cast<double>(value));
    else if constexpr (std::is_unsigned_v<T>)
        return bk_operand_of_unsigned(value);
    else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
        return bk_operand_of_signed(static_cast<int64_t>(value));
    else
        return bk_operand_of_array(value);
}

} // namespace beck::detail

#define BK_ITEMS(type, ...) (::beck::detail::make_list<type>(__VA_ARGS__).items)
#define BK_OPERAND(value) (::beck::detail::make_operand(value))
#define BK_SHAPE(...) (::beck::detail::make_shape(__VA_ARGS__))
#define BK_SCALAR_SHAPE (bk_shape{})

#else

/* A pointer to a temporary list of the arguments. */
#define BK_ITEMS(type, ...) ((const type[]){__VA_ARGS__})
/* A shape from its extents: BK_SHAPE(rows, columns). */
#define BK_SHAPE(...) ((bk_shape){BK_COUNT(__VA_ARGS__), {__VA_ARGS__}})
#define BK_SCALAR_SHAPE ((bk_shape){0, {0}})

/* clang-format off */
#define BK_OPERAND_ISO(value)                       \
    _Generic((value),                               \
        bk_array: bk_operand_of_array,              \
        bk_operand: bk_operand_of_operand,          \
        bool: bk_operand_of_bool,                   \
        float: bk_operand_of_float,                 \
        double: bk_operand_of_float,                \
        long double: bk_operand_of_float,           \
        unsigned long: bk_operand_of_unsigned,      \
        unsigned long long: bk_operand_of_unsigned, \
        default: bk_operand_of_signed)(value)
/* clang-format on */

#ifdef __GNUC__
/* _Generic spells its argument twice, which doubles the text at each level of nesting. */
#define BK_OPERAND(value) BK_OPERAND_NAMED(value, BK_JOIN(bk_operand_, __COUNTER__))
#define BK_OPERAND_NAMED(value, name)                                                      \
    __extension__({                                                                        \
        __auto_type name = (value); /* NOLINT(bugprone-macro-parentheses): a declarator */ \
        BK_OPERAND_ISO(name);                                                              \
    })
#else
#define BK_OPERAND(value) BK_OPERAND_ISO(value)
#endif

#endif

/* The arguments as `count, pointer`. */
#define BK_LIST(type, ...) BK_COUNT(__VA_ARGS__), BK_ITEMS(type, __VA_ARGS__)
/* A pointer to one array or scalar, as an operand. */
#define BK_OPERAND_REF(value) BK_ITEMS(bk_operand, BK_OPERAND(value))
/* Up to 16 arrays or scalars as `count, pointer to operands`. */
#define BK_OPERANDS(...)   \
    BK_COUNT(__VA_ARGS__), \
        BK_ITEMS(bk_operand, BK_JOIN(BK_EACH_, BK_COUNT(__VA_ARGS__))(__VA_ARGS__))

#define BK_EACH_1(a) BK_OPERAND(a)
#define BK_EACH_2(a, ...) BK_OPERAND(a), BK_EACH_1(__VA_ARGS__)
#define BK_EACH_3(a, ...) BK_OPERAND(a), BK_EACH_2(__VA_ARGS__)
#define BK_EACH_4(a, ...) BK_OPERAND(a), BK_EACH_3(__VA_ARGS__)
#define BK_EACH_5(a, ...) BK_OPERAND(a), BK_EACH_4(__VA_ARGS__)
#define BK_EACH_6(a, ...) BK_OPERAND(a), BK_EACH_5(__VA_ARGS__)
#define BK_EACH_7(a, ...) BK_OPERAND(a), BK_EACH_6(__VA_ARGS__)
#define BK_EACH_8(a, ...) BK_OPERAND(a), BK_EACH_7(__VA_ARGS__)
#define BK_EACH_9(a, ...) BK_OPERAND(a), BK_EACH_8(__VA_ARGS__)
#define BK_EACH_10(a, ...) BK_OPERAND(a), BK_EACH_9(__VA_ARGS__)
#define BK_EACH_11(a, ...) BK_OPERAND(a), BK_EACH_10(__VA_ARGS__)
#define BK_EACH_12(a, ...) BK_OPERAND(a), BK_EACH_11(__VA_ARGS__)
#define BK_EACH_13(a, ...) BK_OPERAND(a), BK_EACH_12(__VA_ARGS__)
#define BK_EACH_14(a, ...) BK_OPERAND(a), BK_EACH_13(__VA_ARGS__)
#define BK_EACH_15(a, ...) BK_OPERAND(a), BK_EACH_14(__VA_ARGS__)
#define BK_EACH_16(a, ...) BK_OPERAND(a), BK_EACH_15(__VA_ARGS__)

#endif
