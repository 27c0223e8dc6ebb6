/* The kernels of kernels.h. */
#ifndef BECK_CPP_KERNELS_HPP
#define BECK_CPP_KERNELS_HPP

#include "beck/cpp/array.hpp"

namespace beck {

/* An array to read, a number, or what one of the functions below gives. */
struct Argument {
    Argument(const Array &x) : plain(bk_in(x)) {}
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    Argument(T number) : plain(bk_argument_of(BK_ARGUMENT_VALUE, Operand(number), nullptr)) {}
    Argument(const bk_argument &argument, Array *result = nullptr)
        : plain(argument), variable(result) {}

    bk_argument plain;
    Array *variable = nullptr; /* where the result goes */
};

/* An array that the kernel updates, in place if nothing else needs its old value. */
inline Argument inout(Array &x) {
    return {bk_inout(nullptr, x), &x};
}
/* A new array, all of whose elements the kernel must write. */
inline Argument out(Array &x, bk_dtype dtype, Shape shape) {
    return {bk_out(nullptr, dtype, shape), &x};
}

namespace detail {

/* Returns an array for each argument with `wanted` set, and one with no value for the others. */
inline std::vector<Array> launch(bk_context cx, const bk_kernel &kernel, bk_grid threads,
                                 bk_grid group, std::vector<bk_argument> arguments,
                                 const std::vector<bool> &wanted) {
    std::vector<bk_array> handles(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); i++)
        arguments[i].result = wanted[i] ? &handles[i] : nullptr;
    bk_launch_at(nullptr, cx, &kernel, threads, group, count_of(arguments), arguments.data());
    check(cx);
    std::vector<Array> results;
    results.reserve(handles.size());
    for (bk_array handle : handles)
        results.push_back(handle.id ? Array::adopt(handle) : Array());
    return results;
}

} // namespace detail

/* launch(cx, kernel, BK_GRID(n), BK_ANY_GROUP, {0.5, x, inout(y), bk_local(256)}). */
inline void launch(bk_context cx, const bk_kernel &kernel, bk_grid threads, bk_grid group,
                   const std::vector<Argument> &arguments) {
    std::vector<bk_argument> plain;
    std::vector<bool> wanted;
    for (const Argument &argument : arguments) {
        plain.push_back(argument.plain);
        wanted.push_back(argument.variable != nullptr);
    }
    std::vector<Array> results = detail::launch(cx, kernel, threads, group, plain, wanted);
    for (std::size_t i = 0; i < arguments.size(); i++)
        if (wanted[i])
            *arguments[i].variable = std::move(results[i]);
}

} // namespace beck

#endif
