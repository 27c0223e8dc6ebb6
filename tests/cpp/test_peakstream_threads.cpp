/* peakstream.hpp from several threads. Assertions wait for the main one, where cmocka runs. */
#include <thread>

#include "peakstream_support.hpp"

using namespace beck::peakstream;

enum { THREADS = 4, SIDE = 64, STEPS = 30 };

/* Is destroyed after main has returned. */
static Arrayf32 survivor;

/* SIDE * (1 + 2 + ... + STEPS) * scale, with the matrix of another thread. */
static Arrayf32 accumulate(const Arrayf32 &identity, int scale) {
    Arrayf32 total = zeros_f32(SIDE);
    for (int i = 1; i <= STEPS; i++)
        total += matmul(identity, ones_f32(SIDE) * (i * scale));
    return sum(total);
}

static Arrayf32 identity_matrix() {
    return index_f32(0, SIDE, SIDE) == index_f32(1, SIDE, SIDE);
}

static void openmp_threads_run_the_same_code(bk_context) {
#ifdef __SANITIZE_THREAD__
    skip_because("ThreadSanitizer does not see OpenMP's barriers");
#endif
    const Arrayf32 identity = identity_matrix();
    std::vector<double> totals(THREADS);
    std::vector<std::thread::id> workers(THREADS);
#pragma omp parallel for num_threads(THREADS) schedule(static, 1)
    for (std::size_t i = 0; i < THREADS; i++) {
        totals[i] = accumulate(identity, int(i)).read_scalar();
        workers[i] = std::this_thread::get_id();
    }
    assert_values(totals, 0, 29760, 59520, 89280);
    assert_true(workers[0] != workers[1]);
}

static void arrays_pass_between_threads(bk_context) {
    const Arrayf32 identity = identity_matrix();
    std::vector<Arrayf32> totals(THREADS, identity);
    std::vector<std::thread> threads;
    threads.reserve(THREADS);
    for (std::size_t i = 0; i < THREADS; i++)
        threads.emplace_back([&, i] { totals[i] = accumulate(identity, int(i)); });
    const float own = accumulate(identity, 1).read_scalar();
    for (std::thread &thread : threads)
        thread.join();
    assert_true(own == 29760);
    assert_true(totals[3].read_scalar() == 89280);
    survivor = totals[0] + totals[1] + totals[2];
    assert_values(survivor, 89280);
}

int main() {
    const DeviceTest tests[] = {
        PEAKSTREAM_TEST(CONFIGS_NATIVE, openmp_threads_run_the_same_code),
        PEAKSTREAM_TEST(CONFIGS_DEVICES, arrays_pass_between_threads),
    };
    return run_device_tests(tests);
}
