#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GROUP_SIZE = 64, CHILD_SECONDS = 60 };

void check_success(const char *file, int line, bool succeeded, const bk_error *error) {
    if (!succeeded)
        fail_at(file, line, "%s", error->message);
}

void check_failure(const char *file, int line, bool succeeded, const bk_error *error,
                   bk_status status, const char *words) {
    if (succeeded)
        fail_at(file, line, "succeeded, rather than saying '%s'", words);
    if (error->status != status || !strstr(error->message, words))
        fail_at(file, line, "wanted status %d and '%s', got %d: %s", status, words, error->status,
                error->message);
}

CompileJob affine_job(Dialect dialect) {
    static const char *const sources[] = {
        [DIALECT_C] = "typedef union { unsigned *words; unsigned long bits; } Word;\n"
                      "void affine(const Word *a, long group, long groups) {\n"
                      "    for (long i = group * 64; i < group * 64 + 64 && i < a[1].bits; i++)\n"
                      "        a[0].words[i] = a[0].words[i] * a[2].bits + (a[3].bits >> 32);\n"
                      "}\n",
        [DIALECT_OPENCL] = "__kernel __attribute__((reqd_work_group_size(64, 1, 1)))\n"
                           "void affine(__global uint *words, long n, uint factor, ulong term) {\n"
                           "    long i = get_global_id(0);\n"
                           "    if (i < n) words[i] = words[i] * factor + (term >> 32);\n"
                           "}\n",
        [DIALECT_CUDA] = "extern \"C\" __global__\n"
                         "void affine(unsigned *words, long n, unsigned factor, size_t term) {\n"
                         "    long i = (long)blockIdx.x * 64 + threadIdx.x;\n"
                         "    if (i < n) words[i] = words[i] * factor + (term >> 32);\n"
                         "}\n"};
    return (CompileJob){.source = sources[dialect], .entry = "affine", .watchdog_seconds = 60};
}

bool launch_affine(const Fixture *fixture, Memory *words, int64_t count, uint32_t factor,
                   uint64_t term, bk_error *error) {
    /* The term travels in the upper half, which shows that all 8 bytes arrive. */
    Word arguments[] = {{words}, {.bits = (uint64_t)count}, {.bits = factor}, {.bits = term << 32}};
    Dispatch dispatch = {4,
                         arguments,
                         (uint8_t[]){0, 8, 4, 8},
                         .groups = (count + GROUP_SIZE - 1) / GROUP_SIZE,
                         .group_size = fixture->backend->runs_on_host ? 1 : GROUP_SIZE,
                         .threads = 3};
    return fixture->backend->launch(fixture->driver, fixture->affine, &dispatch, error);
}

CompileJob float_job(Dialect dialect, const char *body) {
    static const char *const heads[] = {
        [DIALECT_C] = "#define sqrt __builtin_sqrtf\n"
                      "void floats(float **arguments, long group, long groups) {\n"
                      "    float *x = arguments[0];",
        [DIALECT_OPENCL] = ("#pragma OPENCL FP_CONTRACT OFF\n"
                            "__kernel void floats(__global float *x) {"),
        [DIALECT_CUDA] = "extern \"C\" __global__ void floats(float *x) {"};
    static char source[1024];
    snprintf(source, sizeof source, "%s\n%s\n}\n", heads[dialect], body);
    return (CompileJob){.source = source, .entry = "floats", .watchdog_seconds = 60};
}

Binary fixture_compile(const Fixture *fixture, const CompileJob *job) {
    Binary binary = {0};
    bk_error error;
    assert_succeeds(fixture->backend->compile(fixture->driver, job, &binary, &error), &error);
    return binary;
}

static Program *build(const Fixture *fixture, const CompileJob *job) {
    Binary binary = fixture_compile(fixture, job);
    bk_error error;
    Program *program = fixture->backend->load(fixture->driver, job, &binary, &error);
    free(binary.data);
    assert_succeeds(program, &error);
    return program;
}

void run_on_floats(const Fixture *fixture, const CompileJob *job, float *x, size_t count) {
    Program *program = build(fixture, job);
    Memory *memory = fixture_allocate(fixture, x, count * sizeof *x);
    Dispatch dispatch = {1,           &(Word){memory}, (uint8_t[]){0},
                         .groups = 1, .group_size = 1, .threads = 1};
    bk_error error;
    assert_succeeds(fixture->backend->launch(fixture->driver, program, &dispatch, &error), &error);
    fixture->backend->unload(fixture->driver, program); /* while it may be running */
    assert_succeeds(fixture_read(fixture, x, memory, count * sizeof *x, &error), &error);
    fixture_release(fixture, memory);
}

DeviceInfo first_device(const Backend *backend) {
    static DeviceInfo devices[MAX_DEVICES_PER_BACKEND];
    assert_in_range(backend->enumerate(devices), 1, MAX_DEVICES_PER_BACKEND);
    return devices[0];
}

static Fixture open_device(const Backend *backend) {
    Fixture fixture = {backend, .info = first_device(backend)};
    if (!fixture.info.usable)
        skip_because("%s", fixture.info.reason);
    bk_error error;
    fixture.driver = backend->open(&fixture.info, &fixture.identity, &error);
    assert_succeeds(fixture.driver, &error);
    return fixture;
}

Fixture fixture_open(const Backend *backend) {
    Fixture fixture = open_device(backend);
    CompileJob job = affine_job(fixture.info.target.dialect);
    fixture.affine = build(&fixture, &job);
    return fixture;
}

void fixture_close(Fixture *fixture) {
    if (fixture->affine)
        fixture->backend->unload(fixture->driver, fixture->affine);
    fixture->backend->close(fixture->driver);
}

Hash current_identity(const Backend *backend) {
    Fixture fixture = open_device(backend);
    fixture_close(&fixture);
    return fixture.identity;
}

Memory *fixture_allocate(const Fixture *fixture, const void *data, size_t bytes) {
    if (fixture->backend->runs_on_host) {
        void *memory = must_allocate(bytes, 1);
        return data ? memcpy(memory, data, bytes) : memory;
    }
    bk_error error;
    Memory *memory = fixture->backend->allocate(fixture->driver, bytes, &error);
    assert_succeeds(
        memory && (!data || fixture->backend->upload(fixture->driver, memory, data, bytes, &error)),
        &error);
    return memory;
}

void fixture_release(const Fixture *fixture, Memory *memory) {
    if (fixture->backend->runs_on_host)
        free(memory);
    else
        fixture->backend->release(fixture->driver, memory);
}

bool fixture_read(const Fixture *fixture, void *to, Memory *from, size_t bytes, bk_error *error) {
    if (fixture->backend->runs_on_host) {
        memcpy(to, from, bytes);
        return true;
    }
    Download *download = fixture->backend->download(fixture->driver, to, from, bytes, error);
    return download && fixture->backend->await(fixture->driver, download, error);
}

void assert_round_trip(const Fixture *fixture, size_t bytes) {
    bk_error error;
    uint8_t *sent = must_allocate(bytes, 1), *received = must_allocate(bytes + 1, 1);
    for (size_t i = 0; i < bytes; i++)
        sent[i] = received[i] = (uint8_t)((i + bytes) % 251);
    Memory *first = fixture_allocate(fixture, received, bytes),
           *second = fixture_allocate(fixture, NULL, bytes);
    memset(received, 0xee, bytes + 1); /* it is ours again */
    assert_succeeds(fixture->backend->copy(fixture->driver, second, first, bytes, &error), &error);
    fixture_release(fixture, first);
    assert_succeeds(fixture_read(fixture, received, second, bytes, &error), &error);
    assert_true(memcmp(sent, received, bytes) == 0);
    assert_int_equal(received[bytes], 0xee);
    fixture_release(fixture, second);
    free(sent);
    free(received);
}

void assert_in_child(bool (*check)(const void *argument), const void *argument) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* or a failure would run the other tests again */
        alarm(CHILD_SECONDS);
        _exit(!check(argument));
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
