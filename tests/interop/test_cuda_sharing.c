/* The calls that sharing makes to CUDA, against the mock driver. test_with_torch.py has a
 * real one. */
#include <pthread.h>

#include "api/interop/dlpack.h"
#include "backend/cuda/loader.h"
#include "backend/mock_cuda.h"
#include "interop/releases.h"

static char a_stream;

/* Lends 0, 1, ..., 7 on the device. The mock runs no kernel, so the interpreter does the work. */
static VersionedTensor *export_iota(bk_context cx, void *stream) {
    VersionedTensor *tensor =
        bk_to_dlpack(bk_iota(cx, BK_I32, 8), BK_DLPACK_VERSIONED, "cuda:0", stream);
    if (!tensor)
        skip_because("the mock device is unusable without NVRTC");
    return tensor;
}

static void streams_wait_for_each_other(bk_context cx) {
    VersionedTensor *tensor = export_iota(cx, &a_stream);
    bk_native beck;
    bk_get_native(cx, "cuda:0", &beck);
    assert_int_equal(tensor->tensor.device_type, DLPACK_CUDA);
    assert_ptr_equal(mock_cuda.awaited_stream, beck.queue);
    assert_ptr_equal(mock_cuda.waiting_stream, &a_stream);
    int alive = mock_cuda.alive;
    tensor->deleter(tensor);
    assert_ptr_equal(mock_cuda.awaited_stream, &a_stream);
    assert_ptr_equal(mock_cuda.waiting_stream, beck.queue);
    assert_int_equal(mock_cuda.alive, alive);
    assert_int_equal(mock_cuda_context_depth(), 0);
}

static void *delete_tensor(void *tensor) {
    ((VersionedTensor *)tensor)->deleter(tensor);
    return NULL;
}

static void a_threads_default_stream_is_awaited_from_any_thread(bk_context cx) {
    VersionedTensor *tensor = export_iota(cx, CUDA_THREAD_STREAM);
    assert_ptr_equal(mock_cuda.waiting_stream, CUDA_THREAD_STREAM);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, delete_tensor, tensor), 0);
    pthread_join(other, NULL);
    assert_ptr_equal(mock_cuda.awaited_stream, CUDA_LEGACY_STREAM);
}

static void pointers_are_checked_and_aligned(bk_context cx) {
    VersionedTensor *tensor = export_iota(cx, &a_stream);
    char *data = tensor->tensor.data;
    int releases = 0;
    uint64_t before = stats_of(cx).bytes_from_device;
    bk_array x = wrap_counted(cx, BK_I32, 2, "cuda:0", data + 20, &a_stream, &releases);
    assert_ptr_equal(mock_cuda.awaited_stream, &a_stream);
    assert_elements(x, int32_t, 5, 6);
    assert_int_equal(stats_of(cx).bytes_from_device - before, 12);
    assert_int_equal(releases, 1);

    wrap_counted(cx, BK_I32, 1, "cuda:0", data + 2, BK_NO_QUEUE, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, "aligned to 4 bytes");
    wrap_counted(cx, BK_I32, 1, "cuda:0", &releases, BK_NO_QUEUE, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, "not all memory of that CUDA device");
    wrap_counted(cx, BK_I32, INT64_C(1) << 50, "cuda:0", data, BK_NO_QUEUE, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, "not all memory of that CUDA device");
    bk_array whole = bk_from_dlpack(cx, BK_DLPACK_VERSIONED, tensor, BK_NO_QUEUE);
    assert_string_equal(bk_location(whole), "cuda:0");
    assert_same_array(whole, bk_iota(cx, BK_I32, 8));
}

int main(void) {
    const DeviceTest tests[] = {ON_REF(streams_wait_for_each_other),
                                ON_REF(a_threads_default_stream_is_awaited_from_any_thread),
                                ON_REF(pointers_are_checked_and_aligned)};
    return run_device_tests(tests);
}
