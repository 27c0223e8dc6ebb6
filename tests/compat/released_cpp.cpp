/* Programs written from the C++ and porting pages of version 0.1.0, with the public headers alone.
 */
#include <beck/beck.hpp>
#include <beck/peakstream.hpp>

#include <cmath>
#include <cstdio>
#include <sstream>
#include <vector>

static int failures;

#define CHECK(...) check(__LINE__, __VA_ARGS__, #__VA_ARGS__)
static void check(int line, bool holds, const char *text) {
    if (!holds)
        std::fprintf(stderr, "line %d fails: %s\n", line, text);
    failures += !holds;
}

static bool are_near(const std::vector<double> &found, const std::vector<double> &expected) {
    bool is_same = found.size() == expected.size();
    for (std::size_t i = 0; is_same && i < found.size(); i++)
        is_same = std::fabs(found[i] - expected[i]) < 1e-9;
    return is_same;
}

namespace with_arrays {

using beck::Array;

static bool has(const Array &x, const std::vector<double> &expected) {
    return are_near(cast(x, BK_F64).to_vector<double>(), expected);
}

static Array solve(const Array &A, const Array &b) {
    Array x = zeros_like(b), r = b, p = b, rr = dot(r, r);
    while (rr > 1e-20) {
        Array Ap = matmul(A, p), alpha = rr / dot(p, Ap), old = rr;
        x += alpha * p;
        r -= alpha * Ap;
        rr = dot(r, r);
        p = r + rr / old * p;
    }
    return x;
}

static void solving(beck::Context &cx) {
    Array i = beck::iota(cx, BK_F64, 3), b = ones_like(i);
    Array A = pow(0.5, abs(expand_dims(i, 1) - i));
    const std::vector<double> x = {2.0 / 3, 1.0 / 3, 2.0 / 3};
    CHECK(has(solve(A, b), x));
    beck::CgOptions options;
    options.tolerance = 1e-12;
    beck::CgResult result = cg(A, b, options);
    CHECK(result.converged && has(result.x, x));
    CHECK(has(beck::cg(beck::Operator{[&](const Array &v) { return matmul(A, v); }}, b).x, x));

    std::vector<Array> state = {b};
    auto is_small = [](const std::vector<Array> &now) { return sum(now[0]) < 20; };
    CHECK(while_loop(
              state, is_small, [](std::vector<Array> &now) { now[0] *= 2; }, 9) == 3);
}

static void operations(beck::Context &cx) {
    const float data[] = {1, 2, 3, 4, 5, 6};
    Array x = beck::from(cx, {2, 3}, data), i = beck::from(cx, std::vector<std::int32_t>{-7, 4});
    CHECK(x.dtype() == BK_F32 && x.rank() == 2 && x.extent(1) == 3 && x.size() == 6);
    CHECK(has(i / 2 + i % 2 * 10, {-13, 2}) && has((~i & 6) | (i << 4 >> 8 ^ 1), {-2, 3}));
    CHECK(has((i > 0 && i != 3) || !i, {0, 1}) && has(maximum(i, 1), {1, 4}));
    CHECK(has(sum(x, {0, 1}), {21}) && has(x - max(x, 1, true), {-2, -1, 0, -2, -1, 0}));
    CHECK(has(slice(x, {1, {1, 3}}), {5, 6}) && has(set_slice(i, 9, {{1, 2}}), {-7, 9}));
    CHECK(has(take(flatten(x), i, 0, BK_BOUNDS_WRAP), {6, 5}));
    CHECK(has(beck::concatenate({roll(i, 1, 0), cumsum(sort(i, 0), 0)}), {4, -7, -7, -3}));
    CHECK(has(compact(x, x > 4), {5, 6}) && has(nonzero(i > 0), {1}));
    CHECK(has(beck::formula(cx, "a * x", 2, i), {-14, 8}));
    CHECK(has(beck::on_device(cx, "ref", [&] { return transpose(x); }), {1, 4, 2, 5, 3, 6}));
    CHECK(has(Array::adopt(bk_neg(i)), {7, -4}) && mean(x).value() == 3.5);
    CHECK(beck::random_bits(cx, bk_seed(0), BK_U32, {1}).integer() == 0x6627e8d5);
    try {
        i += x;
        CHECK(false);
    } catch (const beck::Error &error) {
        CHECK(error.status() == BK_ERROR_SHAPE && has(i, {-7, 4}));
    }
}

} // namespace with_arrays

namespace with_peakstream {

using namespace beck::peakstream;

static bool has(const Arrayf64 &x, const std::vector<double> &expected) {
    std::vector<double> found(expected.size());
    x.read1(found.data(), found.size() * sizeof(double));
    return are_near(found, expected);
}

static void operations() {
    std::istringstream devices("EnableInterpreter\n");
    init(devices);
    const float six[] = {1, 2, 3, 4, 5, 6};
    Arrayf32 A = make2(3, 2, six), v = Arrayf32::make1(3, six), w = make1(2, six);
    CHECK(has(matmul(A, v), {14, 32}) && has(matmul(w, A), {9, 12, 15}));
    CHECK(has(sum(A) + mean(transpose(A)) + dot_product(v, v), {38.5}));
    CHECK(has(cond(v > 1, max(v, 2.5F), -1) + sqrt(v * v), {0, 4.5, 6}));
    CHECK(has(gather1_floor(v, w + 0.5F), {2, 3}) && has(gather2_floor(A, w, w - 1), {2, 6}));
    Arrayi32 total = zeros_i32(3) + index_i32(0, 3);
    total += v * 1.5F;
    CHECK(has(total / 2 + ones_f64(3), {1, 3, 4}));
    float rows[6] = {};
    Arrayf32(A * 2).read2(rows, sizeof rows);
    CHECK(rows[5] == 12);

    const size_t n = 1 << 12;
    RNGf32 generator(RNG_DEFAULT, 1);
    Arrayf32 x = rng_uniform_make(generator, n), y = rng_uniform_make(generator, n);
    Arrayf32 pi = 4.0F * sum(x * x + y * y <= 1) / n;
    CHECK(pi.read_scalar() == 3.158203125F);
    shutdown();
}

} // namespace with_peakstream

int main() try {
    beck::configure("device", "ref");
    beck::Context cx;
    with_arrays::solving(cx);
    with_arrays::operations(cx);
    with_peakstream::operations();
    return failures > 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
