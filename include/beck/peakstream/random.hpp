/* Generators that advance with each draw. */
#ifndef BECK_PEAKSTREAM_RANDOM_HPP
#define BECK_PEAKSTREAM_RANDOM_HPP

#include <limits>

#include "beck/peakstream/elementwise.hpp"

namespace beck::peakstream {

/* The generators. */
enum RNGVariant { RNG_PHILOX = BK_PHILOX, RNG_THREEFRY = BK_THREEFRY, RNG_DEFAULT = RNG_PHILOX };

template <typename T> class RNG {
  public:
    RNG(RNGVariant variant, std::uint64_t seed)
        : key_(bk_key_for(static_cast<bk_generator>(variant), seed)) {}

    /* Draw number n, from 0, has the C API's key bk_fold_in(key, n). */
    bk_key next_key() {
        return fold_in(key_, draws_++);
    }

  private:
    bk_key key_;
    std::uint64_t draws_ = 0;
};

using RNGf32 = RNG<float>;
using RNGf64 = RNG<double>;
using RNGi32 = RNG<std::int32_t>;
using RNGu32 = RNG<std::uint32_t>;

namespace impl {

template <typename T, typename Draw>
TypedArray<T> draw(RNG<T> &generator, const Layout &layout, const Draw &function) {
    check_extents(layout);
    const bk_key key = generator.next_key();
    return compute([&](bk_context cx) { return function(cx, key, dtype_of<T>(), layout.shape()); });
}

template <typename T>
TypedArray<T> draw_between(RNG<T> &generator, const Layout &layout, T low, T high) {
    return draw(generator, layout,
                [&](bk_context cx, const bk_key &key, bk_dtype dtype, Shape shape) {
                    if constexpr (std::is_integral_v<T>) {
                        return randint(cx, key, dtype, shape, low, high);
                    } else {
                        const Array unit = uniform(cx, key, dtype, shape);
                        if (high - low > std::numeric_limits<T>::max()) /* halves fit */
                            return (unit * (high / 2 - low / 2) + low / 2) * 2;
                        return low == 0 && high == 1 ? unit : unit * (high - low) + low;
                    }
                });
}

/*
 * Whether two arguments after the width are bounds, rather than a height and a number of slots.
 * Their types decide, unless the numbers make sense in only one way.
 */
template <typename T, typename A, typename B> bool are_bounds(A a, B b) {
    if constexpr (std::is_floating_point_v<A> || std::is_floating_point_v<B>)
        return true;
    else if constexpr (std::is_floating_point_v<T>)
        return a < 1;
    else
        return std::is_same_v<A, T> && std::is_same_v<B, T> &&
               static_cast<T>(a) < static_cast<T>(b);
}

/* Keeps an argument out of the deduction of T. */
template <typename T> using Same = std::common_type_t<T>;

} // namespace impl

/* Floats from 0 up to 1, or integers of any value. */
template <typename T>
TypedArray<T> rng_uniform_make(RNG<T> &generator, std::size_t width, std::size_t height = 1,
                               std::size_t slots = 1) {
    return impl::draw(generator, {width, height, slots},
                      [](bk_context cx, const bk_key &key, bk_dtype dtype, Shape shape) {
                          if constexpr (std::is_integral_v<T>)
                              return bitcast(random_bits(cx, key, BK_U32, shape), dtype);
                          else
                              return uniform(cx, key, dtype, shape);
                      });
}

/* From `low` up to `high`. */
template <typename T, typename A, typename B,
          typename = std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B>>>
TypedArray<T> rng_uniform_make(RNG<T> &generator, std::size_t width, A low, B high) {
    if (!impl::are_bounds<T>(low, high))
        return rng_uniform_make(generator, width, static_cast<std::size_t>(low),
                                static_cast<std::size_t>(high));
    return impl::draw_between(generator, {width}, static_cast<T>(low), static_cast<T>(high));
}
template <typename T>
TypedArray<T> rng_uniform_make(RNG<T> &generator, std::size_t width, std::size_t height,
                               impl::Same<T> low, impl::Same<T> high) {
    return impl::draw_between(generator, {width, height}, low, high);
}
template <typename T>
TypedArray<T> rng_uniform_make(RNG<T> &generator, std::size_t width, std::size_t height,
                               std::size_t slots, impl::Same<T> low, impl::Same<T> high) {
    return impl::draw_between(generator, {width, height, slots}, low, high);
}

/* Standard normal floats. */
template <typename T, typename = std::enable_if_t<std::is_floating_point_v<T>>>
TypedArray<T> rng_normal_make(RNG<T> &generator, std::size_t width, std::size_t height = 1,
                              std::size_t slots = 1) {
    return impl::draw(generator, {width, height, slots}, normal);
}

} // namespace beck::peakstream

#endif
