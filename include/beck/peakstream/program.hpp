/* Inline OpenCL: (program, "kernel", array, number, ...)(global, local). */
#ifndef BECK_PEAKSTREAM_PROGRAM_HPP
#define BECK_PEAKSTREAM_PROGRAM_HPP

#include <optional>

#include "beck/peakstream/array.hpp"

namespace beck::peakstream {

/* A kernel and its arguments so far. It lasts for one statement. */
class KernelCall {
  public:
    KernelCall(const std::string &source, std::string name)
        : source_(source), name_(std::move(name)) {}

    /* A variable gets what the kernel writes to it. Any other array is only read. */
    KernelCall &operator,(ArrayExp &variable) {
        arguments_.push_back({local_copy(variable), &variable});
        return *this;
    }
    KernelCall &operator,(const ArrayExp &x) {
        arguments_.push_back({local_copy(x)});
        return *this;
    }
    /* A value, or for a __local pointer, its number of elements. */
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    KernelCall &operator,(T number) {
        arguments_.push_back({{}, nullptr, Operand(number)});
        return *this;
    }

    void operator()(std::size_t global, std::size_t local) {
        run(BK_GRID(global), BK_GRID(local));
    }
    void operator()(std::size_t global_x, std::size_t global_y, std::size_t local_x,
                    std::size_t local_y) {
        run(BK_GRID(global_x, global_y), BK_GRID(local_x, local_y));
    }
    void run(const bk_grid &global, const bk_grid &local) {
        const std::vector<ArrayExp> results = record(global, local);
        auto result = results.begin();
        for (const Given &given : arguments_)
            if (given.variable)
                *given.variable = *result++;
    }

  private:
    struct Given {
        ArrayExp array;
        ArrayExp *variable = nullptr;
        std::optional<Operand> number{};
    };

    ArrayExp local_copy(const ArrayExp &x) const {
        return ArrayExp(x.value().copy_to(home_));
    }

    bk_kernel kernel() const {
        return {BK_OPENCL_C, name_.c_str(), source_.c_str()};
    }

    [[noreturn]] void refuse(std::size_t index, const std::string &reason) const {
        throw Error(BK_ERROR_ARGUMENT,
                    name_ + ": argument " + std::to_string(index + 1) + ": " + reason);
    }

    bk_argument pass_number(std::size_t index, const bk_parameter &parameter) const {
        const Operand &number = *arguments_[index].number;
        if (parameter.kind != BK_ARGUMENT_LOCAL)
            return bk_argument_of(BK_ARGUMENT_VALUE, number, nullptr);
        if (number.kind == BK_OPERAND_FLOAT || number.as.u > UINT32_MAX)
            refuse(index, "that is no length for a local buffer");
        if (parameter.element_bytes == 0)
            refuse(index, "the source does not spell out the local buffer's element type");
        return bk_local(number.as.u * parameter.element_bytes);
    }

    /* Leaves `variable` set only where the kernel may write. */
    std::vector<bk_parameter> read_parameters(bk_context cx) {
        const bk_kernel plain = kernel();
        std::vector<bk_parameter> parameters;
        for (std::size_t i = 0; i < arguments_.size(); i++) {
            parameters.push_back(bk_parameter_of(cx, &plain, static_cast<int>(i)));
            check(cx);
            if (parameters[i].is_known && parameters[i].kind != BK_ARGUMENT_INOUT)
                arguments_[i].variable = nullptr;
            for (std::size_t k = 0; k < i && arguments_[i].variable; k++)
                if (arguments_[k].variable == arguments_[i].variable)
                    refuse(i, "the kernel may write this array through another pointer too");
        }
        return parameters;
    }

    std::size_t count_slots(const std::vector<Array> &arrays) const {
        std::size_t slots = 1;
        for (std::size_t i = 0; i < arrays.size(); i++) {
            const std::size_t own = arguments_[i].number ? 1 : impl::layout_of(arrays[i]).slots;
            if (own == 0 || (own != 1 && slots != 1 && own != slots))
                refuse(i, "the batch is empty, or differs from another in its number of slots");
            slots = std::max(slots, own);
        }
        return slots;
    }

    std::vector<Array> launch_slot(bk_context cx, const bk_grid &global, const bk_grid &local,
                                   const std::vector<bk_parameter> &parameters,
                                   const std::vector<Array> &arrays, std::int64_t slot) const {
        std::vector<Array> parts;
        std::vector<bk_argument> plain;
        std::vector<bool> wanted;
        for (std::size_t i = 0; i < arrays.size(); i++) {
            const bool is_number = arguments_[i].number.has_value();
            const bool is_batch = !is_number && impl::layout_of(arrays[i]).is_batch();
            parts.push_back(is_batch ? slice(arrays[i], {slot}) : arrays[i]);
            plain.push_back(is_number ? pass_number(i, parameters[i])
                                      : bk_inout(nullptr, parts[i]));
            wanted.push_back(arguments_[i].variable != nullptr);
        }
        return detail::launch(cx, kernel(), global, local, plain, wanted);
    }

    /* A batch is one launch for each slot. */
    std::vector<ArrayExp> record(const bk_grid &global, const bk_grid &local) {
        std::vector<ArrayExp> results; /* declared first, as destroying one takes the lock */
        results.reserve(arguments_.size());
        const std::lock_guard lock(home_->mutex);
        std::vector<Array> arrays;
        for (const Given &given : arguments_)
            arrays.push_back(given.number ? Array() : given.array.value().in(home_));
        const std::vector<bk_parameter> parameters = read_parameters(home_->context);

        const std::size_t slots = count_slots(arrays);
        std::vector<std::vector<Array>> written(arrays.size());
        for (std::size_t slot = 0; slot < slots; slot++) {
            const std::vector<Array> parts = launch_slot(home_->context, global, local, parameters,
                                                         arrays, static_cast<std::int64_t>(slot));
            for (std::size_t i = 0; i < parts.size(); i++)
                written[i].push_back(parts[i]);
        }
        for (std::size_t i = 0; i < arrays.size(); i++) {
            if (!arguments_[i].variable)
                continue;
            impl::Layout layout = impl::layout_of(arrays[i]);
            layout.slots = slots;
            results.emplace_back(impl::Value(
                home_, slots == 1 ? written[i][0] : impl::laid_out(stack(written[i]), layout)));
        }
        return results;
    }

    const std::string &source_;
    std::string name_;
    impl::HomePointer home_ = impl::current_home();
    std::vector<Given> arguments_;
};

/* OpenCL C source. A kernel is compiled when its result is first needed. */
class ProgramCL {
  public:
    ProgramCL(std::string source) : source_(std::move(source)) {}
    ProgramCL(const std::vector<std::string> &lines) {
        for (const std::string &line : lines)
            source_ += line + '\n';
    }

    KernelCall operator,(std::string kernel) const {
        return {source_, std::move(kernel)};
    }

  private:
    std::string source_;
};

} // namespace beck::peakstream

#endif
