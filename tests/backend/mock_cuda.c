#include "mock_cuda.h"

#include <cuda.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

MockCuda mock_cuda = {.driver_version = CUDA_VERSION, .capability = 90};

enum { MAX_COMMANDS = 1 << 16, MAX_REGIONS = 1024, MEMORY_BYTES = 1 << 30, LARGE_PIN = 4 << 20 };

typedef enum { COPY, AFFINE, COURIER, NOTHING } Action;

typedef struct {
    Action action;
    void *to;
    const void *from;
    uint64_t count, factor, term;
} Command;

typedef struct {
    char *start;
    size_t bytes;
    bool pinned;
    int textures;
} Region;

struct CUevent_st {
    uint64_t position;
    CUstream stream;
    bool keeps_time;
};

struct CUfunc_st {
    Action action;
};

struct CUmod_st {
    struct CUfunc_st function;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int context_depth;
static char the_context;
static Command commands[MAX_COMMANDS];
static uint64_t issued, executed;
static Region regions[MAX_REGIONS];

static void require(bool condition, const char *misuse) {
    if (condition)
        return;
    fprintf(stderr, "mock CUDA: %s\n", misuse);
    abort();
}

typedef enum { ANYWHERE, IN_CONTEXT, RELEASING } CallKind;

static CUresult begin(CallKind kind) {
    pthread_mutex_lock(&lock);
    require(kind == ANYWHERE || context_depth > 0, "a call without a current context");
    mock_cuda.calls++;
    if (kind != RELEASING && mock_cuda.fail_in > 0 && --mock_cuda.fail_in == 0)
        return CUDA_ERROR_UNKNOWN;
    return kind == IN_CONTEXT && mock_cuda.lost ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

static void end(const CUresult *result) {
    (void)result;
    pthread_mutex_unlock(&lock);
}

/* Holds the lock to the end of the function, and returns from it if a fault is due. */
#define BEGIN(kind)                                             \
    __attribute__((cleanup(end))) CUresult fault = begin(kind); \
    if (fault)                                                  \
    return fault

static void *create(size_t bytes) {
    mock_cuda.created++;
    mock_cuda.alive++;
    void *object = malloc(bytes);
    require(object, "out of memory");
    return memset(object, 1, bytes); /* junk, and yet a valid bool */
}

static CUresult destroy(void *object) {
    mock_cuda.alive--;
    free(object);
    return CUDA_SUCCESS;
}

static Region *region_of(const void *address, size_t bytes) {
    for (Region *region = regions; region < regions + MAX_REGIONS; region++)
        if ((uintptr_t)address >= (uintptr_t)region->start &&
            (uintptr_t)address + bytes <= (uintptr_t)region->start + region->bytes)
            return region;
    return NULL;
}

static void *create_region(size_t bytes, bool pinned) {
    Region *region = region_of(NULL, 0);
    require(region && bytes, "too many allocations, or an empty one");
    *region = (Region){create(bytes), bytes, pinned, 0};
    return region->start;
}

static CUresult destroy_region(void *start, bool pinned) {
    Region *region = region_of(start, 1);
    require(region && region->start == start && region->pinned == pinned, "a bad free");
    require(region->textures == 0, "freeing memory that a texture shows");
    *region = (Region){0};
    return destroy(start);
}

static void execute(const Command *command) {
    size_t to_size = command->action == COPY ? 1 : command->action == AFFINE ? 4 : 8;
    require(region_of(command->to, command->count * to_size), "a store outside any allocation");
    require(
        command->action == AFFINE ||
            (command->from && region_of(command->from, command->count * (to_size == 8 ? 4 : 1))),
        "a load outside any allocation");
    if (command->action == COPY)
        memcpy(command->to, command->from, command->count);
    for (uint64_t i = 0; command->action == AFFINE && i < command->count; i++) {
        uint32_t *word = (uint32_t *)command->to + i;
        *word = (uint32_t)(*word * command->factor + (command->term >> 32));
    }
    for (uint64_t i = 0; command->action == COURIER && i < command->count; i++)
        ((_Atomic uint64_t *)command->to)[i] =
            command->term << 32 | ((const uint32_t *)command->from)[i];
}

static CUresult run_until(uint64_t position) {
    for (; executed < position; executed++)
        if (!mock_cuda.lost)
            execute(&commands[executed % MAX_COMMANDS]);
    mock_cuda.queued = (int)(issued - executed);
    return CUDA_SUCCESS;
}

static CUresult enqueue(CUstream stream, Command command) {
    require(stream && issued - executed < MAX_COMMANDS, "the default stream, or a flood");
    commands[issued++ % MAX_COMMANDS] = command;
    if (++mock_cuda.queued > mock_cuda.most_queued)
        mock_cuda.most_queued = mock_cuda.queued;
    return CUDA_SUCCESS;
}

static CUresult copy(void *to, const void *from, size_t bytes, const void *host, CUstream stream) {
    if (!host || region_of(host, bytes))
        return enqueue(stream, (Command){COPY, to, from, .count = bytes});
    mock_cuda.pageable_copies++;
    run_until(issued);
    memcpy(to, from, bytes);
    return CUDA_SUCCESS;
}

int mock_cuda_context_depth(void) {
    return context_depth;
}

CUresult cuInit(unsigned Flags) {
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = mock_cuda.driver_version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    *pStr = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    return cuGetErrorName(error, pStr);
}

CUresult cuDeviceGetCount(int *count) {
    BEGIN(ANYWHERE);
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    BEGIN(ANYWHERE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    BEGIN(ANYWHERE);
    snprintf(name, (size_t)len, "Mock GPU %d", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    BEGIN(ANYWHERE);
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 48 << 10,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH] = 1 << 27,
        [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = mock_cuda.capability / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = mock_cuda.capability % 10};
    *pi = values[attrib];
    return dev ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
    BEGIN(ANYWHERE);
    *bytes = MEMORY_BYTES;
    return dev ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    BEGIN(ANYWHERE);
    require(dev == 0, "another device");
    mock_cuda.alive++;
    *pctx = (CUcontext)&the_context;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    require(dev == 0, "another device");
    return destroy(NULL);
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    require(ctx == (CUcontext)&the_context, "another context");
    context_depth++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    require(context_depth-- > 0, "a pop without a push");
    *pctx = (CUcontext)&the_context;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    BEGIN(IN_CONTEXT);
    require(Flags == CU_STREAM_NON_BLOCKING, "a stream that waits for other libraries");
    *phStream = create(1);
    return CUDA_SUCCESS;
}

/* The device gets through one command each time it is asked. */
CUresult cuStreamQuery(CUstream hStream) {
    BEGIN(IN_CONTEXT);
    require(hStream, "the default stream");
    run_until(issued - executed > 8 ? issued - 8 : executed + (executed < issued));
    return executed == issued ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

/* When this fails the device is lost, so nothing runs afterwards. */
CUresult cuStreamSynchronize(CUstream hStream) {
    BEGIN(RELEASING);
    require(hStream, "the default stream");
    run_until(issued);
    return mock_cuda.lost ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

/* All streams share one queue here, so a wait is only noted. */
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
    BEGIN(IN_CONTEXT);
    require(!Flags, "an unusual wait");
    mock_cuda.awaited_stream = hEvent->stream;
    mock_cuda.waiting_stream = hStream;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
    BEGIN(RELEASING);
    return destroy(hStream);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    BEGIN(IN_CONTEXT);
    require(Flags == CU_EVENT_DISABLE_TIMING || (!Flags && mock_cuda.allows_timing),
            "a slow kind of event");
    *phEvent = create(sizeof **phEvent);
    **phEvent = (struct CUevent_st){.keeps_time = !Flags};
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    BEGIN(IN_CONTEXT);
    require(hStream, "the default stream");
    hEvent->position = issued;
    hEvent->stream = hStream;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent) {
    BEGIN(IN_CONTEXT);
    return run_until(hEvent->position);
}

#undef cuEventElapsedTime

/* Each command takes a millisecond. */
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    BEGIN(IN_CONTEXT);
    require(hStart->keeps_time && hEnd->keeps_time && hStart->stream && hEnd->stream,
            "the time of an event that has none");
    require(hStart->position <= hEnd->position, "events out of order");
    *pMilliseconds = (float)(hEnd->position - hStart->position);
    return hEnd->position <= executed ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventDestroy(CUevent hEvent) {
    BEGIN(RELEASING);
    return destroy(hEvent);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    BEGIN(IN_CONTEXT);
    if (bytesize > MEMORY_BYTES)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = (CUdeviceptr)create_region(bytesize, false);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    BEGIN(RELEASING);
    return destroy_region((void *)dptr, false);
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr ptr) {
    BEGIN(IN_CONTEXT);
    require(attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "another attribute");
    *(int *)data = 0;
    return region_of((void *)ptr, 1) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
    BEGIN(IN_CONTEXT);
    require(Flags & CU_MEMHOSTALLOC_DEVICEMAP, "pinned memory that is not mapped");
    if (mock_cuda.refuses_large_pins && bytesize > LARGE_PIN)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pp = create_region(bytesize, true);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned Flags) {
    BEGIN(IN_CONTEXT);
    require(region_of(p, 1) && !Flags, "the address of memory that is not pinned");
    *pdptr = (CUdeviceptr)p;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p) {
    BEGIN(RELEASING);
    return destroy_region(p, true);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
    BEGIN(IN_CONTEXT);
    return copy((void *)dstDevice, srcHost, ByteCount, srcHost, hStream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    BEGIN(IN_CONTEXT);
    return copy(dstHost, (void *)srcDevice, ByteCount, dstHost, hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
    BEGIN(IN_CONTEXT);
    return copy((void *)dstDevice, (void *)srcDevice, ByteCount, NULL, hStream);
}

/* Only the start of an allocation counts as aligned. */
CUresult cuTexObjectCreate(CUtexObject *pTexObject, const CUDA_RESOURCE_DESC *pResDesc,
                           const CUDA_TEXTURE_DESC *pTexDesc,
                           const CUDA_RESOURCE_VIEW_DESC *pResViewDesc) {
    BEGIN(IN_CONTEXT);
    require(pResDesc->resType == CU_RESOURCE_TYPE_LINEAR && !pResDesc->flags && !pResViewDesc &&
                pResDesc->res.linear.format == CU_AD_FORMAT_UNSIGNED_INT32 &&
                pResDesc->res.linear.numChannels == 1 &&
                pTexDesc->filterMode == CU_TR_FILTER_MODE_POINT &&
                pTexDesc->flags == CU_TRSF_READ_AS_INTEGER,
            "a texture that is not of plain words");
    const char *start = (char *)pResDesc->res.linear.devPtr;
    Region *region = region_of(start, pResDesc->res.linear.sizeInBytes);
    require(region, "a texture outside any allocation");
    if (region->start != start)
        return CUDA_ERROR_INVALID_VALUE;
    Region **texture = create(sizeof(Region *));
    *texture = region;
    region->textures++;
    *pTexObject = (CUtexObject)texture;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject texObject) {
    BEGIN(RELEASING);
    require(executed == issued, "destroying a texture that a queued launch may have");
    Region **texture = (Region **)texObject;
    (*texture)->textures--;
    return destroy(texture);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    BEGIN(IN_CONTEXT);
    bool is_cubin = strncmp(image, "\177ELF", 4) == 0;
    if (!is_cubin && !strstr(image, ".version"))
        return CUDA_ERROR_INVALID_IMAGE;
    if (!is_cubin && mock_cuda.refuses_ptx)
        return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
    if (!is_cubin)
        snprintf(mock_cuda.last_ptx, sizeof mock_cuda.last_ptx, "%s", (const char *)image);
    *module = create(sizeof **module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    BEGIN(IN_CONTEXT);
    if (strcmp(name, "affine") != 0 && strcmp(name, "courier") != 0 &&
        strncmp(name, "beck_", 5) != 0)
        return CUDA_ERROR_NOT_FOUND;
    hmod->function.action = name[0] == 'a' ? AFFINE : name[0] == 'c' ? COURIER : NOTHING;
    *hfunc = &hmod->function;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    BEGIN(RELEASING);
    return destroy(hmod);
}

/* The card reports no shared memory beyond what a kernel can declare. */
CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    (void)hfunc, (void)attrib, (void)value;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    BEGIN(IN_CONTEXT);
    require(gridDimY * gridDimZ * blockDimY * blockDimZ == 1 && !sharedMemBytes && !extra,
            "a launch in more than one dimension");
    if (f->action == NOTHING)
        return CUDA_SUCCESS;
    Command command = {f->action, *(void **)kernelParams[0],
                       .count = (uint64_t)gridDimX * blockDimX};
    if (f->action == COURIER) {
        command.from = *(void **)kernelParams[1];
        command.term = *(uint32_t *)kernelParams[2];
    } else {
        uint64_t count = *(uint64_t *)kernelParams[1];
        command.count = count < command.count ? count : command.count;
        command.factor = *(uint32_t *)kernelParams[2];
        command.term = *(uint64_t *)kernelParams[3];
    }
    return enqueue(hStream, command);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void **kernelParams) {
    return cuLaunchKernel(f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                          sharedMemBytes, hStream, kernelParams, NULL);
}

/* NVRTC asks a driver that is present for the way to its cache of binaries. */
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId) {
    (void)pExportTableId;
    *ppExportTable = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}
