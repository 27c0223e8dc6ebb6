#include "raw_kernel.h"

#include <stdlib.h>

#include "base/dtype.h"
#include "codegen/embedded.h"
#include "codegen/library.h"
#include "support/device_tests.h"

enum { POINTER_COUNT = MAX_ARITY + 1, WATCHDOG_SECONDS = 300 };

static void require(bool succeeded, const bk_error *error) {
    if (!succeeded)
        fail_with("%s", error->message);
}

static Text source_for(const Target *target, const Text *switch_cases) {
    const char *const dialects[] = {dialect_c_text, dialect_opencl_text, dialect_cuda_text};
    const char *const preludes[] = {prelude_c_text, prelude_opencl_text, prelude_cuda_text};
    Text source = text_new(switch_cases->arena);
    text_format(&source, "#define FAST_MATH 0\n#define HAS_F64 %d\n", target->has_f64);
    text_add(&source, "#define GROUP_SIZE 1\n#define KERNEL_NAME raw\n");
    text_add(&source, dialects[target->dialect]);
    text_add(&source, preludes[target->dialect]);
    library_append_used(&source, 1, (const char *[]){switch_cases->data});
    text_add(&source, "KERNEL(GLOBAL u8 *a, GLOBAL u8 *b, GLOBAL u8 *c, GLOBAL u8 *out, i64 count,"
                      " i64 which) {\nswitch (which) {\n");
    text_add(&source, switch_cases->data);
    text_add(&source, "}\n}\n");
    if (target->dialect == DIALECT_C)
        text_add(&source, "void raw(u8 **words, i64 group, i64 groups) {\n"
                          "kernel_body(group, groups, words[0], words[1], words[2], words[3],"
                          " (i64)words[4], (i64)words[5]);\n}\n");
    return source;
}

RawKernel raw_kernel_compile(const Text *switch_cases) {
    bk_error error;
    Device *device = device_named(current_config()->device, &error);
    require(device && device_open(device, &error), &error);
    CompileJob job = {.source = source_for(&device->info.target, switch_cases).data,
                      .entry = "raw",
                      .watchdog_seconds = WATCHDOG_SECONDS};
    Binary binary;
    require(device->backend->compile(device->driver, &job, &binary, &error), &error);
    Program *program = device->backend->load(device->driver, &job, &binary, &error);
    free(binary.data);
    require(program, &error);
    return (RawKernel){device, program};
}

static size_t bytes_of(const HostArray *array) {
    return (size_t)array->count * dtype_size(array->dtype);
}

static Memory *on_device(const Device *device, const HostArray *array) {
    if (device_is_host(device))
        return array->data;
    bk_error error;
    size_t bytes = bytes_of(array);
    Memory *memory = device->backend->allocate(device->driver, bytes, &error);
    require(memory && device->backend->upload(device->driver, memory, array->data, bytes, &error),
            &error);
    return memory;
}

void raw_kernel_run(const RawKernel *kernel, int which, const Cases *cases, HostArray *out) {
    const Backend *backend = kernel->device->backend;
    Driver *driver = kernel->device->driver;
    Word words[POINTER_COUNT + 2];
    for (int k = 0; k < POINTER_COUNT; k++)
        words[k].memory = on_device(kernel->device, k < cases->arity ? &cases->operands[k] : out);
    words[POINTER_COUNT].bits = (uint64_t)out->count;
    words[POINTER_COUNT + 1].bits = (uint64_t)which;
    const uint8_t sizes[POINTER_COUNT + 2] = {[POINTER_COUNT] = 8, 8};
    Dispatch dispatch = {POINTER_COUNT + 2, words,           sizes,
                         .groups = 1,       .group_size = 1, .threads = 1};
    bk_error error;
    require(backend->launch(driver, kernel->program, &dispatch, &error), &error);
    if (backend->runs_on_host)
        return;
    Download *download =
        backend->download(driver, out->data, words[MAX_ARITY].memory, bytes_of(out), &error);
    require(download && backend->await(driver, download, &error), &error);
    for (int k = 0; k < POINTER_COUNT; k++)
        backend->release(driver, words[k].memory);
}

void raw_kernel_free(RawKernel *kernel) {
    kernel->device->backend->unload(kernel->device->driver, kernel->program);
}
