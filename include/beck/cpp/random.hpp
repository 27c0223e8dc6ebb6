/* The keys and draws of random.h. */
#ifndef BECK_CPP_RANDOM_HPP
#define BECK_CPP_RANDOM_HPP

#include "beck/cpp/array.hpp"

namespace beck {

/* A bk_key that keeps its arrays alive, if it descends from one. */
class Key {
  public:
    Key(const bk_key &key) : key_(key), seed_(hold(key, 0)), stream_(hold(key, 1)) {}
    /* The same for the result of bk_fold_in, whose handles it releases. */
    static Key adopt(const bk_key &result) {
        Key key = result;
        bk_array arrays[2];
        if (bk_key_arrays(&result, arrays))
            for (const bk_array array : arrays)
                bk_release_at(nullptr, array);
        return key;
    }

    /* Lends the key to a C function. A temporary would take its arrays with it. */
    operator bk_key() const & {
        bk_key key = key_;
        if (seed_.has_value()) {
            key.seed = bk_array(seed_).id;
            key.stream = bk_array(stream_).id;
        }
        return key;
    }
    operator bk_key() const && = delete;

  private:
    static Array hold(const bk_key &key, int which) {
        bk_array arrays[2];
        return bk_key_arrays(&key, arrays) ? Array::hold(arrays[which]) : Array();
    }

    bk_key key_;
    Array seed_, stream_;
};

/* An independent key for each value of `step`, a number or an integer array of one element. */
inline bk_key fold_in(const bk_key &key, std::uint64_t step) {
    const Operand operand = step;
    return bk_fold_in_at(nullptr, &key, &operand);
}
inline Key fold_in(const Key &key, std::uint64_t step) {
    return Key::adopt(fold_in(static_cast<bk_key>(key), step));
}
inline Key fold_in(const Key &key, const Array &step) {
    const bk_key parent = key;
    const Operand operand = step;
    return Key::adopt(bk_fold_in_at(nullptr, &parent, &operand));
}

/* The same key, with its draws starting `elements` further on. */
inline Key skip_ahead(const Key &key, std::uint64_t elements) {
    return bk_skip(key, elements);
}

namespace detail {

template <typename Operation, typename... Arguments>
Array draw(Operation operation, bk_context cx, const Key &key, const Arguments &...arguments) {
    const bk_key lent = key;
    return record(operation, cx, &lent, arguments...);
}

} // namespace detail

inline Array random_bits(bk_context cx, const Key &key, bk_dtype dtype, Shape shape) {
    return detail::draw(bk_random_at, cx, key, BK_BITS, dtype, &shape);
}
inline Array uniform(bk_context cx, const Key &key, bk_dtype dtype, Shape shape) {
    return detail::draw(bk_random_at, cx, key, BK_UNIFORM, dtype, &shape);
}
inline Array normal(bk_context cx, const Key &key, bk_dtype dtype, Shape shape) {
    return detail::draw(bk_random_at, cx, key, BK_NORMAL, dtype, &shape);
}
template <typename Low, typename High>
Array randint(bk_context cx, const Key &key, bk_dtype dtype, Shape shape, Low low, High high) {
    const bk_operand bounds[] = {detail::make_operand(low), detail::make_operand(high)};
    return detail::draw(bk_randint_between_at, cx, key, dtype, &shape, &bounds[0], &bounds[1]);
}
inline Array permutation(bk_context cx, const Key &key, Shape shape) {
    return detail::draw(bk_permutation_at, cx, key, &shape);
}

} // namespace beck

#endif
