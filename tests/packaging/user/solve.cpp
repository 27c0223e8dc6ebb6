#include <beck/beck.hpp>
#include <cstdio>

int main() {
    const beck::Context cx("cpu");
    const beck::Array A = beck::reshape(beck::from<double>(cx, {4, 1, 1, 3}), {2, 2});
    const std::vector<double> x = beck::cg(A, beck::from<double>(cx, {6, 7})).x.to_vector<double>();
    std::printf("%.6f %.6f\n", x[0], x[1]);
}
