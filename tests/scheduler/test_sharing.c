/* Arrays that several contexts hold without a copy. */
#include "scheduler/fixture.h"

enum { COUNT = 1 << 14 };

static void neither_context_overwrites_a_shared_array(bk_context cx) {
    bk_context other = config_open(current_config());
    bk_array x = bk_add(bk_mul(host_floats(cx, COUNT, 0), 1), 1);
    bk_array twin = bk_share(other, x);
    assert_string_equal(bk_location(twin), bk_location(x));
    assert_int_equal(stats_of(cx).bytes_from_device, 0);

    bk_array theirs = advance(twin);
    assert_int_equal(stats_of(other).bytes_to_device, 0);
    assert_all(x, 1);
    twin = bk_share(other, x);
    assert_all(advance(x), 2);
    assert_all(twin, 1);

    bk_array orphan = bk_share(cx, theirs);
    assert_int_equal(bk_close(other), BK_OK);
    assert_all(advance(orphan), 3);
}

static void the_memory_is_the_same(bk_context cx) {
    use_device_file("@c@HOST @c MemoryLimit=100K");
    bk_context other = open_ref();
    bk_array x = host_floats(cx, COUNT, 3); /* the limit leaves no room for a second */
    for (int i = 0; i < 10; i++)
        bk_share(other, x);
    bk_status status = bk_close(other);
    bk_configure_devices(NULL, NULL, NULL);
    assert_int_equal(status, BK_OK);
}

static void scalars_and_sparse_matrices_are_shared_too(bk_context cx) {
    bk_context other = open_ref();
    assert_elements(bk_share(cx, bk_scalar(other, BK_I32, 7)), int32_t, 7);
    assert_shape(bk_share(cx, bk_zeros(other, BK_F32, BK_SHAPE(0, 3))), BK_SHAPE(0, 3));
    for (uint64_t seed = 0; seed < 6; seed++) {
        bk_array matrix = sample_sparse(other, BK_F32, 40, 600, 2000, seed);
        bk_array vector = sample_array(other, BK_F32, BK_SHAPE(600), SAMPLE_MODERATE, seed);
        bk_array twin = bk_share(cx, matrix);
        assert_int_equal(bk_sparse_entries(twin), bk_sparse_entries(matrix));
        assert_same_array(bk_matmul(twin, bk_share(cx, vector)), bk_matmul(matrix, vector));
    }
    bk_close(other);
}

static void a_failure_reaches_both_contexts(bk_context cx) {
    bk_context other = open_ref();
    bk_array x = bk_iota(other, BK_I32, 3);
    assert_false(bk_is_valid(bk_share(cx, bk_take(x, bk_add(x, 1), 0))));
    assert_error(other, BK_ERROR_INDEX, "out of range");
    assert_error(cx, BK_ERROR_HANDLE, "its own context");
    bk_close(other);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(neither_context_overwrites_a_shared_array, CONFIGS_DEVICES),
        ON_REF(the_memory_is_the_same),
        ON_REF(scalars_and_sparse_matrices_are_shared_too),
        ON_REF(a_failure_reaches_both_contexts),
    };
    return run_device_tests(tests);
}
