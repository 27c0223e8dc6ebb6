/* Lending and borrowing host memory, and DLPack tensors of it. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/interop/dlpack.h"
#include "interop/releases.h"

enum { COUNT = 1 << 14 }; /* enough for an update in place */

static void borrowed_memory_is_read_in_place_and_never_written(bk_context cx) {
    static int32_t data[COUNT] = {5, 6};
    int releases = 0;
    bk_scope scope = bk_enter(cx);
    bk_array x = wrap_counted(cx, BK_I32, COUNT, "host", data, NULL, &releases);
    bk_memory memory;
    bk_expose(x, NULL, BK_NO_QUEUE, &memory);
    assert_ptr_equal(memory.data, data);
    assert_string_equal(memory.device, "host");
    memory.release(memory.owner);

    bk_array y = bk_leave(scope, bk_add(x, 1));
    assert_int_equal(releases, 0);
    assert_int_equal(bk_integer(bk_sum(y)), COUNT + 11);
    bk_eval(y);
    assert_int_equal(releases, 1);

    x = bk_borrow(cx, BK_I32, BK_SHAPE(COUNT), data);
    y = bk_set_slice(x, 9, BK_AT(0));
    bk_release(x);
    assert_elements(bk_slice(y, BK_RANGE(0, 2)), int32_t, 9, 6);
    assert_memory_equal(data, BK_ITEMS(int32_t, 5, 6, 0), 3 * sizeof *data);
}

static int work_on(bk_array x, bk_array results[MAX_RESULTS]) {
    bk_array square = bk_reshape(x, BK_SHAPE(67, 67));
    const bk_array made[] = {bk_mul(x, x),
                             bk_sum(x),
                             bk_matmul(square, square),
                             bk_matmul(bk_transpose(square), square),
                             bk_formula("sum(m, 0)", square),
                             bk_formula("cumsum(x)", x),
                             bk_formula("sort(x)", x)};
    memcpy(results, made, sizeof made);
    return sizeof made / sizeof *made;
}

static int work_on_borrowed(bk_context cx, const void *data, bk_array results[MAX_RESULTS]) {
    return work_on(bk_borrow(cx, BK_F32, BK_SHAPE(67 * 67), data), results);
}

static void kernels_stay_within_unaligned_memory(bk_context cx) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = sizeof(float[67][67]);
    size_t room = (bytes / page + 1) * page;
    char *pages = mmap(NULL, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages, room, PROT_READ | PROT_WRITE), 0);
    char *data = pages + room - bytes;
    bk_read(bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(67 * 67)), data, bytes);
    assert_int_equal(mprotect(pages, room, PROT_READ), 0);
    bk_scope scope = bk_enter(cx);
    assert_matches_ref(cx, work_on_borrowed, data);
    bk_discard(scope);
    munmap(pages, room + page);
}

static void exposed_memory_outlives_its_array_and_context(bk_context cx) {
    bk_context other = config_open(current_config());
    bk_scope scope = bk_enter(other);
    bk_array x = bk_iota(other, BK_I32, COUNT);
    bk_memory memory;
    assert_int_equal(bk_expose(x, "host", BK_NO_QUEUE, &memory), BK_OK);
    for (int i = 0; i < 3; i++) {
        x = bk_add(x, 1);
        bk_keep(scope, x);
        bk_sync(other);
    }
    assert_int_equal(bk_close(other), BK_OK);
    assert_same_array(bk_wrap(cx, BK_I32, BK_SHAPE(COUNT), &memory, NULL),
                      bk_iota(cx, BK_I32, COUNT));
}

static void scalars_and_empty_arrays_travel_too(bk_context cx) {
    const bk_array arrays[] = {bk_scalar(cx, BK_F64, 2.5), bk_zeros(cx, BK_U8, BK_SHAPE(3, 0)),
                               bk_gt(bk_iota(cx, BK_I32, 3), 0)};
    for (int i = 0; i < 6; i++) {
        bk_dlpack_kind kind = i % 2 ? BK_DLPACK_LEGACY : BK_DLPACK_VERSIONED;
        void *tensor = bk_to_dlpack(arrays[i / 2], kind, NULL, BK_NO_QUEUE);
        const void *data = i % 2 ? ((LegacyTensor *)tensor)->tensor.data
                                 : ((VersionedTensor *)tensor)->tensor.data;
        assert_int_equal(data == NULL, bk_size(arrays[i / 2]) == 0);
        assert_same_array(bk_from_dlpack(cx, kind, tensor, BK_NO_QUEUE), arrays[i / 2]);
    }
}

static void bad_memory_is_refused_and_released(bk_context cx) {
    double data[2] = {0};
    int releases = 0;
    wrap_counted(cx, BK_F64, 1, "host", (char *)data + 4, NULL, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, "aligned to 8 bytes");
    wrap_counted(cx, BK_F64, 1, "host", NULL, NULL, &releases);
    assert_error(cx, BK_ERROR_ARGUMENT, "NULL");
    wrap_counted(cx, BK_F64, 1, "gpu", data, NULL, &releases);
    assert_error(cx, BK_ERROR_DEVICE, "no device \"gpu\"");
    wrap_counted(cx, BK_F64, -1, "host", data, NULL, &releases);
    wrap_counted(cx, BK_F64, 1, "host", data, NULL, &releases);
    assert_error(cx, BK_ERROR_SHAPE, "negative");
    assert_int_equal(bk_size(wrap_counted(cx, BK_F64, 0, "host", NULL, NULL, &releases)), 0);
    assert_int_equal(releases, 6);

    bk_native native;
    bk_get_native(cx, "cpu", &native);
    assert_error(cx, BK_ERROR_ARGUMENT, "no driver");
    bk_array bad = bk_take(bk_iota(cx, BK_I32, 1), bk_iota(cx, BK_I32, 2), 0);
    assert_null(bk_to_dlpack(bad, BK_DLPACK_VERSIONED, NULL, NULL));
    assert_error(cx, BK_ERROR_INDEX, "out of range");
    assert_null(bk_to_dlpack(bk_iota(cx, BK_I32, 1), BK_DLPACK_VERSIONED, "opencl:0", NULL));
    assert_error(cx, BK_ERROR_DEVICE, "on the host or on CUDA");
}

static void count_deletion(VersionedTensor *tensor) {
    count_release(tensor->manager);
}

static void bad_tensors_are_refused_and_deleted(bk_context cx) {
    int32_t data[] = {1, 2, 3, 4};
    int64_t shape[] = {3}, far[] = {INT64_MAX / 2};
    int deletions = 0;
    const VersionedTensor good = {
        1, 7, &deletions, count_deletion, 0, {data, DLPACK_CPU, 0, 1, 0, 32, 1, shape, NULL, 4}};
    VersionedTensor tensor = good;
    tensor.tensor.device_type = DLPACK_ROCM_HOST;
    bk_array x = bk_from_dlpack(cx, BK_DLPACK_VERSIONED, &tensor, NULL);
    assert_elements(x, int32_t, 2, 3, 4);
    bk_release(x);

#define assert_refused(change, status, words)               \
    tensor = good;                                          \
    (change);                                               \
    bk_from_dlpack(cx, BK_DLPACK_VERSIONED, &tensor, NULL); \
    assert_error(cx, status, words)
    assert_refused(tensor.major = 2, BK_ERROR_ARGUMENT, "DLPack 2");
    assert_refused(tensor.tensor.bits = 16, BK_ERROR_TYPE, "16 bits");
    assert_refused(tensor.tensor.lanes = 4, BK_ERROR_TYPE, "4 lanes");
    assert_refused(tensor.tensor.device_type = 10, BK_ERROR_DEVICE, "device type 10");
    assert_refused(tensor.tensor.rank = 9, BK_ERROR_SHAPE, "9");
    assert_refused(tensor.tensor.shape = NULL, BK_ERROR_ARGUMENT, "NULL");
    assert_refused(tensor.tensor.strides = far, BK_ERROR_ARGUMENT, "strides");
    assert_int_equal(deletions, 8);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(borrowed_memory_is_read_in_place_and_never_written,
                   CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(kernels_stay_within_unaligned_memory, CONFIGS_HOST),
        ON_CONFIGS(exposed_memory_outlives_its_array_and_context, CONFIGS_REF | CONFIGS_DEVICES),
        ON_CONFIGS(scalars_and_empty_arrays_travel_too, CONFIGS_REF | CONFIGS_DEVICES),
        ON_REF(bad_memory_is_refused_and_released),
        ON_REF(bad_tensors_are_refused_and_deleted),
    };
    return run_device_tests(tests);
}
