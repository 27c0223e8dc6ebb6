/* A device driven through the Backend interface alone. Any failure fails the test. */
#pragma once

#include "backend/backend.h"
#include "support/framework.h"

typedef struct {
    const Backend *backend;
    DeviceInfo info;
    Driver *driver;
    Hash identity;
    Program *affine;
} Fixture;

/* The back end's first device. */
DeviceInfo first_device(const Backend *backend);
/* Opens it and loads the affine kernel. Skips the test if it is unusable. */
Fixture fixture_open(const Backend *backend);
void fixture_close(Fixture *fixture);
/* The identity of the first device, as it is now. */
Hash current_identity(const Backend *backend);

#define assert_succeeds(call, error) check_success(__FILE__, __LINE__, call, error)
void check_success(const char *file, int line, bool succeeded, const bk_error *error);
#define assert_fails(call, error, status, words) \
    check_failure(__FILE__, __LINE__, call, error, status, words)
void check_failure(const char *file, int line, bool succeeded, const bk_error *error,
                   bk_status status, const char *words);

/* words[i] = words[i] * factor + term, for u32 words, a u32 factor and a u64 term. */
CompileJob affine_job(Dialect dialect);
bool launch_affine(const Fixture *fixture, Memory *words, int64_t count, uint32_t factor,
                   uint64_t term, bk_error *error);
/* A kernel of one thread that runs `body` on the float array x. The text lasts to the next call. */
CompileJob float_job(Dialect dialect, const char *body);
void run_on_floats(const Fixture *fixture, const CompileJob *job, float *x, size_t count);

Binary fixture_compile(const Fixture *fixture, const CompileJob *job);
/* `data` may be NULL. */
Memory *fixture_allocate(const Fixture *fixture, const void *data, size_t bytes);
void fixture_release(const Fixture *fixture, Memory *memory);
bool fixture_read(const Fixture *fixture, void *to, Memory *from, size_t bytes, bk_error *error);
/* Bytes survive an upload, a copy on the device and a download. */
void assert_round_trip(const Fixture *fixture, size_t bytes);

/* Runs `check` in a forked child, and fails if that says false, crashes or hangs. */
void assert_in_child(bool (*check)(const void *argument), const void *argument);
