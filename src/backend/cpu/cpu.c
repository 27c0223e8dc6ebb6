/* The cpu back end: kernels are shared objects from the system's C compiler, run by a
 * thread pool. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "backend/cpu/compiler.h"
#include "backend/cpu/pool.h"
#include "base/numbers.h"
#include "os/pages.h"
#include "os/shared_library.h"

enum { COPY_BYTES_PER_THREAD = 256 << 10 };

typedef struct {
    Compiler compiler;
    ThreadPool *pool;
} CpuDriver;

typedef struct {
    SharedLibrary *library;
    GroupFunction entry;
} CpuProgram;

static int cpu_enumerate(DeviceInfo devices[MAX_DEVICES_PER_BACKEND]) {
    Compiler compiler;
    bk_error error;
    bool found = compiler_find(&compiler, &error);
    DeviceInfo *device = &devices[0];
    *device = (DeviceInfo){
        .id = "cpu",
        .platform = "HOST",
        .usable = true,
        .memory_bytes = host_memory_bytes(),
        .target = {.dialect = DIALECT_C,
                   .shape = SHAPE_CPU,
                   .compute_units = host_processors(),
                   .max_group_size = 1,
                   .group_size = 1,
                   .argument_bytes = 4096,
                   .vector_bytes = compiler.processor.vector_bytes,
                   .has_f64 = true,
                   .has_exact_f32 = true},
    };
    device_set_text(device->name, compiler.processor.name);
    device_set_text(device->vendor, compiler.processor.vendor);
    if (!found)
        return device_unusable(device, NULL, "%s", error.message);
    char real[PATH_SIZE];
    device_set_text(device->driver, realpath(compiler.path, real) ? real : compiler.path);
    return 1;
}

static Driver *cpu_open(const DeviceInfo *device, Hash *identity, bk_error *error) {
    (void)device;
    Compiler compiler;
    if (!compiler_find(&compiler, error))
        return NULL;
    CpuDriver *cpu = malloc(sizeof *cpu);
    ThreadPool *pool = cpu ? thread_pool_new() : NULL;
    if (!pool) {
        free(cpu);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    *cpu = (CpuDriver){compiler, pool};
    *identity = compiler_identity(&compiler);
    return (Driver *)cpu;
}

static void cpu_close(Driver *driver) {
    thread_pool_free(((CpuDriver *)driver)->pool);
    free(driver);
}

static bool cpu_compile(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error) {
    return compiler_run(&((CpuDriver *)driver)->compiler, job, binary, error);
}

static void cpu_describe_build(Driver *driver, const CompileJob *job, Text *lines) {
    compiler_describe(&((CpuDriver *)driver)->compiler, job, lines);
}

static void cpu_unload(Driver *driver, Program *program) {
    (void)driver;
    SharedLibrary *library = ((CpuProgram *)program)->library;
    if (library)
        shared_library_close(library);
    free(program);
}

static Program *cpu_load(Driver *driver, const CompileJob *job, const Binary *binary,
                         bk_error *error) {
    CpuProgram *program = malloc(sizeof *program);
    if (!program) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    Symbol entry = {job->entry, offsetof(CpuProgram, entry)};
    program->library = shared_library_load(binary->data, binary->bytes, error);
    if (program->library && shared_library_bind(program->library, &entry, 1, program, error))
        return (Program *)program;
    error->status = BK_ERROR_COMPILE;
    error_prefix(error, "a compiled kernel cannot be loaded: ");
    cpu_unload(driver, (Program *)program);
    return NULL;
}

static bool cpu_launch(Driver *driver, Program *program, const Dispatch *dispatch,
                       bk_error *error) {
    (void)error;
    thread_pool_run(((CpuDriver *)driver)->pool, ((CpuProgram *)program)->entry,
                    dispatch->arguments, dispatch->groups, dispatch->threads);
    return true;
}

static void copy_part(const Word *arguments, int64_t part, int64_t parts) {
    int64_t bytes = (int64_t)arguments[2].bits, share = divide_up(bytes, parts);
    int64_t first = part * share;
    memcpy((char *)arguments[0].memory + first, (char *)arguments[1].memory + first,
           (size_t)min_i64(share, bytes - first));
}

static void cpu_copy(Driver *driver, Memory *to, Memory *from, size_t bytes, int threads) {
    int64_t parts = min_i64(threads, 1 + (int64_t)(bytes / COPY_BYTES_PER_THREAD));
    thread_pool_run(((CpuDriver *)driver)->pool, copy_part,
                    (Word[]){{.memory = to}, {.memory = from}, {.bits = bytes}}, parts, threads);
}

const Backend cpu_backend = {
    .name = "cpu",
    .runs_on_host = true,
    .copy_on_host = cpu_copy,
    .enumerate = cpu_enumerate,
    .open = cpu_open,
    .close = cpu_close,
    .compile = cpu_compile,
    .describe_build = cpu_describe_build,
    .load = cpu_load,
    .unload = cpu_unload,
    .launch = cpu_launch,
};
