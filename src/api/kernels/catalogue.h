/* The users' kernels that a context has seen. Each is copied and read once. */
#pragma once

#include "api/kernels/signature.h"
#include "base/map.h"
#include "graph/kernel_call.h"

typedef struct {
    UserKernel kernel;
    Hash key;
    Signature signature;
} KnownKernel;

/* Starts zeroed. */
typedef struct {
    Arena arena;
    Map places;
    LIST(const KnownKernel *) kernels;
} Catalogue;

/* The kernel lasts until the catalogue's arena is freed. */
const KnownKernel *catalogue_find(Catalogue *catalogue, const bk_kernel *kernel, bk_error *error);
