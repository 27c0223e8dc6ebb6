/* An image is a texture object over linear memory. */
#include "backend/images.h"

#include "backend/cuda/driver.h"

static Memory *create(Driver *driver, Memory *memory, size_t words, bk_error *error) {
    const CudaDriver *cuda = (CudaDriver *)driver;
    if (!queue_is_ours(&cuda->queue, error))
        return NULL;
    const CudaLinearResource resource = {.kind = CUDA_LINEAR_RESOURCE,
                                         .address = (CudaAddress)memory,
                                         .format = CUDA_U32_TEXELS,
                                         .channels = 1,
                                         .bytes = words * sizeof(uint32_t)};
    const CudaSampling sampling = {.flags = CUDA_READ_AS_INTEGER};
    CudaTexture texture = 0;
    CudaResult result = CUDA_CALL(
        cuda, cu.TexObjectCreate(&texture, (const void *)&resource, (const void *)&sampling, NULL));
    return cuda_check(result, "make a texture of an array", error) ? (Memory *)texture : NULL;
}

static void destroy(Driver *driver, Memory *image) {
    CudaDriver *cuda = (CudaDriver *)driver;
    if (cuda_drain(cuda))
        CUDA_CALL(cuda, cu.TexObjectDestroy((CudaTexture)image));
}

const Imaging cuda_imaging = {create, destroy};
