/* The test support, for C++. A failed assertion jumps past destructors, which only leaks. */
#pragma once

#include <string>
#include <vector>

#include "beck/beck.hpp"

extern "C" {
#include "support/device_tests.h"
}
#undef fail /* a member of the standard streams */

#define TEST_ON(lists, test) (DeviceTest{#test, test, lists})

/* The statement throws a beck::Error with this status, and with `words` in its message. */
#define assert_throws(statement, status, words) \
    check_throws(                               \
        __FILE__, __LINE__, [&] { (void)(statement); }, status, words)

template <typename Statement>
void check_throws(const char *file, int line, const Statement &statement, bk_status status,
                  const char *words) {
    std::string message = "nothing was thrown";
    try {
        statement();
    } catch (const beck::Error &error) {
        message = error.what();
        if (error.status() == status && message.find(words) != std::string::npos)
            return;
        message += " (status " + std::to_string(error.status()) + ")";
    }
    fail_at(file, line, "expected \"%s\", but: %s", words, message.c_str());
}

/* Exactly these elements, in order. */
#define assert_values(actual, ...) check_values(__FILE__, __LINE__, actual, {__VA_ARGS__})

inline void check_values(const char *file, int line, const std::vector<double> &actual,
                         const std::vector<double> &expected) {
    std::string listing;
    for (double value : actual)
        listing += " " + std::to_string(value);
    if (actual != expected)
        fail_at(file, line, "the elements are%s", listing.c_str());
}

inline void check_values(const char *file, int line, const beck::Array &actual,
                         const std::vector<double> &expected) {
    check_values(file, line, actual.to_vector<double>(), expected);
}

inline bk_stats stats_of(bk_context cx) {
    bk_stats stats;
    bk_get_stats(cx, &stats);
    return stats;
}

inline bool is_on_opencl() {
    return std::string(current_config()->device).rfind("opencl", 0) == 0;
}
