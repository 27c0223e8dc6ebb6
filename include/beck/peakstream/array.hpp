/* The four array types, the expressions that they are assigned from, and the ways to make them. */
#ifndef BECK_PEAKSTREAM_ARRAY_HPP
#define BECK_PEAKSTREAM_ARRAY_HPP

#include "beck/peakstream/layout.hpp"
#include "beck/peakstream/runtime.hpp"

struct _cl_mem;

namespace beck::peakstream {

/* Accepted, and ignored. */
enum StorageHint { ARR_ANY, ARR_IMAGE, ARR_MEMBUF, ARR_MEMBUF1, ARR_MEMBUF2, ARR_MEMBUF4 };

/* An array of whatever type its operands gave it. */
class ArrayExp {
  public:
    ArrayExp() noexcept = default;
    explicit ArrayExp(impl::Value value) noexcept : value_(std::move(value)) {}

    /* These wait for the array, and convert it. `bytes` is the size of each destination. */
    template <typename T = double> T read_scalar() const {
        T element{};
        read1(&element, sizeof element);
        return element;
    }
    template <typename T = double> std::vector<T> read_scalar(std::size_t slots) const {
        std::vector<T> elements(slots);
        std::vector<T *> places;
        places.reserve(slots);
        for (T &element : elements)
            places.push_back(&element);
        read1(places, sizeof(T));
        return elements;
    }
    /* `stride` is the bytes from one element to the next, or 0 for packed ones. */
    template <typename T> void read1(T *out, std::size_t bytes, std::size_t stride = 0) const {
        read2(out, bytes, stride);
    }
    template <typename T>
    void read1(const std::vector<T *> &out, std::size_t bytes, std::size_t stride = 0) const {
        read2(out, bytes, stride);
    }
    /* `pad` is the bytes to skip after each row. */
    template <typename T>
    void read2(T *out, std::size_t bytes, std::size_t stride = 0, std::size_t pad = 0) const {
        read2(std::vector<T *>{out}, bytes, stride, pad);
    }
    template <typename T>
    void read2(const std::vector<T *> &out, std::size_t bytes, std::size_t stride = 0,
               std::size_t pad = 0) const {
        value_.visit([&](const Array &x) { impl::read_slots(x, out, {bytes, stride, pad}); });
    }

    /*
     * The variable's own cl_mem, which the program's kernels may write. It lasts until the variable
     * ends or changes its size, so a temporary has none. A template converts to no other pointer.
     */
    template <typename T, typename = std::enable_if_t<std::is_same_v<T, _cl_mem *>>>
    operator T() const & {
        return static_cast<T>(value_.bind());
    }
    template <typename T, typename = std::enable_if_t<std::is_same_v<T, _cl_mem *>>>
    operator T() const && = delete;

    /* For the headers' own use. */
    const impl::Value &value() const noexcept {
        return value_;
    }

  private:
    impl::Value value_;
};

namespace impl {

template <typename T> constexpr bool is_array = std::is_base_of_v<ArrayExp, T>;

inline const Array &argument_in(const HomePointer &home, const ArrayExp &x,
                                std::unique_ptr<Value> &&spare = std::unique_ptr<Value>()) {
    return x.value().in(home, std::move(spare));
}

template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
T argument_in(const HomePointer &, T number) {
    return number;
}

/* Calls function(context, operands...) in this thread's context, with Beck's arrays for ours. */
template <typename Function, typename... Operands>
ArrayExp compute(const Function &function, const Operands &...operands) {
    const HomePointer &home = current_home();
    auto locked = [&](const auto &...arguments) {
        const std::lock_guard lock(home->mutex);
        return ArrayExp(Value(home, function(bk_context(home->context), arguments...)));
    };
    return locked(argument_in(home, operands)...);
}

inline ArrayExp converted(ArrayExp x, bk_dtype dtype) {
    if (x.value().is_empty() || x.value().visit(std::mem_fn(&Array::dtype)) == dtype)
        return x;
    return compute([&](bk_context, const Array &array) { return cast(array, dtype); }, x);
}

template <typename T> ArrayExp made(const Layout &layout, const T *data) {
    check_extents(layout);
    return compute([&](bk_context cx) { return from(cx, layout.shape(), data); });
}

template <typename T, std::size_t Width>
ArrayExp made(const Layout &layout, const T (*rows)[Width]) {
    return made(layout, rows[0]);
}

template <typename T> ArrayExp made(const Layout &layout, const std::vector<T *> &slots) {
    return compute([&](bk_context cx) { return from_slots(cx, layout, slots); });
}

inline ArrayExp filled(bk_dtype dtype, const Layout &layout, int number) {
    check_extents(layout);
    return compute([&](bk_context cx) { return full(cx, dtype, layout.shape(), number); });
}

inline ArrayExp indices(bk_dtype dtype, std::size_t axis, const Layout &layout) {
    check_extents(layout);
    if (axis > 1)
        throw Error(BK_ERROR_ARGUMENT, "the axis of an index is 0, along the width, or 1");
    const Layout line = axis == 0 ? Layout{layout.width, 1} : Layout{1, layout.height};
    return compute([&](bk_context cx) {
        const Array numbers = iota(cx, dtype, static_cast<std::int64_t>(line.slot_size()));
        return broadcast(laid_out(numbers, line), layout.shape());
    });
}

} // namespace impl

/* A variable of one element type. Whatever is assigned to it is converted. */
template <typename T> class TypedArray : public ArrayExp {
  public:
    TypedArray() noexcept = default;
    TypedArray(ArrayExp x) : ArrayExp(impl::converted(std::move(x), dtype_of<T>())) {}
    template <typename Other>
    TypedArray(const TypedArray<Other> &x) : TypedArray(static_cast<const ArrayExp &>(x)) {}
    /* One element, which broadcasts. */
    TypedArray(T number)
        : ArrayExp(
              impl::compute([&](bk_context cx) { return scalar(cx, dtype_of<T>(), number); })) {}

    T read_scalar() const {
        return ArrayExp::read_scalar<T>();
    }
    std::vector<T> read_scalar(std::size_t slots) const {
        return ArrayExp::read_scalar<T>(slots);
    }

    /*
     * `data` is a pointer, or for a batch a vector of pointers, and its elements are copied at
     * once. It goes by value, since no template can refer to a variable-length array.
     */
    template <typename Data>
    static TypedArray make1(std::size_t width, Data data, StorageHint = ARR_ANY) {
        return impl::made({width}, data);
    }
    template <typename Data>
    static TypedArray make2(std::size_t width, std::size_t height, Data data,
                            StorageHint = ARR_ANY) {
        return impl::made({width, height}, data);
    }
    /* Rows of variable length, which g++ converts to this. */
    static TypedArray make2(std::size_t width, std::size_t height, const T (*rows)[],
                            StorageHint = ARR_ANY) {
        return make2(width, height, *rows);
    }
    /* A batch with one number in each slot. */
    static TypedArray make1(const std::vector<T> &numbers, StorageHint = ARR_ANY) {
        return impl::made({1, 1, numbers.size()}, numbers.data());
    }

    static TypedArray zeros(std::size_t width, std::size_t height = 1, StorageHint = ARR_ANY) {
        return impl::filled(dtype_of<T>(), {width, height}, 0);
    }
    static TypedArray ones(std::size_t width, std::size_t height = 1, StorageHint = ARR_ANY) {
        return impl::filled(dtype_of<T>(), {width, height}, 1);
    }
    /* Each element's position along the width, for axis 0, or down the height. */
    static TypedArray index(std::size_t axis, std::size_t width, std::size_t height = 1,
                            StorageHint = ARR_ANY) {
        return impl::indices(dtype_of<T>(), axis, {width, height});
    }

    /* Without these, a hint would be taken for the height. */
    static TypedArray zeros(std::size_t width, StorageHint) {
        return zeros(width);
    }
    static TypedArray ones(std::size_t width, StorageHint) {
        return ones(width);
    }
    static TypedArray index(std::size_t axis, std::size_t width, StorageHint) {
        return index(axis, width);
    }
};

namespace impl {

/* The array type for a pointer, or for a vector of numbers or of pointers. */
template <typename Data>
using ArrayFor = TypedArray<std::remove_cv_t<
    std::remove_pointer_t<std::decay_t<decltype(std::declval<const Data &>()[0])>>>>;

template <typename T> auto as_extent(T argument) {
    return static_cast<std::conditional_t<std::is_same_v<T, StorageHint>, T, std::size_t>>(
        argument);
}

} // namespace impl

/* As the static members, with the type of the data. */
template <typename Data>
impl::ArrayFor<Data> make1(std::size_t width, Data data, StorageHint = ARR_ANY) {
    return impl::ArrayFor<Data>::make1(width, data);
}
template <typename Data>
impl::ArrayFor<Data> make2(std::size_t width, std::size_t height, Data data,
                           StorageHint = ARR_ANY) {
    return impl::ArrayFor<Data>::make2(width, height, data);
}
template <typename T> TypedArray<T> make1(const std::vector<T> &numbers, StorageHint = ARR_ANY) {
    return TypedArray<T>::make1(numbers);
}

/* Arrayf32, ArrayLitf32, zeros_f32, ones_f32 and index_f32, and the same for each type. */
#define BK_MAKER(name, suffix)                                                               \
    template <typename... Arguments> Array##suffix name##_##suffix(Arguments... arguments) { \
        return Array##suffix::name(impl::as_extent(arguments)...);                           \
    }
#define BK_TYPE(suffix, type)                                                              \
    using Array##suffix = TypedArray<type>;                                                \
    using ArrayLit##suffix = Array##suffix;                                                \
    BK_MAKER(zeros, suffix)                                                                \
    BK_MAKER(ones, suffix)                                                                 \
    BK_MAKER(index, suffix)                                                                \
    inline Array##suffix make2(std::size_t width, std::size_t height, const type(*rows)[], \
                               StorageHint = ARR_ANY) {                                    \
        return Array##suffix::make2(width, height, *rows);                                 \
    }
BK_TYPE(f32, float)
BK_TYPE(f64, double)
BK_TYPE(i32, std::int32_t)
BK_TYPE(u32, std::uint32_t)
#undef BK_TYPE
#undef BK_MAKER

} // namespace beck::peakstream

#endif
