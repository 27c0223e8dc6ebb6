/* OpenCL's images. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "bench/images/api.h"

#define TRY(call) require((call) == CL_SUCCESS, #call)

static bk_native beck;

static void open_api(const bk_native *native) {
    beck = *native;
}

static void *compile(const char *source, const char *name) {
    cl_device_id device = beck.device;
    cl_program program = clCreateProgramWithSource(beck.context, 1, &source, NULL, NULL);
    TRY(clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt",
                       NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clReleaseProgram(program);
    return kernel;
}

static void launch(void *kernel, size_t groups, Arguments given) {
    void *memories[] = {given.table, given.a, given.b, given.out};
    for (cl_uint i = 0; i < 4; i++)
        TRY(clSetKernelArg(kernel, i, sizeof(cl_mem), &memories[i]));
    TRY(clSetKernelArg(kernel, 4, sizeof given.width, &given.width));
    TRY(clSetKernelArg(kernel, 5, sizeof given.number, &given.number));
    size_t local = GROUP_SIZE, global = groups * local;
    TRY(clEnqueueNDRangeKernel(beck.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

static void *make_image(Form form, Table table) {
    const cl_image_format format = {CL_R, CL_FLOAT};
    const size_t origin[3] = {0}, region[3] = {table.width, table.height, 1};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = table.width,
                           .image_height = table.height};
    if (form == IMAGE_1D)
        shape = (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                .image_width = table.width * table.height};
    shape.buffer = form == COPIED_IMAGE_2D ? NULL : table.buffer;
    cl_mem image = clCreateImage(beck.context, CL_MEM_READ_ONLY, &format, &shape, NULL, NULL);
    if (image && form == COPIED_IMAGE_2D)
        TRY(clEnqueueCopyBufferToImage(beck.queue, table.buffer, image, 0, origin, region, 0, NULL,
                                       NULL));
    return image;
}

static void *allocate(size_t bytes) {
    const cl_uint poison = UINT32_MAX;
    cl_mem buffer = clCreateBuffer(beck.context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    TRY(clEnqueueFillBuffer(beck.queue, buffer, &poison, sizeof poison, 0, bytes, 0, NULL, NULL));
    return buffer;
}

static void release(void *memory) {
    TRY(clReleaseMemObject(memory));
}

static void finish(void) {
    TRY(clFinish(beck.queue));
}

#define READ_2D                                                                       \
    "#define TABLE read_only image2d_t\n"                                             \
    "constant sampler_t nearest = "                                                   \
    "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n" \
    "#define READ(i, j) read_imagef(table, nearest, (int2)(i, j)).x\n"

const Api opencl_api = {
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void\n"
    "#define COLD static __attribute__((noinline))\n"
    "#define GLOBAL global\n#define GROUP get_group_id(0)\n#define THREAD get_local_id(0)\n"
    "#ifdef __NV_CL_C_VERSION\n#define HAS_PTX 1\n#endif\n",
    {NULL,
     "#define TABLE read_only image1d_buffer_t\n"
     "#define READ(i, j) read_imagef(table, PLACE(i, j)).x\n",
     READ_2D, READ_2D},
    open_api,
    compile,
    launch,
    make_image,
    release,
    allocate,
    release,
    finish};
