/* Times the programs of twins.hpp against their C versions, on the default device. */
#include <chrono>
#include <cstdio>

#include "twins.hpp"

enum { ROUNDS = 41 };

template <typename Work> static double milliseconds(const Work &work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

/* The best of alternating runs, so that other load falls on both alike. */
template <typename C, typename Cpp>
static void compare(const char *name, std::size_t size, const C &in_c, const Cpp &in_peakstream) {
    double c = INFINITY, cpp = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        c = std::min(c, milliseconds(in_c));
        cpp = std::min(cpp, milliseconds(in_peakstream));
    }
    std::printf("%-3s %9zu   C %8.3f ms   PeakStream %8.3f ms   ratio %.3f\n", name, size, c, cpp,
                cpp / c);
}

int main() {
    const beck::Context cx;
    for (std::size_t points : {1U << 20U, 1U << 24U})
        compare(
            "pi", points, [&] { pi_in_c(cx, static_cast<std::int64_t>(points)); },
            [&] { pi_in_peakstream(points); });
    for (std::size_t n : {256U, 1024U, 2048U}) {
        const System system(n);
        std::vector<float> x(n);
        const beck::Array A = beck::from(cx, {n, n}, system.A.data()), b = beck::from(cx, system.b);
        const Arrayf32 matrix = make2(n, n, system.A.data()), side = make1(n, system.b.data());
        compare(
            "cg", n, [&] { cg_in_c(cx, A, b, 0, 100, x.data()); },
            [&] { cg_in_peakstream(matrix, side, n, 0, 100, x.data()); });
    }
    beck::check(cx);
}
