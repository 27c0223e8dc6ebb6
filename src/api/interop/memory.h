/* Arrays in shared memory, for the files that speak a protocol. */
#pragma once

#include "api/call.h"

#include "beck/interop.h"

/*
 * An array whose first element is at `memory`. Strides count elements, and NULL means row-major.
 * It sees to the memory's release, even in a call that has failed.
 */
Node *build_wrapped(Call *call, bk_dtype dtype, const bk_shape *shape, const int64_t *strides,
                    const bk_memory *memory, void *queue);
/* Computes `x` and lends its memory. */
bool call_expose(Call *call, Node *x, const char *device, void *queue, bk_memory *memory);
