#include "backend/sharing.h"

#include "backend/cuda/driver.h"

static bk_native cuda_native(Driver *driver) {
    const CudaDriver *cuda = (CudaDriver *)driver;
    return (bk_native){.context = cuda->context, .queue = cuda->stream};
}

static bool is_on_device(const CudaDriver *cuda, CudaAddress address) {
    int ordinal = -1, device = -1;
    return CUDA_CALL(cuda, cu.PointerGetAttribute(&ordinal, CUDA_POINTER_DEVICE, address)) ==
               CUDA_OK &&
           cu.DeviceGet(&device, ordinal) == CUDA_OK && device == cuda->device;
}

/* Memory is mapped in whole pages, so a pack that holds any element can be read whole. */
static bool cuda_admit(Driver *driver, Memory *memory, size_t bytes, size_t *lead,
                       bk_error *error) {
    const CudaDriver *cuda = (CudaDriver *)driver;
    CudaAddress first = (CudaAddress)memory;
    *lead = first % PACK_BYTES;
    return queue_is_ours(&cuda->queue, error) &&
           ((is_on_device(cuda, first) && is_on_device(cuda, first + bytes - 1)) ||
            FAIL(error, BK_ERROR_ARGUMENT, "the %zu bytes are not all memory of that CUDA device",
                 bytes));
}

/* The driver keeps a destroyed event until those who wait for it have done. */
static CudaResult order_streams(CudaStream earlier, CudaStream later) {
    CudaEvent event = NULL;
    CudaResult result = cu.EventCreate(&event, CUDA_NO_TIMING);
    if (result != CUDA_OK)
        return result;
    result = cu.EventRecord(event, earlier);
    if (result == CUDA_OK)
        result = cu.StreamWaitEvent(later, event, 0);
    cu.EventDestroy(event);
    return result;
}

/* An export may end on another thread than it began on, where the same handle means another default
 * stream. The legacy stream waits for those of all threads. */
static bool cuda_order(Driver *driver, void *earlier, void *later, bk_error *error) {
    const CudaDriver *cuda = (CudaDriver *)driver;
    if (earlier == CUDA_THREAD_STREAM)
        earlier = CUDA_LEGACY_STREAM;
    return queue_is_ours(&cuda->queue, error) &&
           cuda_check(CUDA_CALL(cuda, order_streams(earlier, later)), "order two streams", error);
}

const Sharing cuda_sharing = {cuda_native, cuda_admit, cuda_order};
