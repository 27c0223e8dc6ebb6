/* What a back end with device memory needs in order to share it with other code. */
#pragma once

#include "backend/backend.h"

#include "beck/interop.h"

/* Kernels read aligned packs of this size, up to the one that holds an array's last element. */
enum { PACK_BYTES = 16 };

struct Sharing {
    bk_native (*native)(Driver *driver);
    /* Checks that kernels can read the memory. Its first pack starts `*lead` bytes before it. */
    bool (*admit)(Driver *driver, Memory *memory, size_t bytes, size_t *lead, bk_error *error);
    /* Makes what is put in one native queue from now on follow what is in another. */
    bool (*order)(Driver *driver, void *earlier, void *later, bk_error *error);
};

extern const Sharing opencl_sharing, cuda_sharing;
