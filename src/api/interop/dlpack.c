#include "api/interop/dlpack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/context.h"
#include "api/interop/memory.h"
#include "base/dtype.h"
#include "runtime/memory/external_memory.h"

static const char cuda_prefix[] = "cuda:";

static bool check_kind(Call *call, bk_dlpack_kind kind) {
    if (kind != BK_DLPACK_VERSIONED && kind != BK_DLPACK_LEGACY)
        call_fail(call, BK_ERROR_ARGUMENT, "%d is no kind of DLPack tensor", (int)kind);
    return !call_failed(call);
}

static bk_dtype dtype_of(Call *call, const Tensor *tensor) {
    for (bk_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++)
        if (tensor->code == dtype_infos[dtype].dlpack_code &&
            tensor->bits == 8 * dtype_size(dtype) && tensor->lanes == 1)
            return dtype;
    call_fail(call, BK_ERROR_TYPE,
              "Beck has no type for DLPack's code %d with %d bits and %d lanes", tensor->code,
              tensor->bits, tensor->lanes);
    return BK_BOOL;
}

static bk_shape shape_of(Call *call, const Tensor *tensor) {
    bk_shape shape = {tensor->rank, {0}};
    if (tensor->rank > 0 && tensor->rank <= BK_MAX_RANK &&
        call_check_pointer(call, tensor->shape, "the tensor's shape"))
        memcpy(shape.dims, tensor->shape, (size_t)tensor->rank * sizeof *shape.dims);
    return shape;
}

static Node *build_tensor(Call *call, const Tensor *tensor, bk_memory memory, void *queue) {
    char device[DEVICE_ID_SIZE] = "host";
    if (tensor->device_type == DLPACK_CUDA || tensor->device_type == DLPACK_CUDA_MANAGED)
        snprintf(device, sizeof device, "%s%d", cuda_prefix, (int)tensor->device_number);
    else if (tensor->device_type != DLPACK_CPU && tensor->device_type != DLPACK_CUDA_HOST &&
             tensor->device_type != DLPACK_ROCM_HOST)
        call_fail(call, BK_ERROR_DEVICE, "DLPack's device type %d is neither the CPU nor CUDA",
                  tensor->device_type);
    memory.device = device;
    memory.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    bk_shape shape = shape_of(call, tensor);
    return build_wrapped(call, dtype_of(call, tensor), &shape, tensor->strides, &memory, queue);
}

static void delete_legacy(void *owner) {
    LegacyTensor *managed = owner;
    if (managed->deleter)
        managed->deleter(managed);
}

static void delete_versioned(void *owner) {
    VersionedTensor *managed = owner;
    if (managed->deleter)
        managed->deleter(managed);
}

static Node *build_versioned(Call *call, VersionedTensor *managed, void *queue) {
    if (managed->major == DLPACK_MAJOR)
        return build_tensor(call, &managed->tensor,
                            (bk_memory){.release = delete_versioned, .owner = managed}, queue);
    call_fail(call, BK_ERROR_ARGUMENT, "the tensor is of DLPack %u, and Beck knows %d",
              managed->major, DLPACK_MAJOR);
    delete_versioned(managed);
    return NULL;
}

bk_array bk_from_dlpack_at(const char *site, bk_context cx, bk_dlpack_kind kind, void *tensor,
                           void *queue) {
    Call call;
    call_begin(&call, site, "from_dlpack");
    call_context(&call, cx);
    check_kind(&call, kind);
    call_check_pointer(&call, tensor, "the tensor");
    Node *node = NULL;
    if (tensor && kind == BK_DLPACK_VERSIONED)
        node = build_versioned(&call, tensor, queue);
    else if (tensor && kind == BK_DLPACK_LEGACY)
        node = build_tensor(&call, &((LegacyTensor *)tensor)->tensor,
                            (bk_memory){.release = delete_legacy, .owner = tensor}, queue);
    return call_finish(&call, node);
}

typedef struct {
    union {
        LegacyTensor legacy;
        VersionedTensor versioned;
    } managed;
    bk_memory memory;
    int64_t shape[BK_MAX_RANK], strides[BK_MAX_RANK];
} Export;

static void end_export(Export *export) {
    memory_release(&export->memory);
    free(export);
}

static void end_legacy(LegacyTensor *self) {
    end_export(self->manager);
}

static void end_versioned(VersionedTensor *self) {
    end_export(self->manager);
}

static bool is_cuda(const char *device) {
    return strncmp(device, cuda_prefix, strlen(cuda_prefix)) == 0;
}

static Tensor describe(const Node *x, Export *export) {
    int64_t stride = 1;
    for (int axis = x->shape.rank - 1; axis >= 0; axis--) {
        export->shape[axis] = x->shape.dims[axis];
        export->strides[axis] = stride;
        stride *= x->count > 0 ? x->shape.dims[axis] : 1;
    }
    const char *device = export->memory.device;
    return (Tensor){.data = x->count > 0 ? export->memory.data : NULL,
                    .device_type = is_cuda(device) ? DLPACK_CUDA : DLPACK_CPU,
                    .device_number = is_cuda(device)
                                         ? (int32_t)strtol(device + strlen(cuda_prefix), NULL, 10)
                                         : 0,
                    .rank = x->shape.rank,
                    .code = dtype_infos[x->dtype].dlpack_code,
                    .bits = (uint8_t)(8 * dtype_size(x->dtype)),
                    .lanes = 1,
                    .shape = export->shape,
                    .strides = export->strides};
}

/* No library could use a cl_mem of Beck's context, so an array on OpenCL goes to the host. */
static const char *choose_device(Call *call, Node *x, const char *device) {
    if (device && strncmp(device, "opencl", strlen("opencl")) == 0)
        call_fail(call, BK_ERROR_DEVICE, "a tensor is on the host or on CUDA, not on %s", device);
    if (device || call_failed(call) || !session_submit(call->context->session, 1, &x, &call->error))
        return device;
    return is_cuda(session_location(x)) ? session_location(x) : "host";
}

static Export *export_array(Call *call, Node *x, bk_dlpack_kind kind, const char *device,
                            void *queue) {
    bk_memory memory;
    if (!check_kind(call, kind) ||
        !call_expose(call, x, choose_device(call, x, device), queue, &memory))
        return NULL;
    Export *export = calloc(1, sizeof *export);
    if (!export) {
        memory_release(&memory);
        call_own(call, NULL);
        return NULL;
    }
    export->memory = memory;
    if (kind == BK_DLPACK_LEGACY)
        export->managed.legacy = (LegacyTensor){describe(x, export), export, end_legacy};
    else
        export->managed.versioned = (VersionedTensor){
            DLPACK_MAJOR, 0, export, end_versioned, DLPACK_READ_ONLY, describe(x, export)};
    return export;
}

void *bk_to_dlpack_at(const char *site, bk_array x, bk_dlpack_kind kind, const char *device,
                      void *queue) {
    Call call;
    call_begin(&call, site, "to_dlpack");
    Export *export = export_array(&call, call_array(&call, x), kind, device, queue);
    call_end(&call);
    return export; /* which starts with the tensor */
}
