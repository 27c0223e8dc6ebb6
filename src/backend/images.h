/* Read-only, unfiltered 1D images of u32 words, which share the memory that they show. */
#pragma once

#include "backend/backend.h"

struct Imaging {
    /* Over the first words of `memory`: from 1 to the device's max_image_words. Kernels take it as
     * they take memory. It may be refused for memory that `allocate` did not give. */
    Memory *(*create)(Driver *driver, Memory *memory, size_t words, bk_error *error);
    /* Comes before the memory's release. The image may still be in use. */
    void (*destroy)(Driver *driver, Memory *image);
};

extern const Imaging opencl_imaging, cuda_imaging;
