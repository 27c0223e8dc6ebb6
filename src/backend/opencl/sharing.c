#include "backend/sharing.h"

#include "backend/opencl/driver.h"
#include "base/numbers.h"

static bk_native opencl_native(Driver *driver) {
    const OpenclDriver *opencl = (OpenclDriver *)driver;
    return (bk_native){opencl->context, opencl->device.id, opencl->commands};
}

typedef struct {
    cl_mem_object_type type;
    cl_context context;
    cl_mem_flags flags;
    size_t bytes;
    void *host;
} BufferFacts;

static bool read_facts(cl_mem buffer, BufferFacts *facts) {
#define READ(name, field)                                                                    \
    (cl.GetMemObjectInfo(buffer, name, sizeof(__typeof__(field)), (void *)&(field), NULL) == \
     CL_SUCCESS)
    return READ(CL_MEM_TYPE, facts->type) && READ(CL_MEM_CONTEXT, facts->context) &&
           READ(CL_MEM_FLAGS, facts->flags) && READ(CL_MEM_SIZE, facts->bytes) &&
           READ(CL_MEM_HOST_PTR, facts->host);
}

static bool refuse_context(const char *what, bk_error *error) {
    return FAIL(error, BK_ERROR_ARGUMENT,
                "the %s is not of Beck's cl_context, which bk_get_native gives", what);
}

static bool opencl_admit(Driver *driver, Memory *memory, size_t bytes, size_t *lead,
                         bk_error *error) {
    const OpenclDriver *opencl = (OpenclDriver *)driver;
    BufferFacts facts = {0};
    size_t needed = (size_t)round_up((int64_t)bytes, PACK_BYTES);
    *lead = 0;
    if (!queue_is_ours(&opencl->queue, error))
        return false;
    if (!read_facts((cl_mem)memory, &facts) || facts.type != CL_MEM_OBJECT_BUFFER)
        return FAIL(error, BK_ERROR_ARGUMENT, "the cl_mem is not a buffer");
    if (facts.context != opencl->context)
        return refuse_context("cl_mem", error);
    if (facts.flags & (CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return FAIL(error, BK_ERROR_ARGUMENT, "both kernels and the host must be able to read it");
    if ((facts.flags & CL_MEM_USE_HOST_PTR) && (uintptr_t)facts.host % PACK_BYTES != 0)
        return FAIL(error, BK_ERROR_ARGUMENT, "its host memory is not aligned to %d bytes",
                    PACK_BYTES);
    return facts.bytes >= needed ||
           FAIL(error, BK_ERROR_ARGUMENT,
                "the cl_mem has %zu bytes and needs %zu: kernels read in packs of %d", facts.bytes,
                needed, PACK_BYTES);
}

static bool check_queue(const OpenclDriver *opencl, cl_command_queue queue, bk_error *error) {
    cl_context context = NULL;
    if (!queue)
        return FAIL(error, BK_ERROR_ARGUMENT, "OpenCL has no default queue: use BK_NO_QUEUE");
    cl.GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    return context == opencl->context || refuse_context("queue", error);
}

static bool opencl_order(Driver *driver, void *earlier, void *later, bk_error *error) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    const char *action = "order two queues";
    cl_event event = NULL;
    if (!queue_is_ours(&opencl->queue, error) || !check_queue(opencl, earlier, error) ||
        !check_queue(opencl, later, error) ||
        !opencl_check(ENQUEUE(opencl, cl.EnqueueMarkerWithWaitList(earlier, 0, NULL, &event)),
                      action, error))
        return false;
    /* An event of a queue that is not flushed may never come. */
    cl_int code = ENQUEUE(opencl, cl.Flush(earlier));
    if (code == CL_SUCCESS)
        code = ENQUEUE(opencl, cl.EnqueueBarrierWithWaitList(later, 1, &event, NULL));
    cl.ReleaseEvent(event);
    return opencl_check(code, action, error);
}

const Sharing opencl_sharing = {opencl_native, opencl_admit, opencl_order};
