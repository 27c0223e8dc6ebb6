/* Making arrays: from memory, constants and files. */
#ifndef BECK_CPP_CREATION_HPP
#define BECK_CPP_CREATION_HPP

#include "beck/cpp/array.hpp"

namespace beck {

/* Copies row-major elements. */
template <typename T> Array from(bk_context cx, Shape shape, const T *data) {
    return detail::record(bk_from_at, cx, dtype_of<T>(), &shape, data);
}
template <typename T> Array from(bk_context cx, const std::vector<T> &data) {
    return from(cx, {data.size()}, data.data());
}

/* Without a copy. The memory must stay as it is for as long as any array may need it. */
template <typename T> Array borrow(bk_context cx, Shape shape, const T *data) {
    return detail::record(bk_borrow_at, cx, dtype_of<T>(), &shape, data);
}

/* One value in every element. */
inline Array full(bk_context cx, bk_dtype dtype, Shape shape, Operand value) {
    return detail::record(bk_full_at, cx, dtype, &shape, &value);
}
inline Array zeros(bk_context cx, bk_dtype dtype, Shape shape) {
    return full(cx, dtype, shape, 0);
}
inline Array ones(bk_context cx, bk_dtype dtype, Shape shape) {
    return full(cx, dtype, shape, 1);
}
inline Array scalar(bk_context cx, bk_dtype dtype, Operand value) {
    return full(cx, dtype, {}, value);
}
inline Array full_like(const Array &x, Operand value) {
    return detail::record(bk_full_like_at, x, &value);
}
inline Array zeros_like(const Array &x) {
    return full_like(x, 0);
}
inline Array ones_like(const Array &x) {
    return full_like(x, 1);
}

/* 0, 1, ..., count - 1. */
inline Array iota(bk_context cx, bk_dtype dtype, std::int64_t count) {
    return detail::record(bk_iota_at, cx, dtype, count);
}

/* Converts each element, or reads its bits as another type. */
inline Array cast(const Array &x, bk_dtype dtype) {
    return detail::record(bk_cast_at, x, dtype);
}
inline Array bitcast(const Array &x, bk_dtype dtype) {
    return detail::record(bk_bitcast_at, x, dtype);
}

/* Matrix Market and .npy files, as in io.h. */
inline Array load(bk_context cx, const std::string &path) {
    return Array::adopt(bk_load(cx, path.c_str()));
}
inline void save(const Array &x, const std::string &path) {
    bk_save(x, path.c_str());
    check(x.context());
}

} // namespace beck

#endif
