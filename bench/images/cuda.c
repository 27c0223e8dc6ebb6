/* Texture objects. Unlike the rest of Beck, this needs the CUDA toolkit. */
#include "bench/images/api.h"

#if __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#define TRY(call) require((call) == 0, #call)

static CUstream stream;

static void open_api(const bk_native *native) {
    TRY(cuCtxSetCurrent(native->context));
    stream = native->queue;
}

static void *compile(const char *source, const char *name) {
    CUdevice device;
    int major, minor;
    TRY(cuCtxGetDevice(&device));
    TRY(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    TRY(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);

    nvrtcProgram program;
    size_t bytes;
    TRY(nvrtcCreateProgram(&program, source, name, 0, NULL, NULL));
    TRY(nvrtcCompileProgram(program, 2, (const char *[]){architecture, "--fmad=false"}));
    TRY(nvrtcGetCUBINSize(program, &bytes));
    char *code = malloc(bytes);
    TRY(nvrtcGetCUBIN(program, code));
    nvrtcDestroyProgram(&program);

    CUmodule module;
    CUfunction kernel;
    TRY(cuModuleLoadData(&module, code));
    TRY(cuModuleGetFunction(&kernel, module, name));
    free(code);
    return kernel;
}

static void launch(void *kernel, size_t groups, Arguments given) {
    void *places[] = {&given.table, &given.a, &given.b, &given.out, &given.width, &given.number};
    TRY(cuLaunchKernel(kernel, (unsigned)groups, 1, 1, GROUP_SIZE, 1, 1, 0, stream, places, NULL));
}

static CUarray copy_to_array(Table table) {
    CUarray array;
    CUDA_ARRAY_DESCRIPTOR shape = {table.width, table.height, CU_AD_FORMAT_FLOAT, 1};
    TRY(cuArrayCreate(&array, &shape));
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = (CUdeviceptr)table.buffer,
                          .srcPitch = table.width * sizeof(float),
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                          .dstArray = array,
                          .WidthInBytes = table.width * sizeof(float),
                          .Height = table.height};
    TRY(cuMemcpy2DAsync(&copy, stream));
    return array;
}

static void *make_image(Form form, Table table) {
    CUDA_RESOURCE_DESC memory = {0};
    CUdeviceptr start = (CUdeviceptr)table.buffer;
    size_t pitch = table.width * sizeof(float);
    if (form == IMAGE_1D) {
        memory.resType = CU_RESOURCE_TYPE_LINEAR;
        memory.res.linear =
            (__typeof__(memory.res.linear)){start, CU_AD_FORMAT_FLOAT, 1, pitch * table.height};
    } else if (form == IMAGE_2D) {
        memory.resType = CU_RESOURCE_TYPE_PITCH2D;
        memory.res.pitch2D = (__typeof__(memory.res.pitch2D)){
            start, CU_AD_FORMAT_FLOAT, 1, table.width, table.height, pitch};
    } else {
        memory.resType = CU_RESOURCE_TYPE_ARRAY;
        memory.res.array.hArray = copy_to_array(table);
    }
    CUDA_TEXTURE_DESC unfiltered = {
        .addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
        .filterMode = CU_TR_FILTER_MODE_POINT};
    CUtexObject texture;
    return cuTexObjectCreate(&texture, &memory, &unfiltered, NULL) == 0 ? (void *)texture : NULL;
}

static void drop_image(void *image) {
    CUDA_RESOURCE_DESC memory;
    TRY(cuTexObjectGetResourceDesc(&memory, (CUtexObject)image));
    TRY(cuTexObjectDestroy((CUtexObject)image));
    if (memory.resType == CU_RESOURCE_TYPE_ARRAY)
        TRY(cuArrayDestroy(memory.res.array.hArray));
}

static void *allocate(size_t bytes) {
    CUdeviceptr buffer;
    TRY(cuMemAlloc(&buffer, bytes));
    TRY(cuMemsetD8Async(buffer, 0xff, bytes, stream));
    return (void *)buffer;
}

static void release(void *buffer) {
    TRY(cuMemFree((CUdeviceptr)buffer));
}

static void finish(void) {
    TRY(cuStreamSynchronize(stream));
}

#define TEXTURE "#define TABLE cudaTextureObject_t\n"
#define READ_2D "#define READ(x, y) tex2D<float>(table, x, y)\n"

const Api cuda_api = {
    "#define KERNEL extern \"C\" __global__ __launch_bounds__(256) void\n"
    "#define COLD static __device__ __noinline__\n"
    "#define GLOBAL\n#define GROUP blockIdx.x\n#define THREAD threadIdx.x\n#define HAS_PTX 1\n"
    "#define as_uint __float_as_uint\n#define as_float __uint_as_float\n",
    {NULL, TEXTURE "#define READ(x, y) tex1Dfetch<float>(table, PLACE(x, y))\n", TEXTURE READ_2D,
     TEXTURE READ_2D},
    open_api,
    compile,
    launch,
    make_image,
    drop_image,
    allocate,
    release,
    finish};
#else
const Api cuda_api = {0};
#endif
