/* Array functions of a program's own, written once for the host and once as an OpenCL kernel. */
#ifndef BECK_PEAKSTREAM_EXTENSION_HPP
#define BECK_PEAKSTREAM_EXTENSION_HPP

#include "beck/peakstream/elementwise.hpp"
#include "beck/peakstream/program.hpp"

namespace beck::peakstream {

namespace impl {

inline bool runs_opencl(bool needs_f64) {
    Home &home = *current_home();
    const std::lock_guard lock(home.mutex);
    const std::string named = bk_device_of(home.context);
    if (named != "auto" && named.rfind("opencl", 0) != 0)
        return false;
    return opencl_device(home) && (!needs_f64 || home.opencl->has_f64);
}

inline ArrayExp widened(const ArrayExp &a, const Layout &layout) {
    auto widen = [&](bk_context, const Array &x) {
        return broadcast(laid_out(x, layout_of(x)), layout.shape());
    };
    return compute(widen, a);
}

template <typename T> std::vector<T> elements_of(const ArrayExp &a) {
    return a.value().visit([](const Array &x) { return x.to_vector<T>(); });
}

} // namespace impl

template <typename Signature> class ArrayFunction;

/* The operands broadcast to one width and height, which the result has too. */
template <typename Result, typename... Operands> class ArrayFunction<Result(Operands...)> {
  public:
    using HostCode =
        std::function<void(const Operands *..., Result *, std::size_t width, std::size_t height)>;

    /* The kernel takes the same pointers, and has a work-item for each element. */
    ArrayFunction(HostCode host_code, std::string kernel, std::string source)
        : host_code_(std::move(host_code)), kernel_(std::move(kernel)), source_(std::move(source)) {
    }

    TypedArray<Result> operator()(const TypedArray<Operands> &...operands) const {
        const impl::Layout layout = (operands + ...).value().visit(impl::layout_of);
        if (impl::runs_opencl(
                (std::is_same_v<Result, double> || ... || std::is_same_v<Operands, double>)))
            return launch(layout, {impl::widened(operands, layout)...});
        return interpret(layout, impl::elements_of<Operands>(impl::widened(operands, layout))...);
    }

  private:
    ArrayExp launch(const impl::Layout &layout, const std::vector<ArrayExp> &operands) const {
        ArrayExp result = impl::filled(dtype_of<Result>(), layout, 0);
        KernelCall call(source_, kernel_);
        for (const ArrayExp &operand : operands)
            (call, operand);
        (call, result).run(BK_GRID(layout.width, layout.height), BK_ANY_GROUP);
        return result;
    }

    ArrayExp interpret(const impl::Layout &layout, const std::vector<Operands> &...operands) const {
        std::vector<Result> result(layout.slots * layout.slot_size());
        for (std::size_t at = 0; at < result.size(); at += layout.slot_size())
            host_code_(&operands[at]..., &result[at], layout.width, layout.height);
        return impl::made(layout, result.data());
    }

    HostCode host_code_;
    std::string kernel_, source_;
};

} // namespace beck::peakstream

#endif
