/* The cuda back end: one stream in the device's primary context, which other libraries share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/common.h"
#include "backend/cuda/driver.h"
#include "backend/cuda/server.h"
#include "backend/images.h"
#include "backend/sharing.h"
#include "backend/timing.h"
#include "base/fp_mode.h"
#include "base/numbers.h"

enum { ARGUMENT_BYTES = 4096, USUAL_GROUP_SIZE = 256, MAX_GROUP_DEPTH = 64, ALLOCATION_STEP = 16 };

typedef struct {
    CudaModule module;
    CudaFunction function;
} CudaProgram;

static bool read_device(DeviceInfo *info, bk_error *error) {
    Target *target = &info->target;
    int device = 0, major = 0, minor = 0, cooperates = 0;
    const struct {
        unsigned name;
        int *value;
    } attributes[] = {{CUDA_PROCESSORS, &target->compute_units},
                      {CUDA_GROUP_THREADS, &target->max_group_size},
                      {CUDA_GROUP_BYTES, &target->local_bytes},
                      {CUDA_MOST_GROUP_BYTES, &target->most_local_bytes},
                      {CUDA_LINEAR_TEXELS, &info->max_image_words},
                      {CUDA_MAJOR, &major},
                      {CUDA_MINOR, &minor},
                      {CUDA_COOPERATES, &cooperates}};
    size_t memory_bytes = 0;
    CudaResult result = cu.DeviceGet(&device, info->ordinal);
    if (result == CUDA_OK)
        result = cu.DeviceGetName(info->name, DEVICE_TEXT_SIZE - 1, device);
    if (result == CUDA_OK)
        result = cu.DeviceTotalMem(&memory_bytes, device);
    for (int i = 0; i < COUNT_OF(attributes) && result == CUDA_OK; i++)
        result = cu.DeviceGetAttribute(attributes[i].value, attributes[i].name, device);
    info->memory_bytes = memory_bytes;
    target->compute_capability = 10 * major + minor;
    target->cooperative_groups = cooperates ? target->compute_units : 0;
    return cuda_check(result, "describe the device", error);
}

static void describe(int ordinal, DeviceInfo *info) {
    *info = (DeviceInfo){
        .vendor = "NVIDIA",
        .platform = "CUDA",
        .usable = true,
        .is_gpu = true,
        .ordinal = ordinal,
        .target = {.dialect = DIALECT_CUDA,
                   .shape = SHAPE_GPU,
                   .group_size = USUAL_GROUP_SIZE,
                   .argument_bytes = ARGUMENT_BYTES,
                   .vector_bytes = 16,
                   .has_f64 = true,
                   .has_exact_f32 = true},
    };
    snprintf(info->id, sizeof info->id, "cuda:%d", ordinal);
    Nvrtc nvrtc;
    bk_error error;
    if (read_device(info, &error) &&
        nvrtc_find(&nvrtc, cu.version, info->target.compute_capability, &error))
        snprintf(info->driver, sizeof info->driver, "CUDA %d.%d with %.200s", cu.version / 1000,
                 cu.version % 1000 / 10, nvrtc.path);
    else
        device_unusable(info, NULL, "%s", error.message);
}

static int cuda_enumerate(DeviceInfo devices[MAX_DEVICES_PER_BACKEND]) {
    devices[0] = (DeviceInfo){0};
    bk_error error;
    int count = 0;
    if (!cuda_load(&error) || !cuda_check(cu.DeviceGetCount(&count), "count its devices", &error))
        return device_unusable(devices, "cuda:0", "%s", error.message);
    if (count < 1)
        return device_unusable(devices, "cuda:0",
                               "the NVIDIA driver shows no GPU: check CUDA_VISIBLE_DEVICES");
    count = (int)min_i64(count, MAX_DEVICES_PER_BACKEND);
    for (int i = 0; i < count; i++)
        describe(i, &devices[i]);
    return count;
}

static CudaDriver *cuda_of(Driver *driver) {
    return (CudaDriver *)driver;
}

static bool cuda_finish(Driver *driver, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    return queue_is_ours(&cuda->queue, error) &&
           cuda_check(CUDA_CALL(cuda, cu.StreamSynchronize(cuda->stream)), "finish its work",
                      error);
}

bool cuda_drain(CudaDriver *cuda) {
    bk_error reported_by_the_next_call;
    cuda_finish((Driver *)cuda, &reported_by_the_next_call);
    return queue_is_ours(&cuda->queue, NULL);
}

static void cuda_close(Driver *driver) {
    CudaDriver *cuda = cuda_of(driver);
    if (cuda->stream) {
        if (!cuda_drain(cuda))
            return;
        queue_close(&cuda->queue);
        courier_close(cuda);
        if (cuda->last_lap_end)
            CUDA_CALL(cuda, cu.EventDestroy(cuda->last_lap_end));
        CUDA_CALL(cuda, cu.StreamDestroy(cuda->stream));
    }
    if (cuda->context)
        cu.DevicePrimaryCtxRelease(cuda->device);
    free(cuda);
}

static bool start(CudaDriver *cuda, const DeviceInfo *info, bk_error *error) {
    if (!cuda_load(error) ||
        !nvrtc_find(&cuda->nvrtc, cu.version, info->target.compute_capability, error) ||
        !cuda_check(cu.DeviceGet(&cuda->device, info->ordinal), "find the device", error) ||
        !cuda_check(cu.DevicePrimaryCtxRetain(&cuda->context, cuda->device), "create a context",
                    error) ||
        !cuda_check(CUDA_CALL(cuda, cu.StreamCreate(&cuda->stream, CUDA_NON_BLOCKING)),
                    "create a stream", error) ||
        !queue_open(&cuda->queue, &cuda_queue_calls, false, error))
        return false;
    courier_open(cuda);
    return true;
}

static Driver *cuda_open(const DeviceInfo *info, Hash *identity, bk_error *error) {
    CudaDriver *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    cuda->ordinal = info->ordinal;
    FpMode mode = fp_mode_enter(); /* the driver loads more libraries now */
    bool started = start(cuda, info, error);
    fp_mode_leave(mode);
    if (!started) {
        cuda_close((Driver *)cuda);
        return NULL;
    }
    int numbers[] = {cu.version, sizeof(void *)};
    Hash hash = hash_extend_string(hash_bytes(numbers, sizeof numbers), info->name);
    *identity = nvrtc_identity(&cuda->nvrtc, file_identity(hash, cu.path));
    return (Driver *)cuda;
}

static bool cuda_compile(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    return queue_is_ours(&cuda->queue, error) &&
           nvrtc_compile_on_server(&cuda->nvrtc, cuda->ordinal, job, binary, error);
}

static void cuda_describe_build(Driver *driver, const CompileJob *job, Text *lines) {
    nvrtc_describe(&cuda_of(driver)->nvrtc, job, lines);
}

static CudaResult load_module(CudaProgram *program, const Binary *binary, const char *entry) {
    CudaResult result = cu.ModuleLoadData(&program->module, binary->data);
    if (result != CUDA_OK)
        return result;
    result = cu.ModuleGetFunction(&program->function, program->module, entry);
    if (result != CUDA_OK)
        cu.ModuleUnload(program->module);
    return result;
}

static Program *cuda_load_program(Driver *driver, const CompileJob *job, const Binary *binary,
                                  bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    if (!queue_is_ours(&cuda->queue, error))
        return NULL;
    CudaProgram *program = malloc(sizeof *program);
    if (!program) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    if (cuda_check(CUDA_CALL(cuda, load_module(program, binary, job->entry)), "load a kernel",
                   error))
        return (Program *)program;
    free(program);
    /* A lost device refuses every call. If it still works, the binary is at fault. */
    if (error->status == BK_ERROR_DEVICE && cuda_finish(driver, error))
        error->status = BK_ERROR_COMPILE;
    return NULL;
}

static void cuda_unload_program(Driver *driver, Program *program) {
    if (cuda_drain(cuda_of(driver)))
        CUDA_CALL(cuda_of(driver), cu.ModuleUnload(((CudaProgram *)program)->module));
    free(program);
}

typedef struct {
    unsigned groups[GRID_AXES], group[GRID_AXES], local_bytes;
} CudaGrid;

/* CUDA has no partial groups, so a group that is left open must divide the threads. */
static bool find_grid(const Dispatch *dispatch, CudaGrid *found, bk_error *error) {
    const Grid *grid = dispatch->grid;
    *found = (CudaGrid){{(unsigned)dispatch->groups, 1, 1},
                        {(unsigned)dispatch->group_size, 1, 1},
                        (unsigned)(grid ? grid->local_bytes : dispatch->asked_bytes)};
    int64_t room = USUAL_GROUP_SIZE;
    for (int axis = 0; grid && axis < GRID_AXES; axis++) {
        int64_t size = grid->group[axis];
        if (size == 0) {
            for (size = min_i64(room, axis == 2 ? MAX_GROUP_DEPTH : room);
                 grid->threads[axis] % size != 0;)
                size--;
            room /= size;
        }
        int64_t groups = grid->threads[axis] / size, limit = axis == 0 ? INT32_MAX : UINT16_MAX;
        if (groups > limit)
            return FAIL(error, BK_ERROR_ARGUMENT, "CUDA allows at most %d groups along %c",
                        (int)limit, "xyz"[axis]);
        found->groups[axis] = (unsigned)groups;
        found->group[axis] = (unsigned)size;
    }
    return true;
}

static bool cuda_launch(Driver *driver, Program *program, const Dispatch *dispatch,
                        bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    void *arguments[ARGUMENT_BYTES / sizeof(Word)];
    if (dispatch->argument_count > COUNT_OF(arguments))
        return FAIL(error, BK_ERROR_ARGUMENT, "a CUDA kernel takes at most %d arguments, not %d",
                    COUNT_OF(arguments), dispatch->argument_count);
    CudaGrid grid;
    if (!find_grid(dispatch, &grid, error) || !queue_admit(&cuda->queue, error))
        return false;
    for (int i = 0; i < dispatch->argument_count; i++)
        arguments[i] = (void *)&dispatch->arguments[i];
    CudaFunction function = ((CudaProgram *)program)->function;
    if (dispatch->asked_bytes > 0 &&
        !cuda_check(
            CUDA_CALL(cuda, cu.FuncSetAttribute(function, CUDA_ASKED_BYTES, dispatch->asked_bytes)),
            "give a kernel its shared memory", error))
        return false;
    if (dispatch->is_cooperative)
        return cuda_check(CUDA_CALL(cuda, cu.LaunchCooperativeKernel(function, grid.groups[0], 1, 1,
                                                                     grid.group[0], 1, 1, 0,
                                                                     cuda->stream, arguments)),
                          "launch a cooperative kernel", error);
    CudaResult result =
        CUDA_CALL(cuda, cu.LaunchKernel(function, grid.groups[0], grid.groups[1], grid.groups[2],
                                        grid.group[0], grid.group[1], grid.group[2],
                                        grid.local_bytes, cuda->stream, arguments, NULL));
    return cuda_check(result, "launch a kernel", error);
}

/* A Memory is the address on the device. */
static Memory *cuda_allocate(Driver *driver, size_t bytes, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    if (!queue_is_ours(&cuda->queue, error))
        return NULL;
    CudaAddress address = 0;
    size_t rounded =
        bytes > INT64_MAX / 2 ? bytes : (size_t)round_up((int64_t)bytes, ALLOCATION_STEP);
    if (cuda_check(CUDA_CALL(cuda, cu.MemAlloc(&address, rounded)), "allocate memory", error))
        return (Memory *)address;
    if (error->status == BK_ERROR_MEMORY)
        error_set(error, BK_ERROR_MEMORY, "the CUDA device is out of memory for %zu bytes", bytes);
    return NULL;
}

static void cuda_release(Driver *driver, Memory *memory) {
    if (cuda_drain(cuda_of(driver)))
        CUDA_CALL(cuda_of(driver), cu.MemFree((CudaAddress)memory));
}

static bool cuda_copy(Driver *driver, Memory *to, Memory *from, size_t bytes, bk_error *error) {
    CudaDriver *cuda = cuda_of(driver);
    if (!queue_admit(&cuda->queue, error))
        return false;
    CudaResult result = CUDA_CALL(
        cuda, cu.MemcpyDtoDAsync((CudaAddress)to, (CudaAddress)from, bytes, cuda->stream));
    return cuda_check(result, "copy on the device", error);
}

const Backend cuda_backend = {
    .name = "cuda",
    .enumerate = cuda_enumerate,
    .open = cuda_open,
    .close = cuda_close,
    .compile = cuda_compile,
    .describe_build = cuda_describe_build,
    .load = cuda_load_program,
    .unload = cuda_unload_program,
    .launch = cuda_launch,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .upload = queue_upload,
    .copy = cuda_copy,
    .download = queue_download,
    .download_part = queue_download_part,
    .await = queue_await,
    .finish = cuda_finish,
    .imaging = &cuda_imaging,
    .sharing = &cuda_sharing,
    .timing = &cuda_timing,
};
