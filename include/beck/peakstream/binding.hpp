/*
 * A variable's elements in memory that the program writes whenever it likes. Beck's arrays are
 * values, so each use takes a copy on the device, at that point in the queue.
 */
#ifndef BECK_PEAKSTREAM_BINDING_HPP
#define BECK_PEAKSTREAM_BINDING_HPP

#include "beck/beck.hpp"

namespace beck::peakstream::impl {

/* One variable's `cl_mem`. */
class Binding {
  public:
    /* Waits for the elements, so that any queue finds them. */
    Binding(const Array &x, const char *device)
        : dtype_(x.dtype()), shape_(x.shape()), bytes_(bytes_of(x)) {
        bk_get_native(x.context(), device, &native_);
        bk_allocate(x.context(), device, bytes_, &memory_);
        owner_ = {memory_.owner, memory_.release};
        bk_copy_to_at(nullptr, x, &memory_, BK_NO_QUEUE);
        check(x.context());
    }

    void *data() const {
        return memory_.data;
    }

    Array load(bk_context cx) const {
        return detail::record(bk_copy_from_at, cx, dtype_, &shape_, &memory_, native_.queue);
    }

    bool fits(const Array &x) const {
        return bytes_of(x) == bytes_;
    }
    void store(const Array &x) {
        bk_copy_to_at(nullptr, x, &memory_, native_.queue);
        check(x.context());
        dtype_ = x.dtype();
        shape_ = x.shape();
    }

  private:
    static std::size_t bytes_of(const Array &x) {
        return static_cast<std::size_t>(x.size()) * bk_dtype_size(x.dtype());
    }

    bk_dtype dtype_;
    bk_shape shape_;
    std::size_t bytes_;
    bk_native native_{};
    bk_memory memory_{};
    std::unique_ptr<void, void (*)(void *)> owner_{nullptr, nullptr};
};

} // namespace beck::peakstream::impl

#endif
