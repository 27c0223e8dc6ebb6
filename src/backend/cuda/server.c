#include "backend/cuda/server.h"

#include <stdio.h>
#include <string.h>

#include "backend/compile_server.h"

/* Hashed as bytes, so the path is zero-filled. */
typedef struct {
    char path[PATH_SIZE];
    int capability, ordinal;
} Setup;

typedef struct {
    Nvrtc nvrtc;
    DeviceInfo device;
    Driver *driver; /* opened for the first PTX */
} Server;

static void *open_server(const void *argument, bk_error *error) {
    (void)error;
    const Setup *setup = argument;
    static Server server = {.nvrtc.lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(server.nvrtc.path, setup->path, PATH_SIZE);
    server.nvrtc.capability = server.device.target.compute_capability = setup->capability;
    server.device.ordinal = setup->ordinal;
    return &server;
}

/* The driver compiles PTX as it loads it. A mere error will recur in the program. */
static void rehearse_load(Server *server, const CompileJob *job, const Binary *binary) {
    bk_error ignored;
    if (!server->driver)
        server->driver = cuda_backend.open(&server->device, &(Hash){0}, &ignored);
    Program *program =
        server->driver ? cuda_backend.load(server->driver, job, binary, &ignored) : NULL;
    if (program)
        cuda_backend.unload(server->driver, program);
}

static bool compile(void *state, const CompileJob *job, Binary *binary, bk_error *error) {
    Server *server = state;
    if (!nvrtc_compile(&server->nvrtc, job, binary, error))
        return false;
    if (!nvrtc_makes_cubin(&server->nvrtc))
        rehearse_load(server, job, binary);
    return true;
}

static const DriverCompiler compiler = {.role = "beck-nvrtc",
                                        .name = "CUDA's compiler",
                                        .setup_bytes = sizeof(Setup),
                                        .most_servers = 8,
                                        .open = open_server,
                                        .compile = compile};

SUBPROCESS_ENTRY serve_if_asked(void) {
    compile_server_main(&compiler);
}

bool nvrtc_compile_on_server(Nvrtc *nvrtc, int ordinal, const CompileJob *job, Binary *binary,
                             bk_error *error) {
    Setup setup = {.capability = nvrtc->capability, .ordinal = ordinal};
    snprintf(setup.path, sizeof setup.path, "%s", nvrtc->path);
    Served served = compile_on_server(&compiler, &setup, job, binary, error);
    return served == SERVED_NOT ? nvrtc_compile(nvrtc, job, binary, error) : served == SERVED_WELL;
}
