/* The programs that PeakStream and Chai were known for, with their answers checked. */
#include "peakstream_support.hpp"
#include "twins.hpp"

static void pi_is_that_of_c(bk_context cx) {
    const std::size_t points = 1 << 22;
    const float pi = pi_in_peakstream(points);
    assert_true(std::fabs(pi - 3.14159265) < 4 * 1.65 / std::sqrt(points));
    assert_true(pi == pi_in_c(cx, points));
    assert_int_equal(stats().launches, stats_of(cx).launches);
    assert_in_range(stats().peak_bytes, 0, points / 8);
}

static void cg_is_that_of_c(bk_context cx) {
    const System system(200);
    const std::size_t n = system.n;
    const Arrayf32 A = make2(n, n, system.A.data()), b = make1(n, system.b.data());
    std::vector<float> x(n), in_c(n);
    const int count = cg_in_peakstream(A, b, n, 1e-4F, 500, x.data());
    assert_in_range(count, 50, 200);
    assert_true(system.worst_residual(x) < 1e-4);
    assert_int_equal(count, cg_in_c(cx, beck::from(cx, {n, n}, system.A.data()),
                                    beck::from(cx, system.b), 1e-4F, 500, in_c.data()));
    assert_true(x == in_c);
    assert_in_range(stats().launches, count, stats_of(cx).launches + 2);
    assert_in_range(stats().plans_made, 1, stats_of(cx).plans_made + 2);
}

static double black_scholes_call(double spot, double strike, double rate, double volatility) {
    auto cdf = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
    const double d = (std::log(spot / strike) + rate) / volatility + volatility / 2;
    return spot * cdf(d) - strike * std::exp(-rate) * cdf(d - volatility);
}

/* Calls of one year, by antithetic paths that a batch of volatilities shares. */
static void options_are_priced(bk_context) {
    const std::size_t paths = 1 << 16;
    const int steps = 64;
    const float spot = 100, strike = 105, rate = 0.03F;
    const std::vector<float> volatilities = {0.1F, 0.2F, 0.4F};

    RNGf32 generator(RNG_DEFAULT, 5);
    Arrayf32 walk = zeros_f32(paths);
    for (int i = 0; i < steps; i++)
        walk += rng_normal_make(generator, paths);
    const Arrayf32 volatility = make1(volatilities);
    const Arrayf32 centre = spot * exp(rate - volatility * volatility / 2);
    const Arrayf32 swing = exp(volatility * walk / std::sqrt(steps));
    const Arrayf32 payoff = max(0, centre * swing - strike) + max(0, centre / swing - strike);
    const Arrayf32 price = mean(payoff) * (std::exp(-rate) / 2);

    const std::vector<float> prices = price.read_scalar(volatilities.size());
    for (std::size_t i = 0; i < prices.size(); i++)
        assert_true(std::fabs(prices[i] - black_scholes_call(spot, strike, rate, volatilities[i])) <
                    volatilities[i]);
    assert_in_range(stats().launches, 1, 8);
}

static void kirchhoff_migration_matches_plain_loops(bk_context) {
    const std::size_t samples = 96, traces = 200;
    std::vector<float> recording(samples * traces), image(recording.size());
    for (std::size_t i = 0; i < recording.size(); i++)
        recording[i] = std::sin(static_cast<float>(i));

    const Arrayf32 data = make2(samples, traces, recording.data());
    const Arrayf32 depth = index_f32(0, samples, traces), place = index_f32(1, samples, traces);
    Arrayf32 model = zeros_f32(samples, traces);
    for (std::size_t trace = 0; trace < traces; trace++) {
        const Arrayf32 offset = place - trace;
        const Arrayf32 time = sqrt(depth * depth + offset * offset) + 0.5F;
        model += gather2_floor(data, time, trace * ones_f32(samples, traces));
    }
    model.read2(image.data(), image.size() * sizeof(float));
    assert_in_range(stats().launches, 1, 8);

    for (std::size_t i = 0; i < image.size(); i += 7) {
        float expected = 0;
        for (std::size_t trace = 0; trace < traces; trace++) {
            const std::size_t row = i / samples;
            const float z = float(i % samples), offset = float(row) - float(trace);
            const auto time = std::size_t(std::sqrt(z * z + offset * offset) + 0.5F);
            expected += recording[trace * samples + time % samples];
        }
        assert_true(image[i] == expected);
    }
}

static void batched_gemm_is_exact_on_integers(bk_context) {
    const std::size_t m = 33, k = 20, n = 17, slots = 4;
    std::vector<float> pool(slots * 100 + m * k), results(slots * m * n);
    for (std::size_t i = 0; i < pool.size(); i++)
        pool[i] = float(i * i % 13) - 6;
    std::vector<float *> a, b, c, out;
    for (std::size_t slot = 0; slot < slots; slot++) {
        a.push_back(&pool[slot * 100]);
        b.push_back(&pool[slot * 70 + 1]);
        c.push_back(&pool[slot * 30 + 2]);
        out.push_back(&results[slot * m * n]);
    }
    const Arrayf32 C = matmul(make2(k, m, a), make2(n, k, b), make2(n, m, c), 2, -0.5);
    C.read2(out, m * n * sizeof(float));
    assert_in_range(stats().launches, 1, 3);

    for (std::size_t slot = 0; slot < slots; slot++) {
        for (std::size_t at = 0; at < m * n; at++) {
            float expected = -0.5F * c[slot][at];
            for (std::size_t i = 0; i < k; i++)
                expected += 2 * a[slot][at / n * k + i] * b[slot][i * n + at % n];
            assert_true(out[slot][at] == expected);
        }
    }
}

static const char *const opencl_source = R"(
    __kernel void axpy(float a, __global const float *x, __global float *y, uint count) {
        size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
        if (i < count)
            y[i] += a * x[i];
    }
    __kernel void reverse_groups(__global float *x, __local float4 *held, __global float *spare) {
        size_t i = get_local_id(0);
        held[i] = (float4)x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = spare[get_global_id(0)] = held[get_local_size(0) - 1 - i].w;
    })";

static void inline_opencl_updates_arrays(bk_context) {
    if (!is_on_opencl())
        skip_because("ProgramCL needs an OpenCL device");
    ProgramCL program(opencl_source);
    const std::size_t count = 3, group = 2;
    Arrayf32 x = index_f32(0, 4), y = x * 10;
    const Arrayf32 before = y;
    (program, "axpy", 0.5F, x + 2, y, count)(4, 1);
    assert_values(y - before, 1, 1.5, 2, 0);
    (program, "axpy", 1, x, x, 4)(2, 2, 1, 2);
    (program, "reverse_groups", x, group, before)(4, group);
    assert_values(x, 2, 0, 6, 4);
    assert_values(before, 0, 10, 20, 30);

    Arrayf32 batch = make1(std::vector<float>{1, 2}) * ones_f32(4);
    (program, "axpy", 2, x, batch, 4)(4, 1);
    assert_values(sum(batch), 28, 32);
    assert_throws((program, "reverse_groups", x, group, x)(4, 2), BK_ERROR_ARGUMENT,
                  "another pointer");
    assert_throws((program, "reverse_groups", x, -1, y)(4, 2), BK_ERROR_ARGUMENT, "no length");
    assert_throws((program, "axpy", 1, y)(4, 1), BK_ERROR_ARGUMENT, "");
    assert_values(x, 2, 0, 6, 4);

    Arrayf32 large = zeros_f32(1 << 18);
    for (int i = 0; i < 50; i++)
        (program, "axpy", 1, x, large, 4)(4, 1);
    assert_values(sum(large), 600);
    assert_in_range(stats().peak_bytes, 1 << 20, 3 << 19);
}

int main() {
    const DeviceTest tests[] = {
        PEAKSTREAM_TEST(CONFIGS_NATIVE, pi_is_that_of_c),
        PEAKSTREAM_TEST(CONFIGS_NATIVE, cg_is_that_of_c),
        PEAKSTREAM_TEST(CONFIGS_NATIVE, options_are_priced),
        PEAKSTREAM_TEST(CONFIGS_NATIVE, kirchhoff_migration_matches_plain_loops),
        PEAKSTREAM_TEST(CONFIGS_NATIVE, batched_gemm_is_exact_on_integers),
        PEAKSTREAM_TEST(CONFIGS_DRIVERS, inline_opencl_updates_arrays),
    };
    return run_device_tests(tests);
}
