/* It runs on the device with the name above, or else on the first. The first of the build's words
 * is the NVRTC that gave the fault, and the rest are its options. */
#include <cuda.h>
#include <nvrtc.h>

typedef CUdeviceptr Memory;

static void open_device(void) {
    int count = 0;
    CUdevice device = 0;
    CUcontext context;
    char name[256];
    REQUIRE(cuInit(0) == CUDA_SUCCESS && cuDeviceGetCount(&count) == CUDA_SUCCESS && count > 0);
    while (count-- > 0) {
        REQUIRE(cuDeviceGet(&device, count) == CUDA_SUCCESS);
        REQUIRE(cuDeviceGetName(name, sizeof name, device) == CUDA_SUCCESS);
        if (strstr(name, device_name))
            break;
    }
    printf("Running on %s\n", name);
    REQUIRE(cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS);
    REQUIRE(cuCtxPushCurrent(context) == CUDA_SUCCESS);
}

static Memory upload(void *data, size_t bytes) {
    Memory memory;
    REQUIRE(cuMemAlloc(&memory, bytes) == CUDA_SUCCESS);
    REQUIRE(cuMemcpyHtoD(memory, data, bytes) == CUDA_SUCCESS);
    return memory;
}

static void download(void *data, Memory memory, size_t bytes) {
    REQUIRE(cuMemcpyDtoH(data, memory, bytes) == CUDA_SUCCESS);
}

static CUfunction build(const Launch *launch) {
    nvrtcProgram program;
    REQUIRE(nvrtcCreateProgram(&program, launch->source, "kernel.cu", 0, NULL, NULL) == 0);
    REQUIRE(nvrtcCompileProgram(program, (int)COUNT_OF(build_words) - 2, build_words + 1) == 0);
    int is_ptx = strstr(build_words[1], "compute_") != NULL;
    size_t bytes = 0;
    REQUIRE((is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &bytes) == 0);
    char *image = malloc(bytes);
    REQUIRE(image && (is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, image) == 0);
    CUmodule module;
    CUfunction function;
    REQUIRE(cuModuleLoadData(&module, image) == CUDA_SUCCESS);
    REQUIRE(cuModuleGetFunction(&function, module, launch->entry) == CUDA_SUCCESS);
    return function;
}

static CUtexObject texture_of(Memory memory, size_t bytes) {
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_LINEAR,
                                   .res.linear = {memory, CU_AD_FORMAT_UNSIGNED_INT32, 1, bytes}};
    CUDA_TEXTURE_DESC sampling = {.flags = CU_TRSF_READ_AS_INTEGER};
    CUtexObject texture;
    REQUIRE(cuTexObjectCreate(&texture, &resource, &sampling, NULL) == CUDA_SUCCESS);
    return texture;
}

static void run(const Launch *launch, Memory *memories) {
    void *pointers[MAX_ARGUMENTS];
    CUtexObject textures[MAX_ARGUMENTS];
    for (int i = 0; i < launch->argument_count; i++) {
        const Argument *argument = &launch->arguments[i];
        pointers[i] = argument->array < 0 ? (void *)&argument->bits : &memories[argument->array];
        if (argument->is_image) {
            textures[i] = texture_of(memories[argument->array], arrays[argument->array].bytes);
            pointers[i] = &textures[i];
        }
    }
    CUfunction kernel = build(launch);
    unsigned groups = launch->groups, size = launch->group_size, bytes = launch->asked_bytes;
    if (bytes > 0)
        REQUIRE(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   bytes) == 0);
    if (launch->is_cooperative)
        REQUIRE(cuLaunchCooperativeKernel(kernel, groups, 1, 1, size, 1, 1, 0, 0, pointers) == 0);
    else
        REQUIRE(cuLaunchKernel(kernel, groups, 1, 1, size, 1, 1, bytes, 0, pointers, NULL) == 0);
}
