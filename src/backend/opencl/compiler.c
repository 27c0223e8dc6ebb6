/* OpenCL's compiler, in a compile server that has opened the same device. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/driver.h"

/* Hashed as bytes. */
typedef struct {
    Hash identity;
    int64_t ordinal;
    LaunchShape shape;
} Setup;

/* PoCL reads this once, so a server is good for one shape. */
static void specialise_binaries(const LaunchShape *shape) {
    char text[128];
    snprintf(text, sizeof text, "%" PRId64 "-%" PRId64 "-%" PRId64 "-goffs0%s", shape->group[0],
             shape->group[1], shape->group[2], shape->is_wide ? "" : "-smallgrid");
    setenv("POCL_BINARY_SPECIALIZE_WG", text, true);
}

static void *open_same_device(const void *argument, bk_error *error) {
    const Setup *setup = argument;
    if (setup->shape.group[0])
        specialise_binaries(&setup->shape);
    /* It would empty the files in which the program's own driver keeps its records. */
    unsetenv("OCLGRIND_LOG");
    unsetenv("POCL_TRACING");
    static DeviceInfo devices[MAX_DEVICES_PER_BACKEND];
    Hash identity = {0};
    Driver *driver = NULL;
    if (setup->ordinal < opencl_enumerate(devices) && devices[setup->ordinal].usable) {
        driver = opencl_backend.open(&devices[setup->ordinal], &identity, error);
        if (!driver)
            return NULL;
    }
    if (hash_equal(identity, setup->identity))
        return driver;
    error_set(error, BK_ERROR_DEVICE,
              "the driver or the environment has changed since the device was opened");
    return NULL;
}

/* Many drivers finish compiling as they load a binary, so that is rehearsed too. A mere error will
 * recur in the program. */
static bool compile_and_rehearse(void *driver, const CompileJob *job, Binary *binary,
                                 bk_error *error) {
    if (!opencl_build_binary(driver, job, binary, error))
        return false;
    OpenclProgram loaded = {0};
    opencl_load_binary(driver, job, binary, &loaded, error);
    opencl_release_binary(driver, &loaded);
    return true;
}

/* A server costs a context on the device, so jobs prefer to wait. */
static const DriverCompiler compiler = {.role = "beck-opencl",
                                        .name = "OpenCL's compiler",
                                        .setup_bytes = sizeof(Setup),
                                        .most_servers = 4,
                                        .wait_seconds = 1,
                                        .open = open_same_device,
                                        .compile = compile_and_rehearse};

SUBPROCESS_ENTRY serve_if_asked(void) {
    compile_server_main(&compiler);
}

Served opencl_compile_on_server(OpenclDriver *opencl, const CompileJob *job, LaunchShape shape,
                                Binary *binary, bk_error *error) {
    Setup setup = {opencl->identity, opencl->info.ordinal, shape};
    return compile_on_server(&compiler, &setup, job, binary, error);
}

/* A binary of this back end is the driver's, then the shape that it has code for. */
bool opencl_compile(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    if (!queue_is_ours(&opencl->queue, error))
        return false;
    LaunchShape shape = likely_shape(opencl, job);
    Served served = opencl_compile_on_server(opencl, job, shape, binary, error);
    if (served == SERVED_ERROR ||
        (served == SERVED_NOT && !opencl_build_binary(opencl, job, binary, error)))
        return false;
    if (served == SERVED_NOT)
        shape = (LaunchShape){0};
    char *data = realloc(binary->data, binary->bytes + sizeof shape);
    if (!data) {
        free(binary->data);
        return FAIL_NO_MEMORY(error);
    }
    memcpy(data + binary->bytes, &shape, sizeof shape);
    *binary = (Binary){data, binary->bytes + sizeof shape};
    return true;
}

static bool load_into(OpenclProgram *loaded, OpenclDriver *opencl, const CompileJob *job,
                      const Binary *binary, bk_error *error) {
    LaunchShape shape;
    if (binary->bytes <= sizeof shape)
        return FAIL(error, BK_ERROR_COMPILE, "OpenCL cannot load a kernel: it is cut short");
    Binary drivers = {binary->data, binary->bytes - sizeof shape};
    memcpy(&shape, (char *)drivers.data + drivers.bytes, sizeof shape);
    return opencl_load_binary(opencl, job, &drivers, loaded, error) &&
           specialisations_open(opencl, loaded, job, shape, error);
}

Program *opencl_load_program(Driver *driver, const CompileJob *job, const Binary *binary,
                             bk_error *error) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    if (!queue_is_ours(&opencl->queue, error))
        return NULL;
    OpenclProgram *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    if (load_into(loaded, opencl, job, binary, error))
        return (Program *)loaded;
    opencl_unload_program(driver, (Program *)loaded);
    return NULL;
}

void opencl_unload_program(Driver *driver, Program *program) {
    OpenclProgram *loaded = (OpenclProgram *)program;
    specialisations_close((OpenclDriver *)driver, loaded);
    opencl_release_binary((OpenclDriver *)driver, loaded);
    free(loaded);
}
