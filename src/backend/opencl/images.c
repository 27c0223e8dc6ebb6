#include "backend/images.h"

#include "backend/opencl/driver.h"

static Memory *create(Driver *driver, Memory *memory, size_t words, bk_error *error) {
    const OpenclDriver *opencl = (OpenclDriver *)driver;
    if (!queue_is_ours(&opencl->queue, error))
        return NULL;
    const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = words};
    shape.buffer = (cl_mem)memory;
    cl_int code;
    cl_mem image = cl.CreateImage(opencl->context, CL_MEM_READ_ONLY, &format, &shape, NULL, &code);
    return opencl_check(code, "make an image of a buffer", error) ? (Memory *)image : NULL;
}

/* An image is a memory object like any other. */
static void destroy(Driver *driver, Memory *image) {
    opencl_backend.release(driver, image);
}

const Imaging opencl_imaging = {create, destroy};
