/* It runs on the device with the name above, or else on the first. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef cl_mem Memory;

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void open_device(void) {
    cl_platform_id platforms[16];
    cl_device_id devices[16];
    cl_uint platform_count = 0, count = 0;
    char name[256] = "";
    REQUIRE(clGetPlatformIDs(16, platforms, &platform_count) == CL_SUCCESS);
    for (cl_uint p = 0; p < platform_count && p < 16; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < count && d < 16; d++) {
            clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (!device || strstr(name, device_name))
                device = devices[d];
        }
    }
    REQUIRE(device && clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) == 0);
    printf("Running on %s\n", name);
    REQUIRE(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
    REQUIRE(queue = clCreateCommandQueue(context, device, 0, NULL));
}

static Memory upload(void *data, size_t bytes) {
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, NULL);
    REQUIRE(memory);
    return memory;
}

static void download(void *data, Memory memory, size_t bytes) {
    REQUIRE(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, data, 0, NULL, NULL) == 0);
}

static cl_kernel build(const Launch *launch) {
    const char *source = launch->source;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(program);
    if (clBuildProgram(program, 1, &device, build_words[0], NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fputs(log, stderr);
    }
    return clCreateKernel(program, launch->entry, NULL);
}

static cl_mem image_of(Memory memory, size_t bytes) {
    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = bytes / 4};
    shape.buffer = memory;
    cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL);
    REQUIRE(image);
    return image;
}

static void run(const Launch *launch, Memory *memories) {
    cl_kernel kernel = build(launch);
    REQUIRE(kernel);
    for (int i = 0; i < launch->argument_count; i++) {
        const Argument *argument = &launch->arguments[i];
        if (argument->array < 0) {
            REQUIRE(clSetKernelArg(kernel, i, argument->size, &argument->bits) == 0);
            continue;
        }
        cl_mem memory = memories[argument->array];
        if (argument->is_image)
            memory = image_of(memory, arrays[argument->array].bytes);
        REQUIRE(clSetKernelArg(kernel, i, sizeof memory, &memory) == 0);
    }
    size_t threads = launch->groups * launch->group_size;
    REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, &launch->group_size, 0, NULL,
                                   NULL) == 0);
}
