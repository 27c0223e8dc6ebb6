/* Contexts, settings, devices and formulas. */
#ifndef BECK_CPP_CONTEXT_HPP
#define BECK_CPP_CONTEXT_HPP

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <tuple>

#include "beck/cpp/array.hpp"

namespace beck {

/* Owns a context. Its arrays may be destroyed after it, but not used. */
class Context {
  public:
    using Function = std::function<Array(const std::vector<Array> &)>;

    /* Takes what bk_open does, and throws if the device cannot be used. */
    explicit Context(const char *device = nullptr) : state_(std::make_unique<State>(device)) {
        check(*this);
    }

    operator bk_context() const {
        if (!state_)
            throw Error(BK_ERROR_HANDLE, "the context has been moved");
        return state_->cx;
    }

    /* Changes a setting for this context. */
    void set(const std::string &name, const std::string &value) {
        bk_set(*this, name.c_str(), value.c_str());
        check(*this);
    }
    /* Computes the state of loops, and waits for all work that has started. */
    void sync() {
        bk_sync(*this);
        check(*this);
    }
    bk_stats stats() const {
        bk_stats counts;
        bk_get_stats(*this, &counts);
        return counts;
    }
    std::uint64_t launches_on(const std::string &device) const {
        return bk_launches_on(*this, device.c_str());
    }

    /* Adds a function to this context's formulas, itself a formula or else C++. */
    void define(const std::string &name, const std::string &text) {
        bk_define_at(nullptr, *this, name.c_str(), text.c_str());
        check(*this);
    }
    void define(const std::string &name, int arity, Function function) {
        bk_context cx = *this;
        state_->definitions.push_back({cx, arity, std::move(function)});
        bk_define_function_at(nullptr, cx, name.c_str(), arity, call, &state_->definitions.back());
        check(cx);
    }

  private:
    struct Definition {
        bk_context cx;
        int arity;
        Function function;
    };

    struct State {
        explicit State(const char *device) : cx(bk_open(device)) {
            bk_on_error(cx, nullptr, nullptr);
        }
        State(const State &) = delete;
        State &operator=(const State &) = delete;
        ~State() {
            bk_close(cx);
        }

        bk_context cx;
        std::list<Definition> definitions;
    };

    static bk_array call(const bk_array *handles, void *user) {
        const Definition &definition = *static_cast<const Definition *>(user);
        return detail::guard(definition.cx, [&] {
            const auto count = static_cast<std::size_t>(definition.arity);
            return detail::to_scope(definition.function(detail::hold_all(handles, count)));
        });
    }

    std::unique_ptr<State> state_;
};

/* Sets a setting for the contexts opened afterwards. A null value takes that back. */
inline void configure(const std::string &name, const char *value) {
    bk_error error;
    if (bk_configure(name.c_str(), value, &error) != BK_OK)
        throw Error(error);
}

/* Every device, with those that are left out. */
inline std::vector<bk_device_info> devices() {
    std::vector<bk_device_info> found;
    for (bk_device_info info; bk_device_at(detail::count_of(found), &info);)
        found.push_back(info);
    return found;
}

/* Calls `work`, and starts the array that it returns, on one device. */
template <typename Work> Array on_device(bk_context cx, const std::string &device, Work &&work) {
    bk_scope scope = bk_enter(cx);
    try {
        bk_pin_at(nullptr, scope, device.c_str());
        check(cx);
        Array result = work();
        eval(result);
        bk_leave_at(nullptr, scope, 0, nullptr);
        return result;
    } catch (...) {
        bk_leave_at(nullptr, scope, 0, nullptr);
        throw;
    }
}

/* The same array in another context, without a copy. No other thread may be in either. */
inline Array share(bk_context cx, const Array &x) {
    bk_array shared = bk_share_at(nullptr, cx, x);
    if (bk_check(x.context()) != BK_OK) {
        bk_take_error(cx, nullptr); /* it says only that the other context failed */
        check(x.context());
    }
    return Array::adopt(shared);
}

namespace detail {

template <std::size_t Count, typename... Operands>
std::array<Array, Count> evaluate(const char *spelling, bk_context cx, const std::string &text,
                                  const Operands &...operands) {
    const std::array<bk_operand, sizeof...(operands)> list = {Operand(operands)...};
    std::array<bk_array, Count> handles{};
    std::array<bk_result, Count> places{};
    for (std::size_t i = 0; i < Count; i++)
        places[i] = &handles[i];
    bk_formula_into_spelt_at(nullptr, cx, Count, places.data(), text.c_str(), spelling,
                             count_of(list), list.data());
    check(cx);
    return std::apply([](auto... each) { return std::array<Array, Count>{Array::adopt(each)...}; },
                      handles);
}

} // namespace detail

/* BK_FORMULA(cx, "alpha * p + x", x, alpha, p) binds its operands as bk_formula does, by name.
 * Several results: auto [low, high] = BK_FORMULAS(2, cx, "min(x), max(x)", x). */
#define BK_FORMULA(cx, text, ...) \
    ::beck::Array(std::get<0>(::beck::detail::evaluate<1>(#__VA_ARGS__, cx, text, __VA_ARGS__)))
#define BK_FORMULAS(count, cx, text, ...) \
    ::beck::detail::evaluate<count>(#__VA_ARGS__, cx, text, __VA_ARGS__)

/* By position, since a function cannot see spellings: formula(cx, "(x, a) -> a * x", x, 2). */
template <typename... Operands>
Array formula(bk_context cx, const std::string &text, const Operands &...operands) {
    return std::get<0>(detail::evaluate<1>(nullptr, cx, text, operands...));
}
template <std::size_t Count, typename... Operands>
std::array<Array, Count> formulas(bk_context cx, const std::string &text,
                                  const Operands &...operands) {
    return detail::evaluate<Count>(nullptr, cx, text, operands...);
}

/* Binds by name: formula(cx, text, {{"x", x}, {"rate", 0.5}}). */
inline Array formula(bk_context cx, const std::string &text,
                     const std::map<std::string, Operand> &bindings) {
    std::vector<const char *> names;
    std::vector<bk_operand> operands;
    for (const auto &[name, operand] : bindings) {
        names.push_back(name.c_str());
        operands.push_back(operand);
    }
    return detail::record(bk_formula_named_at, cx, text.c_str(), detail::count_of(names),
                          names.data(), operands.data());
}

} // namespace beck

#endif
