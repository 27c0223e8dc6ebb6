/*
 * Passing arrays to and from other code. Nobody writes shared memory while it is shared.
 * docs/interop.md has the rules for ordering and lifetimes.
 */
#ifndef BECK_INTEROP_H
#define BECK_INTEROP_H

#include "beck/types.h"

/* Row-major elements that one side lends to the other. */
typedef struct bk_memory {
    const char *device; /* "host", "cuda:N" or "opencl:N" */
    void *data;         /* an address, a CUDA device pointer or a cl_mem */
    /* The borrower calls release(owner) once, when it has done. */
    void (*release)(void *owner);
    void *owner;
} bk_memory;

/*
 * A `queue` is the caller's CUDA stream or cl_command_queue. As in CUDA, NULL is the default
 * stream. Host memory ignores it. With BK_NO_QUEUE, each side finishes its work before handing
 * over.
 */
#define BK_NO_QUEUE ((void *)-1)

/*
 * An array in the caller's memory. Beck's reads follow the work that is in `queue` now. `release`
 * may be NULL. It is called even after an error, and must not use the context.
 */
#define bk_wrap(cx, dtype, shape, memory, queue) \
    bk_wrap_at(BK_HERE, cx, dtype, BK_ITEMS(bk_shape, shape), memory, queue)
BK_API bk_array bk_wrap_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                           const bk_memory *memory, void *queue);

/* The same for host memory that stays as it is for as long as any array may need it. */
#define bk_borrow(cx, dtype, shape, data) \
    bk_borrow_at(BK_HERE, cx, dtype, BK_ITEMS(bk_shape, shape), data)
BK_API bk_array bk_borrow_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                             const void *data);

/*
 * Computes `x` and lends its memory on `device`, or with NULL, wherever it lives. Work put in
 * `queue` from now on sees the elements. The export may outlast the context, but not the queue, and
 * any thread may release it. After an error `memory` is zeroed.
 */
#define bk_expose(x, device, queue, memory) bk_expose_at(BK_HERE, x, device, queue, memory)
BK_API bk_status bk_expose_at(const char *site, bk_array x, const char *device, void *queue,
                              bk_memory *memory);

/*
 * Memory of an OpenCL or CUDA device that is the caller's to write and to release, for the copies
 * below. Its contents are undefined. After an error `memory` is zeroed.
 */
BK_API bk_status bk_allocate(bk_context cx, const char *device, size_t bytes, bk_memory *memory);

/*
 * Copies on a device, to and from memory that bk_wrap would take. They act as commands of `queue`,
 * so the caller's next command may overwrite the memory. Neither keeps or releases it.
 */
#define bk_copy_to(x, memory, queue) bk_copy_to_at(BK_HERE, x, memory, queue)
BK_API bk_status bk_copy_to_at(const char *site, bk_array x, const bk_memory *memory, void *queue);
#define bk_copy_from(cx, dtype, shape, memory, queue) \
    bk_copy_from_at(BK_HERE, cx, dtype, BK_ITEMS(bk_shape, shape), memory, queue)
BK_API bk_array bk_copy_from_at(const char *site, bk_context cx, bk_dtype dtype,
                                const bk_shape *shape, const bk_memory *memory, void *queue);

/* The id of the device that the context is set or pinned to, or "auto". */
BK_API const char *bk_device_of(bk_context cx);

/* What Beck uses on a device. They last as long as the process. */
typedef struct bk_native {
    void *context; /* a cl_context, or the primary CUcontext */
    void *device;  /* a cl_device_id, or NULL */
    void *queue;   /* an in-order cl_command_queue, or a CUstream */
} bk_native;

/* Gives those of an OpenCL or CUDA device, which it opens if need be. */
BK_API bk_status bk_get_native(bk_context cx, const char *device, bk_native *native);

/* What a tensor points to. */
typedef enum bk_dlpack_kind {
    BK_DLPACK_VERSIONED, /* a DLManagedTensorVersioned, of version 1 */
    BK_DLPACK_LEGACY     /* a DLManagedTensor */
} bk_dlpack_kind;

/* bk_wrap for a tensor on the CPU or CUDA, with any strides. Beck calls its deleter, come what may.
 */
#define bk_from_dlpack(cx, kind, tensor, queue) bk_from_dlpack_at(BK_HERE, cx, kind, tensor, queue)
BK_API bk_array bk_from_dlpack_at(const char *site, bk_context cx, bk_dlpack_kind kind,
                                  void *tensor, void *queue);

/* bk_expose as a read-only tensor, whose deleter ends the export. NULL after an error. */
#define bk_to_dlpack(x, kind, device, queue) bk_to_dlpack_at(BK_HERE, x, kind, device, queue)
BK_API void *bk_to_dlpack_at(const char *site, bk_array x, bk_dlpack_kind kind, const char *device,
                             void *queue);

#endif
