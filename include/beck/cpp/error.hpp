/* Errors as exceptions. Throwing one clears it from its context, which then works as before. */
#ifndef BECK_CPP_ERROR_HPP
#define BECK_CPP_ERROR_HPP

#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "beck/beck.h"

namespace beck {

/* What a failed call throws, with the status and message of the C API. */
class Error : public std::runtime_error {
  public:
    Error(bk_status status, const std::string &message)
        : std::runtime_error(message), status_(status) {}
    explicit Error(const bk_error &error) : Error(error.status, error.message) {}

    bk_status status() const noexcept {
        return status_;
    }

  private:
    bk_status status_;
};

namespace detail {

/* An exception must not unwind C's frames, so a callback's waits here until they have returned. */
inline thread_local std::exception_ptr callback_exception;

/* Runs a callback. If it throws, this fails the context and returns poison or false. */
template <typename Callback> auto guard(bk_context cx, const Callback &callback) noexcept {
    try {
        return callback();
    } catch (...) {
        callback_exception = std::current_exception();
        const bk_array poison = bk_fail(cx, BK_ERROR_ARGUMENT, "a callback threw an exception");
        if constexpr (std::is_same_v<decltype(callback()), bk_array>)
            return poison;
        else
            return false;
    }
}

[[noreturn]] inline void throw_error(bk_context cx) {
    bk_error error;
    bk_take_error(cx, &error);
    if (callback_exception)
        std::rethrow_exception(std::exchange(callback_exception, nullptr));
    if (error.status == BK_OK)
        throw Error(BK_ERROR_HANDLE, "the array is the result of an operation that failed");
    throw Error(error);
}

} // namespace detail

/* Throws the error that the context holds, if any. Use it after calling the C API. */
inline void check(bk_context cx) {
    if (bk_check(cx) != BK_OK)
        detail::throw_error(cx);
}

} // namespace beck

#endif
