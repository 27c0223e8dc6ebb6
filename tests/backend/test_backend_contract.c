/* What backend.h promises, on the first device of the back end that the argument names. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/queue.h"
#include "base/numbers.h"
#include "fixture.h"

static Fixture fixture;
static bk_error error;

static void needs_device_memory(void) {
    if (fixture.backend->runs_on_host)
        skip_because("its memory is the host's");
}

static void needs_real_arithmetic(void) {
    if (strstr(fixture.info.name, "Mock"))
        skip_because("the mock driver runs no compiled code");
}

static uint32_t read_word(Memory *memory) {
    uint32_t word = 0;
    assert_succeeds(fixture_read(&fixture, &word, memory, sizeof word, &error), &error);
    return word;
}

static void describes_itself(void **state) {
    (void)state;
    const Target *target = &fixture.info.target;
    assert_memory_equal(fixture.info.id, fixture.backend->name, strlen(fixture.backend->name));
    assert_true(fixture.info.name[0] && fixture.info.driver[0] && fixture.info.memory_bytes > 0);
    assert_int_equal(target->shape, fixture.info.is_gpu ? SHAPE_GPU : SHAPE_CPU);
    assert_int_equal(target->group_size, power_of_two_above(target->group_size));
    assert_in_range(target->group_size, fixture.backend->runs_on_host ? 1 : 32,
                    target->max_group_size);
    assert_in_range(target->local_bytes, fixture.backend->runs_on_host ? 0 : 16 << 10, 64 << 10);
    assert_true(target->compute_units >= 1 && target->argument_bytes >= 256);
    assert_true(hash_equal(current_identity(fixture.backend), fixture.identity));
}

static void launches_in_order_small(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    uint32_t words[COUNT + 1];
    for (uint32_t i = 0; i <= COUNT; i++)
        words[i] = i;
    Memory *memory = fixture_allocate(&fixture, words, sizeof words);
    assert_succeeds(launch_affine(&fixture, memory, COUNT, 3, 1, &error), &error);
    assert_succeeds(launch_affine(&fixture, memory, COUNT, 5, 2, &error), &error);
    assert_succeeds(fixture_read(&fixture, words, memory, sizeof words, &error), &error);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(words[i], (i * 3 + 1) * 5 + 2);
    assert_int_equal(words[COUNT], COUNT);
    fixture_release(&fixture, memory);
}

static void rounds_as_ieee_754_says(void **state) {
    (void)state;
    needs_real_arithmetic();
    float x[] = {0x1.001p0F, -0x1.002p0F, 0x1p-140F, 3, 10};
    CompileJob job = float_job(fixture.info.target.dialect, "x[0] = x[0] * x[0] + x[1];"
                                                            "x[2] = x[2] * x[3];"
                                                            "x[3] = x[4] / x[3];"
                                                            "x[4] = sqrt(x[4]);");
    run_on_floats(&fixture, &job, x, COUNT_OF(x));
    /* Contraction would leave 2^-24 in the first. */
    const float expected[] = {0, -0x1.002p0F, 0x3p-140F, 10.0F / 3, sqrtf(10)};
    assert_memory_equal(x, expected, sizeof x);
}

static void compiles_with_fast_math(void **state) {
    (void)state;
    needs_real_arithmetic();
    float x[] = {3, 4};
    CompileJob job = float_job(fixture.info.target.dialect, "x[0] = x[0] * x[1] + x[1];");
    job.fast_math = true;
    run_on_floats(&fixture, &job, x, COUNT_OF(x));
    assert_true(x[0] == 16);
}

static void passes_on_the_compilers_complaint(void **state) {
    (void)state;
    CompileJob job = float_job(fixture.info.target.dialect, "x[0] = no_such_name;");
    Binary binary;
    assert_fails(fixture.backend->compile(fixture.driver, &job, &binary, &error), &error,
                 BK_ERROR_COMPILE, "no_such_name");
}

static void loads_a_binary_of_another_opening(void **state) {
    (void)state;
    Fixture other = fixture_open(fixture.backend);
    CompileJob job = affine_job(fixture.info.target.dialect);
    Binary binary = fixture_compile(&other, &job);
    fixture_close(&other);

    Fixture second = fixture;
    second.affine = fixture.backend->load(fixture.driver, &job, &binary, &error);
    assert_succeeds(second.affine, &error);
    Memory *memory = fixture_allocate(&fixture, &(uint32_t){6}, 4);
    assert_succeeds(launch_affine(&second, memory, 1, 7, 0, &error), &error);
    assert_int_equal(read_word(memory), 42);
    fixture_release(&fixture, memory);
    fixture.backend->unload(fixture.driver, second.affine);

    job.entry = "absent";
    assert_fails(fixture.backend->load(fixture.driver, &job, &binary, &error), &error,
                 BK_ERROR_COMPILE, "");
    free(binary.data);
}

static void copies_every_size_small(void **state) {
    (void)state;
    needs_device_memory();
    const size_t sizes[] = {1, 3, 8, 255, 256, 257, SLOT_BYTES};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        assert_round_trip(&fixture, sizes[i]);
}

static void copies_in_chunks(void **state) {
    (void)state;
    needs_device_memory();
    assert_round_trip(&fixture, SLOT_BYTES + 1);
    assert_round_trip(&fixture, CHUNK_BYTES);
    assert_round_trip(&fixture, (QUEUE_CHUNKS + 2) * CHUNK_BYTES + 5);
}

static void downloads_see_their_own_moment_small(void **state) {
    (void)state;
    needs_device_memory();
    enum { COUNT = 2 * QUEUE_SLOTS + 3 };
    uint32_t words[COUNT];
    Download *downloads[COUNT];
    Memory *memory = fixture_allocate(&fixture, NULL, 4);
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_succeeds(fixture.backend->upload(fixture.driver, memory, &i, 4, &error), &error);
        assert_succeeds(launch_affine(&fixture, memory, 1, 2, 1, &error), &error);
        downloads[i] = fixture.backend->download(fixture.driver, &words[i], memory, 4, &error);
        assert_succeeds(downloads[i], &error);
    }
    for (int i = COUNT - 1; i >= 0; i--) {
        assert_succeeds(fixture.backend->await(fixture.driver, downloads[i], &error), &error);
        assert_int_equal(words[i], 2 * i + 1);
    }
    fixture_release(&fixture, memory);
}

static void uploads_outnumber_the_slots_small(void **state) {
    (void)state;
    needs_device_memory();
    Memory *memories[3 * QUEUE_SLOTS];
    for (int i = 0; i < COUNT_OF(memories); i++)
        memories[i] = fixture_allocate(&fixture, &i, sizeof i);
    for (int i = 0; i < COUNT_OF(memories); i++) {
        assert_int_equal(read_word(memories[i]), i);
        fixture_release(&fixture, memories[i]);
    }
}

static void refuses_an_absurd_allocation(void **state) {
    (void)state;
    needs_device_memory();
    assert_fails(fixture.backend->allocate(fixture.driver, (size_t)1 << 50, &error), &error,
                 BK_ERROR_MEMORY, "1125899906842624 bytes");
    assert_round_trip(&fixture, 8);
}

enum { TRIPS = 3 * QUEUE_MILESTONES * MILESTONE_COMMANDS, THREADS = 4 };

typedef struct {
    Memory *memory;
    uint32_t step;
    bool right;
} Counter;

static void *count_up(void *argument) {
    Counter *counter = argument;
    bk_error own;
    for (uint32_t trip = 1; trip <= TRIPS && counter->right; trip++) {
        uint32_t word = 0;
        counter->right = launch_affine(&fixture, counter->memory, 1, 1, counter->step, &own);
        if (trip % (counter->step * 16) == 0)
            counter->right &= fixture_read(&fixture, &word, counter->memory, 4, &own) &&
                              word == trip * counter->step;
    }
    return NULL;
}

static void threads_share_a_program(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    Counter counters[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        counters[i] = (Counter){fixture_allocate(&fixture, &(uint32_t){0}, 4), i + 1, true};
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, &counters[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        assert_true(counters[i].right);
        assert_int_equal(read_word(counters[i].memory), TRIPS * counters[i].step);
        fixture_release(&fixture, counters[i].memory);
    }
}

enum { FORK_WORDS = 4096 };

static bool child_computes(const void *memory) {
    return launch_affine(&fixture, (Memory *)memory, FORK_WORDS, 1, 1, &error) &&
           ((const uint32_t *)memory)[FORK_WORDS - 1] == 2;
}

static bool child_is_refused(const void *argument) {
    Memory *memory = (Memory *)argument;
    const Backend *backend = fixture.backend;
    CompileJob job = affine_job(fixture.info.target.dialect);
    uint32_t word = 0;
    Binary binary = {0};
    const bool succeeded[] = {launch_affine(&fixture, memory, 1, 1, 1, &error),
                              backend->compile(fixture.driver, &job, &binary, &error),
                              backend->load(fixture.driver, &job, &binary, &error),
                              backend->allocate(fixture.driver, 4, &error),
                              backend->upload(fixture.driver, memory, &word, 4, &error),
                              backend->copy(fixture.driver, memory, memory, 4, &error),
                              backend->download(fixture.driver, &word, memory, 4, &error),
                              backend->finish(fixture.driver, &error),
                              backend->open(&fixture.info, &fixture.identity, &error)};
    for (int i = 0; i < COUNT_OF(succeeded); i++)
        assert_fails(succeeded[i], &error, BK_ERROR_DEVICE, "forked");
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
    return !first_device(backend).usable;
}

static void survives_a_fork(void **state) {
    (void)state;
    static const uint32_t zeros[FORK_WORDS];
    Memory *memory = fixture_allocate(&fixture, zeros, sizeof zeros);
    assert_succeeds(launch_affine(&fixture, memory, FORK_WORDS, 1, 1, &error), &error);
    assert_in_child(fixture.backend->runs_on_host ? child_computes : child_is_refused, memory);
    assert_int_equal(read_word(memory), 1);
    fixture_release(&fixture, memory);
}

int main(int argc, char **argv) {
    const Backend *const backends[] = {&cpu_backend, &opencl_backend, &cuda_backend};
    const Backend *backend = NULL;
    for (int i = 0; i < COUNT_OF(backends); i++)
        if (argc == 2 && strcmp(argv[1], backends[i]->name) == 0)
            backend = backends[i];
    if (!backend) {
        fprintf(stderr, "usage: %s cpu|opencl|cuda\n", argv[0]);
        return 2;
    }
    DeviceInfo device = first_device(backend);
    if (!device.usable) {
        printf("skipped: %s\n", device.reason);
        return 77;
    }
    const char *filter = getenv("BECK_TEST_FILTER");
    if (filter && *filter)
        cmocka_set_test_filter(filter);

    /* Those named small are cheap enough for Oclgrind. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_itself),
        cmocka_unit_test(launches_in_order_small),
        cmocka_unit_test(rounds_as_ieee_754_says),
        cmocka_unit_test(compiles_with_fast_math),
        cmocka_unit_test(passes_on_the_compilers_complaint),
        cmocka_unit_test(loads_a_binary_of_another_opening),
        cmocka_unit_test(copies_every_size_small),
        cmocka_unit_test(copies_in_chunks),
        cmocka_unit_test(downloads_see_their_own_moment_small),
        cmocka_unit_test(uploads_outnumber_the_slots_small),
        cmocka_unit_test(refuses_an_absurd_allocation),
        cmocka_unit_test(threads_share_a_program),
        cmocka_unit_test(survives_a_fork),
    };
    fixture = fixture_open(backend);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(&fixture);
    return failures != 0;
}
