/* The same for peakstream.hpp, which opens contexts of its own. */
#pragma once

#include "support.hpp"

#include "beck/peakstream.hpp"

/* Runs a test with the configuration's device as the default one. */
template <void (*Test)(bk_context)> void on_default_device(bk_context cx) {
    beck::configure("device", current_config()->device);
    beck::peakstream::shutdown();
    Test(cx);
}

#define PEAKSTREAM_TEST(lists, test) (DeviceTest{#test, on_default_device<test>, lists})

inline void check_values(const char *file, int line, const beck::peakstream::ArrayExp &actual,
                         const std::vector<double> &expected) {
    auto read = [](const beck::Array &x) { return x.to_vector<double>(); };
    check_values(file, line, actual.value().visit(read), expected);
}

inline bk_dtype type_of(const beck::peakstream::ArrayExp &x) {
    return x.value().visit(std::mem_fn(&beck::Array::dtype));
}
