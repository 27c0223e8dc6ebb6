/* Compares a device's f32 arithmetic with the host's, where OpenCL lets a driver cut corners. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/driver.h"
#include "base/fp_mode.h"

enum { CASES = 1 << 14, SUBNORMAL_EVERY = 8, WATCHDOG_SECONDS = 60 };

typedef struct {
    float a, b, quotient, root, product, sum;
} Case;

static const CompileJob job = {
    .entry = "probe",
    .watchdog_seconds = WATCHDOG_SECONDS,
    .source = "#pragma OPENCL FP_CONTRACT OFF\n"
              "typedef struct { float a, b, quotient, root, product, sum; } Case;\n"
              "__kernel void probe(__global Case *cases) {\n"
              "    __global Case *c = cases + get_global_id(0);\n"
              "    c->quotient = c->a / c->b;\n"
              "    c->root = sqrt(c->a);\n"
              "    c->product = c->a * c->b;\n"
              "    c->sum = c->a + c->a;\n"
              "}\n"};

/* Positive and finite, so that no result is a NaN and equal values have equal bits. */
static void choose_operands(Case *cases) {
    const uint32_t least_normal = 0x00800000, infinity = 0x7f800000;
    for (int i = 0; i < CASES; i++) {
        Hash random = hash_bytes(&i, sizeof i);
        uint32_t bits[] = {(uint32_t)(random.low % (i % SUBNORMAL_EVERY ? infinity : least_normal)),
                           (uint32_t)(random.high % (infinity - 1)) + 1};
        memcpy(&cases[i], bits, sizeof bits);
    }
}

static bool all_exact(const Case *cases) {
    for (const Case *c = cases; c < cases + CASES; c++)
        if (c->quotient != c->a / c->b || c->root != sqrtf(c->a) || c->product != c->a * c->b ||
            c->sum != c->a + c->a)
            return false;
    return true;
}

static bool run_program(Driver *driver, Program *program, Case *cases, bk_error *error) {
    const Backend *backend = &opencl_backend;
    size_t bytes = CASES * sizeof *cases;
    Memory *memory = backend->allocate(driver, bytes, error);
    if (!memory)
        return false;
    Dispatch dispatch = {1, &(Word){memory}, (uint8_t[]){0}, .groups = CASES, .group_size = 1};
    Download *download = NULL;
    if (backend->upload(driver, memory, cases, bytes, error) &&
        backend->launch(driver, program, &dispatch, error))
        download = backend->download(driver, cases, memory, bytes, error);
    bool ran = download && backend->await(driver, download, error);
    backend->release(driver, memory);
    return ran;
}

static bool run_cases(Driver *driver, Case *cases, bk_error *error) {
    Binary binary;
    if (!opencl_compile(driver, &job, &binary, error))
        return false;
    Program *program = opencl_load_program(driver, &job, &binary, error);
    free(binary.data);
    if (!program)
        return false;
    bool ran = run_program(driver, program, cases, error);
    opencl_unload_program(driver, program);
    return ran;
}

bool opencl_probe(const DeviceInfo *device, bool *exact, bk_error *error) {
    Case *cases = calloc(CASES, sizeof *cases);
    if (!cases)
        return FAIL_NO_MEMORY(error);
    choose_operands(cases);
    Hash identity;
    Driver *driver = opencl_backend.open(device, &identity, error);
    bool ran = driver && run_cases(driver, cases, error);
    if (driver)
        opencl_backend.close(driver);
    FpMode mode = fp_mode_enter(); /* the driver may have run the kernel on this thread */
    *exact = ran && all_exact(cases);
    fp_mode_leave(mode);
    free(cases);
    return ran;
}
