/* The cuda back end on the mock driver, with the real NVRTC. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/compiler.h"
#include "backend/images.h"
#include "backend/queue.h"
#include "backend/timing.h"
#include "fixture.h"
#include "mock_cuda.h"
#include "os/private_folder.h"
#include "os/process.h"
#include "support/folders.h"

static bk_error error;
static MockCuda pristine;

static int reset_mock(void **state) {
    (void)state;
    bool clean = mock_cuda.alive == 0 && mock_cuda_context_depth() == 0;
    mock_cuda = pristine;
    return clean ? 0 : -1;
}

static void iterate(const Fixture *fixture, Memory *memory, int trips) {
    for (int trip = 0; trip < trips; trip++) {
        uint64_t scalar;
        for (int i = 0; i < 3; i++)
            assert_succeeds(launch_affine(fixture, memory, 2, 1, 1, &error), &error);
        assert_succeeds(fixture_read(fixture, &scalar, memory, sizeof scalar, &error), &error);
    }
}

static void creates_nothing_in_the_steady_state(void **state) {
    (void)state;
    Fixture fixture = fixture_open(&cuda_backend);
    Memory *memory = fixture_allocate(&fixture, NULL, 8);
    iterate(&fixture, memory, QUEUE_MILESTONES * MILESTONE_COMMANDS / 3 + 1);
    int created = mock_cuda.created;
    iterate(&fixture, memory, 200);
    assert_int_equal(mock_cuda.created, created);
    assert_int_equal(mock_cuda.pageable_copies, 0);

    /* With the device done by the time of the wait, a read is one call. */
    uint64_t scalar;
    int calls = mock_cuda.calls;
    Download *download = cuda_backend.download(fixture.driver, &scalar, memory, 8, &error);
    assert_succeeds(download && cuda_backend.finish(fixture.driver, &error) &&
                        cuda_backend.await(fixture.driver, download, &error),
                    &error);
    assert_int_equal(mock_cuda.calls - calls, 2);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

/* The mock's commands take a millisecond each. */
static void laps_are_timed_without_waiting(void **state) {
    (void)state;
    mock_cuda.allows_timing = true;
    Fixture fixture = fixture_open(&cuda_backend);
    Memory *memory = fixture_allocate(&fixture, NULL, 4);
    Lap *laps[3];
    for (int lap = 0; lap < 3; lap++) {
        assert_succeeds(launch_affine(&fixture, memory, 1, 1, 1, &error), &error);
        laps[lap] = cuda_timing.begin(fixture.driver);
        for (int i = 0; i <= lap; i++)
            assert_succeeds(launch_affine(&fixture, memory, 1, 1, 1, &error), &error);
        cuda_timing.end(fixture.driver, laps[lap]);
    }
    assert_int_equal(mock_cuda.queued, 9);

    LapTimes times;
    assert_true(cuda_timing.take(fixture.driver, laps[0], &times));
    assert_int_equal(lround(1e6 * times.end), 1000);
    mock_cuda.fail_in = 2;
    assert_false(cuda_timing.take(fixture.driver, laps[1], &times));
    assert_true(cuda_timing.take(fixture.driver, laps[2], &times));
    assert_int_equal(lround(1e6 * times.start), 5000);
    assert_int_equal(lround(1e6 * times.end), 8000);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static void bounds_the_work_in_flight(void **state) {
    (void)state;
    Fixture fixture = fixture_open(&cuda_backend);
    Memory *memory = fixture_allocate(&fixture, NULL, 4);
    for (int i = 0; i < 20000; i++)
        assert_succeeds(launch_affine(&fixture, memory, 1, 1, 1, &error), &error);
    assert_in_range(mock_cuda.most_queued, MILESTONE_COMMANDS,
                    (QUEUE_MILESTONES + 1) * MILESTONE_COMMANDS);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static void a_texture_outlasts_the_launches_in_flight(void **state) {
    (void)state;
    Fixture fixture = fixture_open(&cuda_backend);
    Memory *memory = fixture_allocate(&fixture, NULL, 64);
    assert_null(cuda_imaging.create(fixture.driver, (Memory *)((char *)memory + 16), 4, &error));
    Memory *image = cuda_imaging.create(fixture.driver, memory, 16, &error);
    assert_succeeds(image && launch_affine(&fixture, memory, 1, 1, 1, &error), &error);
    assert_int_equal(mock_cuda.queued, 1);
    cuda_imaging.destroy(fixture.driver, image);
    assert_int_equal(mock_cuda.queued, 0);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static void awaits_nothing_issued_later(void **state) {
    (void)state;
    for (int courier = 0; courier < 2; courier++) {
        mock_cuda.refuses_ptx = !courier;
        Fixture fixture = fixture_open(&cuda_backend);
        uint32_t word = 7;
        Memory *memory = fixture_allocate(&fixture, &word, 4);
        Download *download = cuda_backend.download(fixture.driver, &word, memory, 4, &error);
        assert_succeeds(download && launch_affine(&fixture, memory, 1, 0, 0, &error) &&
                            cuda_backend.await(fixture.driver, download, &error),
                        &error);
        assert_int_equal(word, 7);
        assert_int_equal(mock_cuda.queued, 1);
        fixture_release(&fixture, memory);
        fixture_close(&fixture);
    }
}

enum { LARGE_WORDS = CHUNK_BYTES / 4 + 1 };

/* Small and large copies around a launch. False after a clean error. */
static bool compute(const Fixture *fixture, Memory *memory) {
    static uint32_t words[LARGE_WORDS];
    words[1] = words[LARGE_WORDS - 1] = 4;
    uint32_t first = 5;
    if (!cuda_backend.upload(fixture->driver, memory, words, sizeof words, &error) ||
        !cuda_backend.upload(fixture->driver, memory, &first, 4, &error) ||
        !launch_affine(fixture, memory, LARGE_WORDS, 2, 1, &error) ||
        !fixture_read(fixture, &first, memory, 4, &error) ||
        !fixture_read(fixture, words, memory, sizeof words, &error))
        return false;
    assert_true(first == 11 && words[1] == 9 && words[LARGE_WORDS - 1] == 9);
    return true;
}

static void copies_without_pinned_chunks(void **state) {
    (void)state;
    mock_cuda.refuses_large_pins = true;
    Fixture fixture = fixture_open(&cuda_backend);
    Memory *memory = fixture_allocate(&fixture, NULL, LARGE_WORDS * 4);
    assert_succeeds(compute(&fixture, memory), &error);
    assert_int_equal(mock_cuda.pageable_copies, 2);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static bool open_and_compute(const Binary *binary) {
    Fixture fixture = {&cuda_backend, .info = first_device(&cuda_backend)};
    if (!fixture.info.usable)
        return FAIL(&error, BK_ERROR_DEVICE, "%s", fixture.info.reason);
    fixture.driver = cuda_backend.open(&fixture.info, &fixture.identity, &error);
    if (!fixture.driver)
        return false;
    CompileJob job = affine_job(DIALECT_CUDA);
    fixture.affine = cuda_backend.load(fixture.driver, &job, binary, &error);
    Memory *memory =
        fixture.affine ? cuda_backend.allocate(fixture.driver, LARGE_WORDS * 4, &error) : NULL;
    bool computed = memory && compute(&fixture, memory);
    if (memory && !computed)
        assert_true(compute(&fixture, memory)); /* the fault left nothing behind */
    if (memory)
        fixture_release(&fixture, memory);
    fixture_close(&fixture);
    return computed;
}

static Binary compile_for(int capability, CompileJob job) {
    mock_cuda.capability = capability;
    Fixture fixture = fixture_open(&cuda_backend);
    Binary binary = fixture_compile(&fixture, &job);
    fixture_close(&fixture);
    return binary;
}

static void a_cautious_build_is_another_binary(void **state) {
    (void)state;
    CompileJob job = affine_job(DIALECT_CUDA);
    Binary plain = compile_for(90, job);
    job.is_cautious = true;
    Binary cautious = compile_for(90, job);
    assert_true(cautious.bytes > plain.bytes);
    free(plain.data);
    free(cautious.data);
}

static void survives_each_call_failing(void **state) {
    (void)state;
    Binary binary = compile_for(90, affine_job(DIALECT_CUDA));
    int errors = 0;
    for (int call = 1; mock_cuda.fail_in == 0; call++) {
        mock_cuda.fail_in = call;
        error = (bk_error){0};
        if (!open_and_compute(&binary)) {
            assert_non_null(strstr(error.message, "CUDA cannot"));
            errors++;
        }
        assert_int_equal(mock_cuda.alive, 0);
    }
    assert_true(errors >= 25);
    free(binary.data);
}

static void reports_a_lost_device_while_polling(void **state) {
    (void)state;
    Fixture fixture = fixture_open(&cuda_backend);
    CompileJob job = affine_job(DIALECT_CUDA);
    Binary junk = {"junk", 5};
    assert_fails(cuda_backend.load(fixture.driver, &job, &junk, &error), &error, BK_ERROR_COMPILE,
                 "load");
    uint32_t word;
    Memory *memory = fixture_allocate(&fixture, NULL, 4);
    Download *download = cuda_backend.download(fixture.driver, &word, memory, 4, &error);
    mock_cuda.lost = true;
    assert_fails(cuda_backend.await(fixture.driver, download, &error), &error, BK_ERROR_DEVICE,
                 "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_fails(cuda_backend.load(fixture.driver, &job, &junk, &error), &error, BK_ERROR_DEVICE,
                 "ILLEGAL");
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static void gives_ptx_to_a_newer_card_and_contracts_only_for_fast_math(void **state) {
    (void)state;
    CompileJob job =
        float_job(DIALECT_CUDA, "x[0] = x[0] * x[1] + x[2]; x[3] = sqrt(x[3]) / x[4];");
    Binary cubin = compile_for(80, job), exact = compile_for(990, job);
    job.fast_math = true;
    Binary fast = compile_for(990, job);
    assert_memory_equal(cubin.data, "\177ELF", 4);
    assert_int_equal(strlen(exact.data) + 1, exact.bytes);
    /* The driver's compiler may fuse a product that names no rounding. */
    assert_true(strstr(exact.data, "mul.rn.f32") && strstr(exact.data, "div.rn.f32") &&
                strstr(exact.data, "sqrt.rn.f32"));
    assert_true(!strstr(exact.data, "fma.") && !strstr(exact.data, ".ftz"));
    assert_true(strstr(fast.data, "fma.rn.f32") && !strstr(fast.data, "div.rn.f32"));
    free(cubin.data);
    free(exact.data);
    free(fast.data);
}

static void the_courier_assembles(void **state) {
    (void)state;
    char ptxas[PATH_SIZE];
    if (!program_find("ptxas", NULL, ptxas) &&
        !program_find("/usr/local/cuda/bin/ptxas", NULL, ptxas))
        skip_because("there is no ptxas");
    current_identity(&cuda_backend);
    assert_non_null(strstr(mock_cuda.last_ptx, "courier"));
    TestPath folder = temporary_folder();
    TestPath source =
        write_test_file(&folder, "courier.ptx", mock_cuda.last_ptx, strlen(mock_cuda.last_ptx));
    TestPath output = path_in(&folder, "courier.cubin"), log = path_in(&folder, "log");
    const char *arguments[] = {ptxas, "-arch=sm_80", "-o", output.text, source.text, NULL};
    ProcessResult result = process_run(&(Command){arguments, folder.text, log.text, 60});
    remove_folder(&folder);
    assert_true(result.end == PROCESS_EXITED && result.code == 0);
}

static void identity_covers_the_card(void **state) {
    (void)state;
    Hash first = current_identity(&cuda_backend);
    mock_cuda.capability = 80;
    assert_false(hash_equal(current_identity(&cuda_backend), first));
}

static void chooses_an_nvrtc_that_suits_and_notices_its_replacement(void **state) {
    (void)state;
    TestPath folder = temporary_folder();
    TestPath old = write_test_file(&folder, "libnvrtc.so.12", "a", 1);
    TestPath new = write_test_file(&folder, "libnvrtc.so.13", "b", 1);
    setenv("LD_LIBRARY_PATH", folder.text, 1);
    Nvrtc nvrtc;
    assert_succeeds(nvrtc_find(&nvrtc, 12080, 90, &error), &error);
    assert_string_equal(nvrtc.path, old.text);
    assert_succeeds(nvrtc_find(&nvrtc, 13000, 70, &error), &error);
    assert_string_equal(nvrtc.path, old.text);
    assert_succeeds(nvrtc_find(&nvrtc, 13000, 90, &error), &error);
    assert_string_equal(nvrtc.path, new.text);

    Hash before = nvrtc_identity(&nvrtc, (Hash){0});
    write_test_file(&folder, "libnvrtc.so.13", "cc", 2);
    assert_false(hash_equal(nvrtc_identity(&nvrtc, (Hash){0}), before));
    CompileJob job = affine_job(DIALECT_CUDA);
    assert_fails(nvrtc_compile(&nvrtc, &job, &(Binary){0}, &error), &error, BK_ERROR_COMPILE,
                 new.text);
    assert_fails(nvrtc_find(&nvrtc, 10020, 70, &error), &error, BK_ERROR_DEVICE, "install it");
    unsetenv("LD_LIBRARY_PATH");
    remove_folder(&folder);
}

static bool finds_a_wheel(const void *environment) {
    setenv("VIRTUAL_ENV", environment, 1);
    Nvrtc nvrtc;
    return nvrtc_find(&nvrtc, 99000, 90, &error) && strstr(nvrtc.path, environment);
}

static void looks_among_pip_wheels(void **state) {
    (void)state;
    TestPath folder = temporary_folder(), environment = path_in(&folder, "my [env]");
    TestPath wheel = path_in(&environment, "lib/python3.12/site-packages/nvidia/cu99/lib");
    PrivateFolder made;
    assert_int_equal(private_folder_open(&made, wheel.text, true, &error), FOLDER_OPEN);
    private_folder_close(made);
    write_test_file(&wheel, "libnvrtc.so.99", "", 0);
    assert_in_child(finds_a_wheel, environment.text);
    remove_folder(&folder);
}

#define MOCK_TEST(test) cmocka_unit_test_teardown(test, reset_mock)

int main(void) {
    pristine = mock_cuda;
    const struct CMUnitTest tests[] = {
        MOCK_TEST(creates_nothing_in_the_steady_state),
        MOCK_TEST(bounds_the_work_in_flight),
        MOCK_TEST(laps_are_timed_without_waiting),
        MOCK_TEST(a_texture_outlasts_the_launches_in_flight),
        MOCK_TEST(awaits_nothing_issued_later),
        MOCK_TEST(copies_without_pinned_chunks),
        MOCK_TEST(a_cautious_build_is_another_binary),
        MOCK_TEST(survives_each_call_failing),
        MOCK_TEST(reports_a_lost_device_while_polling),
        MOCK_TEST(gives_ptx_to_a_newer_card_and_contracts_only_for_fast_math),
        MOCK_TEST(the_courier_assembles),
        MOCK_TEST(identity_covers_the_card),
        MOCK_TEST(looks_among_pip_wheels),
        MOCK_TEST(chooses_an_nvrtc_that_suits_and_notices_its_replacement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
