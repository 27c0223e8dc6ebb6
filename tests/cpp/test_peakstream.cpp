/* The rules of peakstream.hpp: types, layout, reads, batches, generators and start-up. */
#include <algorithm>
#include <cmath>
#include <sstream>

#include <unistd.h>

#include "peakstream_support.hpp"

using namespace beck::peakstream;
using namespace std; /* as Chai's programs do */

static const float six[] = {1, 2, 3, 4, 5, 6};

static void types_follow_c(bk_context) {
    const Arrayf32 x = make1(2, six);
    const Arrayi32 i = x * -1.75;
    const Arrayu32 u = i;
    const Arrayf64 d = 0.5;
    assert_values(i, -1, -3);
    assert_values(u + -1, 4294967294, 4294967292);
    assert_values(i & 0xfffffffe, 4294967294, 4294967292);
    assert_values(i >> Arrayu32(1), -1, -2);
    assert_values(i / 2 + i % 2, -1, -2);
    assert_values(((x < 2) & (x > 0)) | (!(x - 2) << 1), 1, 2);
    assert_values(sqrt(i * i * 0.25F) + d, 1, 2);
    assert_int_equal(type_of(i + u), BK_U32);
    assert_int_equal(type_of(x * 2.0 + i), BK_F32);
    assert_int_equal(type_of(x * d), BK_F64);
    assert_int_equal(type_of(x < 2), BK_I32);
    assert_int_equal(type_of(4.0F * sum(x < 2)), BK_F32);
    assert_int_equal(type_of(cond(x, 1.0F, 0)), BK_F32);

    Arrayi32 total = zeros_i32(2, ARR_IMAGE);
    total += x * 1.5F;
    total -= 1;
    assert_values(total, 0, 2);
    assert_int_equal(type_of(total), BK_I32);
    Arrayf64 empty = Arrayf32();
    assert_throws(empty += 1, BK_ERROR_HANDLE, "never given a value");
    assert_throws(x + ones_f32(3), BK_ERROR_SHAPE, "broadcast");
    assert_throws(x & x, BK_ERROR_TYPE, "integers");
}

static void functions_have_opencl_s_names(bk_context) {
    const Arrayf32 x = make1(3, six), two = 2;
    assert_values(max(x, two) * 10 + min(x, two), 21, 22, 32);
    assert_values(max(x + 0, 4 - x) + max(2.5, x), 5.5, 4.5, 6);
    assert_values(clamp(x, two, two) + clamp(x, 0, 2), 3, 4, 4);
    assert_values(cond(x > 1, x, -1), -1, 2, 3);
    assert_values(ldexp(x, x) + pown(2, x) + ldexp(x, 1), 6, 16, 38);
    assert_values(mix(x, 7, 0.5) + step(2, x) + isnan(x), 4, 5.5, 6);
    assert_values(rotate(Arrayu32(x), 31), 2147483648, 1, 2147483649);
    assert_values(clz(Arrayi32(x)) + mad_sat(Arrayi32(x), -1, 1), 31, 29, 28);
}

static void width_varies_fastest(bk_context) {
    const Arrayf32 A = make2(3, 2, six, ARR_MEMBUF4), v = make1(3, six), w = make1(2, six);
    assert_values(index_f32(0, 3, 2) + 10 * Arrayi32::index(1, 3, 2), 0, 1, 2, 10, 11, 12);
    assert_values(index_u32(0, 2, ARR_ANY) + Arrayf64::ones(2, ARR_MEMBUF), 1, 2);
    assert_values(transpose(A), 1, 4, 2, 5, 3, 6);
    assert_values(matmul(A, v), 14, 32);
    assert_values(matmul(w, A), 9, 12, 15);
    assert_values(matmul(A, transpose(A), ones_f32(2, 2), 2, -1), 27, 63, 63, 153);
    assert_values(matmul(w, v, A), 2, 4, 6, 6, 9, 12);
    assert_values(matmul(transpose(w), sum(v)), 6, 12);
    assert_values(sum(A) + mean(A) + dot_product(A, A) + dot_product(v, Arrayf32(2)), 127.5);
    assert_values(gather1_floor(v, w * -1.5), 2, 1);
    assert_values(gather2_floor(A, w + 1.5, w), 6, 1);
    assert_throws(matmul(A, w), BK_ERROR_SHAPE, "differ");
    assert_throws(dot_product(A, transpose(A)), BK_ERROR_SHAPE, "differ");
    assert_throws(index_f32(2, 3), BK_ERROR_ARGUMENT, "axis");
    assert_throws(zeros_f32(-1), BK_ERROR_SHAPE, "negative");
}

static void each_row_gathers_from_itself(bk_context) {
    const Arrayf32 A = index_f32(0, 3, 2) + 10 * index_f32(1, 3, 2);
    assert_values(gather1_floor(A, index_f32(0, 3, 2) + 1), 1, 2, 0, 11, 12, 10);
    assert_values(gather1_floor(A, index_f32(0, 3, 2) - index_f32(1, 3, 2)), 0, 1, 2, 12, 10, 11);
    assert_values(gather1_floor(A, index_f32(0, 3) - 0.5), 2, 0, 1, 12, 10, 11);
    assert_values(gather1_floor(A, Arrayi32(4)), 1, 11);
    assert_values(gather1_floor(make1(3, six), index_i32(1, 2, 2)), 1, 1, 2, 2);
    assert_throws(gather1_floor(A, index_f32(0, 3, 3)), BK_ERROR_SHAPE, "indices for 3");

    const Arrayf32 numbers = make1(vector<float>{1, 2}), at = index_f32(0, 3, 2);
    assert_values(gather1_floor(A * numbers, at + 1), 1, 2, 0, 11, 12, 10, 2, 4, 0, 22, 24, 20);
    assert_values(gather1_floor(A, at + numbers), 1, 2, 0, 11, 12, 10, 2, 0, 1, 12, 10, 11);
}

static void every_index_wraps(bk_context) {
    const Arrayf32 v = index_f32(0, 7), A = make2(2, 3, six);
    assert_values(gather1_floor(v, index_u32(0, 3) - 1), 6, 0, 1);
    assert_values(gather2_floor(A, Arrayu32(0), index_u32(0, 3) - 2), 3, 5, 1);
    const float far[] = {0x1p31F, 0x1p32F, -0x1p32F, 0x1p101F, -7.5F, -14};
    assert_values(gather1_floor(v, make1(6, far)), 2, 4, 3, 4, 6, 0);
    assert_values(gather1_floor(v, Arrayf64(0x1p1001)), 4);
}

#pragma GCC diagnostic ignored "-Wvla"
static void variable_length_arrays_are_data(bk_context) {
    const size_t n = strlen("two") - 1;
    float line[n], grid[n][n], pairs[n][2];
    int32_t counts[n];
    for (size_t i = 0; i < 4; i++) {
        line[i / 2] = grid[i / 2][i % 2] = pairs[i / 2][i % 2] = float(i);
        counts[i / 2] = int(i);
    }
    assert_values(make1(n, line) + Arrayf64::make1(n, line, ARR_IMAGE), 2, 6);
    assert_values(make2(1, n, counts) + Arrayi32::make2(1, n, counts), 2, 6);
    assert_values(make2(n, n, grid[0]) + make2(n, n, &grid[0][0]), 0, 2, 4, 6);
    assert_values(make2(2, n, pairs) + Arrayf64::make2(2, n, pairs), 0, 2, 4, 6);
    assert_values(make1(n, vector<float *>{grid[1], line}), 2, 3, 1, 3);
#ifndef __clang__
    assert_values(make2(n, n, grid) + Arrayf32::make2(n, n, grid), 0, 2, 4, 6);
#endif
    (make1(n, line) * ArrayLitf32(2)).read1(line, sizeof line);
    assert_true(line[1] == 6);
}

static void reads_honour_strides(bk_context) {
    const Arrayf64 A = Arrayf64::make2(2, 2, six);
    vector<double> out(8, -1);
    const size_t bytes = sizeof(double);
    A.read2(out.data(), 8 * bytes, 0, 2 * bytes);
    assert_values(out, 1, 2, -1, -1, 3, 4, -1, -1);
    (A * 10).read1(out.data(), 7 * bytes, 2 * bytes);
    assert_values(out, 10, 2, 20, -1, 30, 4, 40, -1);
    assert_throws(A.read1(out.data(), 4 * bytes - 1), BK_ERROR_SHAPE, "do not fit in 31 bytes");
    assert_throws(A.read2(out.data(), 8 * bytes, 2 * bytes, 2 * bytes), BK_ERROR_SHAPE, "fit");
    assert_throws(A.read2(out.data(), 8 * bytes, SIZE_MAX / 3 + 1), BK_ERROR_SHAPE, "fit");
    assert_throws(A.read1(out.data(), 8 * bytes, 1), BK_ERROR_SHAPE, "stride of 1");
    assert_throws(A.read_scalar(), BK_ERROR_SHAPE, "4 elements");
    assert_values(out, 10, 2, 20, -1, 30, 4, 40, -1);
}

/* Uses every function that treats a batch apart, on matrices of width w and height h. */
static Arrayf32 exercise(const Arrayf32 &A, const Arrayf32 &v, const Arrayf32 &shared, size_t w) {
    const Arrayf32 tall = matmul(A, v), wide = matmul(tall, A) + matmul(matmul(shared, v), shared);
    const Arrayf32 square = matmul(transpose(A), shared) + matmul(v, wide);
    const Arrayf32 at = index_f32(0, w) * 3 - 7;
    return (gather2_floor(square, at, v * 9) + gather1_floor(v, at) +
            matmul(tall, gather1_floor(A, v * 50))) *
           (sum(A) + mean(square) + dot_product(A, shared));
}

static void each_slot_has_the_bits_it_would_have_alone(bk_context) {
    const size_t w = 300, h = 5, slots = 3;
    RNGf32 generator(RNG_THREEFRY, 1);
    vector<float> host(slots * w * h), together(slots * w), alone(w);
    vector<float *> in, out;
    for (size_t slot = 0; slot < slots; slot++) {
        in.push_back(&host[slot * w * h]);
        out.push_back(&together[slot * w]);
    }
    rng_normal_make(generator, w, h, slots).read2(in, w * h * sizeof(float));
    const Arrayf32 shared = rng_normal_make(generator, w, h);
    exercise(make2(w, h, in), make1(w, in), shared, w).read1(out, w * sizeof(float));
    for (size_t slot = 0; slot < slots; slot++) {
        exercise(make2(w, h, in[slot]), make1(w, in[slot]), shared, w)
            .read1(alone.data(), w * sizeof(float));
        assert_memory_equal(alone.data(), out[slot], w * sizeof(float));
    }
    assert_true(together[0] != together[w]);

    const Arrayf64 numbers = make1(vector<double>{1, 2});
    assert_values(Arrayf64(sum(numbers * ones_f64(3))).read_scalar(2), 3, 6);
    assert_values(Arrayf64(5).read_scalar(2), 5, 5);
    assert_throws(numbers.read_scalar(), BK_ERROR_SHAPE, "2 slots, not 1");
    assert_throws(numbers + make1(1, in), BK_ERROR_SHAPE, "broadcast");
    assert_throws(make1(1, vector<float *>{nullptr}), BK_ERROR_ARGUMENT, "null");
}

static void generators_advance(bk_context) {
    RNGf64 generator(RNG_PHILOX, 3), twin(RNG_DEFAULT, 3), other(RNG_THREEFRY, 3);
    const Arrayf64 first = rng_uniform_make(generator, 1000);
    assert_values(sum(rng_uniform_make(twin, 1000, 2.0, 6.0) == first * 4 + 2), 1000);
    assert_values(sum(rng_uniform_make(generator, 1000) == first), 0);
    assert_values(sum(rng_uniform_make(other, 1000) == first), 0);
    assert_values(sum(rng_uniform_make(generator, 4, 3, 2) < 1), 12, 12);
    assert_values(sum(rng_uniform_make(generator, 4, 3, 2, -2, -1) < 0), 12, 12);
    assert_values(sum(abs(rng_uniform_make(generator, 1000, -3, 5) - 1) <= 4), 1000);
    assert_values(sum(rng_uniform_make(generator, 1000, 0, 1) < 1), 1000);
    assert_values(sum(abs(rng_uniform_make(generator, 1000, -1e308, 1e308)) <= 1e308), 1000);

    RNGi32 dice(RNG_DEFAULT, 1);
    const Arrayi32 thrown = rng_uniform_make(dice, 6000, 1, 7);
    assert_values(sum(thrown < 1 || thrown > 6), 0);
    assert_in_range(Arrayi32(sum(thrown == 6)).read_scalar(), 880, 1120);
    assert_in_range(Arrayi32(sum(rng_uniform_make(dice, 1000) < 0)).read_scalar(), 430, 570);
    assert_values(sum(rng_uniform_make(dice, 4, 3, 2) * 0 + 1), 12, 12);
    RNGu32 words(RNG_DEFAULT, 1);
    assert_values(sum(rng_uniform_make(words, 4, 3, 2) >= 0), 12, 12);
}

static void init_takes_a_device_file(bk_context) {
    beck::configure("device", "auto");
    const Arrayf32 early = ones_f32(1000) * 2;
    istringstream interpreter_only("#device_definition\n@Old@AMD Cypress\nEnableInterpreter\n");
    init(interpreter_only);
    assert_values(sum(early * 2), 4000);
    assert_int_equal(stats().kernels_loaded, 0);
    assert_throws(beck::Context("cpu"), BK_ERROR_DEVICE, "");

    shutdown();
    char path[] = "/tmp/beck-devices-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    ofstream(path) << interpreter_only.str();
    init(path);
    std::remove(path);
    assert_throws(beck::Context("cpu"), BK_ERROR_DEVICE, "");

    istringstream bad("@Old Cypress\n@Old Watchdog=soon\n");
    assert_throws(init(bad), BK_ERROR_INPUT, "soon");
    assert_throws(init("no such file"), BK_ERROR_INPUT, "no such file");
    init("");
    assert_values(sum(early), 2000);
    assert_values(beck::ones(beck::Context("cpu"), BK_F32, {1}), 1);
}

int main() {
    const DeviceTest tests[] = {
        PEAKSTREAM_TEST(CONFIGS_REF, types_follow_c),
        PEAKSTREAM_TEST(CONFIGS_REF, functions_have_opencl_s_names),
        PEAKSTREAM_TEST(CONFIGS_REF, width_varies_fastest),
        PEAKSTREAM_TEST(CONFIGS_REF, each_row_gathers_from_itself),
        PEAKSTREAM_TEST(CONFIGS_REF, every_index_wraps),
        PEAKSTREAM_TEST(CONFIGS_REF, variable_length_arrays_are_data),
        PEAKSTREAM_TEST(CONFIGS_REF, reads_honour_strides),
        PEAKSTREAM_TEST(CONFIGS_REF | CONFIGS_NATIVE, each_slot_has_the_bits_it_would_have_alone),
        PEAKSTREAM_TEST(CONFIGS_REF, generators_advance),
        PEAKSTREAM_TEST(CONFIGS_HOST, init_takes_a_device_file),
    };
    return run_device_tests(tests);
}
