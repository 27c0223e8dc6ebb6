/* The array class, and the small types that arguments convert to. */
#ifndef BECK_CPP_ARRAY_HPP
#define BECK_CPP_ARRAY_HPP

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

#include "beck/cpp/error.hpp"

namespace beck {

/* The element type that stands for a C++ type. */
template <typename T> constexpr bk_dtype dtype_of() {
    if constexpr (std::is_same_v<T, bool>)
        return BK_BOOL;
    else if constexpr (std::is_same_v<T, std::uint8_t>)
        return BK_U8;
    else {
        static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                      "no element type is like this one");
        if constexpr (std::is_floating_point_v<T>)
            return sizeof(T) == 4 ? BK_F32 : BK_F64;
        else if constexpr (std::is_signed_v<T>)
            return sizeof(T) == 4 ? BK_I32 : BK_I64;
        else
            return sizeof(T) == 4 ? BK_U32 : BK_U64;
    }
}

/* Extents of any integer types, in braces: {rows, columns}, or {} for rank 0. */
struct Shape : bk_shape {
    Shape(const bk_shape &shape) : bk_shape(shape) {}
    template <typename... Extents,
              typename = std::enable_if_t<(std::is_integral_v<Extents> && ...)>>
    Shape(Extents... extents) : bk_shape(detail::make_shape(extents...)) {}
};

/* A handle to an immutable value. A copy is cheap, and shares the elements. */
class Array {
  public:
    /* Has no value until it is assigned one. */
    Array() noexcept = default;
    Array(const Array &other) noexcept
        : handle_(other.has_value() ? bk_hold_at(nullptr, other.handle_) : bk_array{}) {}
    Array(Array &&other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    ~Array() {
        reset();
    }

    /* Assignments are what marks the iterations of a loop. */
    Array &operator=(const Array &other) noexcept { // NOLINT(cert-oop54-cpp): bk_assign allows it
        if (other.has_value())
            bk_assign_at(nullptr, &handle_, other.handle_);
        else
            reset();
        return *this;
    }
    Array &operator=(Array &&other) noexcept {
        *this = std::as_const(other);
        if (&other != this)
            other.reset();
        return *this;
    }

    /* A handle of its own to a C array. Poison throws the context's error. */
    static Array hold(bk_array handle) {
        Array array;
        array.handle_ = bk_hold_at(nullptr, handle);
        if (!array.has_value())
            detail::throw_error(bk_context_of(array.handle_));
        return array;
    }
    /* The same for the result of a C function, whose handle it releases. */
    static Array adopt(bk_array result) {
        Array array = hold(result);
        bk_release_at(nullptr, result);
        return array;
    }

    /* Lends the handle to a C function, which must not release it. */
    operator bk_array() const {
        if (!has_value())
            throw Error(BK_ERROR_HANDLE, handle_.id ? "the array's context has been closed"
                                                    : "the array was never given a value");
        return handle_;
    }

    bool has_value() const noexcept {
        return bk_is_valid(handle_);
    }
    void reset() noexcept {
        if (handle_.id && has_value())
            bk_release_at(nullptr, handle_);
        handle_ = {};
    }

    bk_context context() const {
        return bk_context_of(*this);
    }
    bk_dtype dtype() const {
        return bk_dtype_of(*this);
    }
    Shape shape() const {
        return bk_shape_of(*this);
    }
    int rank() const {
        return bk_rank(*this);
    }
    std::int64_t size() const {
        return bk_size(*this);
    }
    std::int64_t extent(int axis) const {
        return checked(bk_extent(*this, axis));
    }
    bool is_sparse() const {
        return bk_is_sparse(*this);
    }
    /* A device's id, "host", "pending" or "nowhere". */
    const char *location() const {
        return bk_location(*this);
    }

    /* These compute an array of one element and wait for it. */
    double value() const {
        return checked(bk_value_at(nullptr, *this));
    }
    std::int64_t integer() const {
        return checked(bk_integer_at(nullptr, *this));
    }
    explicit operator bool() const {
        return checked(bk_true_at(nullptr, *this));
    }

    /* Copies out all `count` elements, converted to T. */
    template <typename T> void read(T *out, std::size_t count) const {
        if (dtype() != dtype_of<T>())
            return adopt(bk_cast_at(nullptr, *this, dtype_of<T>())).read(out, count);
        bk_destination destination = bk_into(out, count * sizeof(T));
        checked(bk_read_at(nullptr, 1, &handle_, &destination));
    }
    template <typename T> std::vector<T> to_vector() const {
        static_assert(!std::is_same_v<T, bool>, "vector<bool> packs its bits: use uint8_t");
        std::vector<T> elements(static_cast<std::size_t>(size()));
        read(elements.data(), elements.size());
        return elements;
    }
    /* Of the type, shape and bits, for comparing runs. */
    std::uint64_t hash() const {
        return checked(bk_hash_at(nullptr, *this));
    }

  private:
    template <typename T> T checked(T result) const {
        check(bk_context_of(handle_));
        return result;
    }

    bk_array handle_{};
};

/* An argument that may be an array or a C++ scalar. */
struct Operand : bk_operand {
    Operand(const Array &array) : bk_operand(bk_operand_of_array(array)) {}
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    Operand(T scalar) : bk_operand(detail::make_operand(scalar)) {}
};

namespace detail {

/* Calls an operation of the C API, which is given no site. */
template <typename... Parameters, typename... Arguments>
Array record(bk_array (*operation)(const char *, Parameters...), const Arguments &...arguments) {
    return Array::adopt(operation(nullptr, arguments...));
}

/* For a callback's result: a handle that the innermost scope owns. */
inline bk_array to_scope(const Array &x) {
    return bk_cast_at(nullptr, x, x.dtype());
}

template <typename Container> int count_of(const Container &items) {
    return static_cast<int>(items.size());
}

/* Never null, which would mean every axis. */
inline const int *axes_of(const std::vector<int> &axes) {
    static const int none = 0;
    return axes.empty() ? &none : axes.data();
}

inline std::vector<bk_array> handles_of(const std::vector<Array> &arrays) {
    return {arrays.begin(), arrays.end()};
}

inline std::vector<Array> hold_all(const bk_array *handles, std::size_t count) {
    std::vector<Array> arrays;
    std::transform(handles, handles + count, std::back_inserter(arrays), Array::hold);
    return arrays;
}

} // namespace detail

/* Starts computing the arrays, without waiting. */
template <typename... More> void eval(const Array &x, const More &...more) {
    const bk_array arrays[] = {x, more...};
    bk_eval_at(nullptr, 1 + sizeof...(more), arrays);
    check(x.context());
}

} // namespace beck

#endif
