/* Limits that other makers' OpenCL drivers have, put in front of whichever is installed. */
#include <stdlib.h>

#include "backend/opencl/driver.h"
#include "base/numbers.h"
#include "fixture.h"
#include "runtime/devices/device.h"
#include "support/support.h"

/* The pool would round this size up. */
enum { BUFFER_BYTES = (4 << 20) + 4000, USUAL_THREADS = INT32_MAX, USUAL_GROUP = 1024 };

static OpenclFunctions real;

typedef struct {
    size_t threads, group;
    int failing_launch; /* counted from now */
    bool flushes_fail, keeps_its_promise;
} Limits;

static Limits driver = {.threads = USUAL_THREADS, .group = USUAL_GROUP};
static int pieces;

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *needed) {
    cl_int code = real.GetDeviceInfo(device, name, size, value, needed);
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && value)
        *(cl_ulong *)value = BUFFER_BYTES;
    return code;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code) {
    if (bytes <= BUFFER_BYTES || !driver.keeps_its_promise)
        return real.CreateBuffer(context, flags, bytes, host, code);
    *code = CL_INVALID_BUFFER_SIZE;
    return NULL;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                              size_t size, void *value, size_t *needed) {
    cl_int code = real.GetKernelWorkGroupInfo(kernel, device, name, size, value, needed);
    if (name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = driver.group;
    return code;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                      const size_t *global, const size_t *local, cl_uint count,
                      const cl_event *waits, cl_event *event) {
    if (--driver.failing_launch == 0)
        return CL_OUT_OF_RESOURCES;
    if (global[0] > driver.threads)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    if (local && local[0] > driver.group)
        return CL_INVALID_WORK_GROUP_SIZE;
    pieces += offset != NULL;
    return real.EnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, count, waits,
                                     event);
}

static cl_int flush(cl_command_queue queue) {
    return driver.flushes_fail ? CL_OUT_OF_RESOURCES : real.Flush(queue);
}

/* Lifts the last test's limits, and gives the running one a GPU's kernels. */
static OpenclDriver *begin(bk_context cx) {
    if (current_config()->is_cuda)
        skip_because("it is about OpenCL");
    bk_error error;
    Device *device = device_named(current_config()->device, &error);
    assert_succeeds(device && device_open(device, &error), &error);
    bk_set(cx, "opencl_shape", "gpu");
    driver = (Limits){.threads = USUAL_THREADS, .group = USUAL_GROUP};
    pieces = 0;
    OpenclDriver *opencl = (OpenclDriver *)device->driver;
    opencl->piece_threads = USUAL_THREADS;
    return opencl;
}

static bk_array ramp(bk_context cx, int count) {
    float *values = must_allocate((size_t)count, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = (float)(i % 977) / 7;
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(count), values);
    free(values);
    return x;
}

/* A map, a sum whose groups take tickets, and a scatter whose groups stride by their count. */
static int long_kernels(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array x = ramp(cx, 100000);
    results[0] = bk_mul(x, 3);
    bk_eval(results[0]);
    results[1] = bk_sum(x);
    results[2] = bk_bincount(bk_cast(x, BK_I32), 200);
    return 3;
}

static void a_long_launch_goes_in_pieces(bk_context cx) {
    begin(cx)->piece_threads = 1100;
    driver.threads = 1100;
    assert_matches_ref(cx, long_kernels, NULL);
    assert_true(pieces > 25);
    assert_int_equal(stats_of(cx).verify_failures, 0);
}

static void a_launch_that_stops_halfway_loses_the_device(bk_context cx) {
    begin(cx);
    Fixture fixture = fixture_open(&opencl_backend);
    ((OpenclDriver *)fixture.driver)->piece_threads = 64;
    Memory *memory = fixture_allocate(&fixture, NULL, 1024);
    bk_error error;
    for (int piece = 1; piece <= 2; piece++) {
        assert_succeeds(opencl_backend.finish(fixture.driver, &error), &error);
        driver.failing_launch = piece;
        assert_fails(launch_affine(&fixture, memory, 256, 1, 1, &error), &error, BK_ERROR_DEVICE,
                     "launch a kernel");
    }
    assert_fails(opencl_backend.finish(fixture.driver, &error), &error, BK_ERROR_DEVICE,
                 "complete a launch");
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

static void a_users_grid_past_the_limit_is_refused(bk_context cx) {
    begin(cx);
    Fixture fixture = fixture_open(&opencl_backend);
    ((OpenclDriver *)fixture.driver)->is_amd = true;
    Dispatch dispatch = {.grid = &(Grid){.rank = 2, .threads = {1 << 16, 1 << 16, 1}}};
    bk_error error;
    assert_fails(opencl_backend.launch(fixture.driver, fixture.affine, &dispatch, &error), &error,
                 BK_ERROR_ARGUMENT, "under 2^32 threads");
    fixture_close(&fixture);
}

static int kernels_of_large_groups(bk_context cx, const void *input,
                                   bk_array results[MAX_RESULTS]) {
    static const char *const formulas[] = {"sum(x)",       "x * 3",      "x @ x",
                                           "sum(x, 0)",    "x.T + x",    "cumsum(x, 1)",
                                           "sort(x, 1)",   "x @ x[0]",   "sort(reshape(x, -1))",
                                           "argmax(x, 1)", "x - max(x)", "roll(x, 1, 0) + x"};
    (void)input;
    bk_array x = bk_reshape(ramp(cx, 160 * 160), BK_SHAPE(160, 160));
    int count = wants_large_tests() ? COUNT_OF(formulas) : 2;
    for (int i = 0; i < count; i++)
        results[i] = bk_formula(formulas[i], x);
    return count;
}

static void groups_shrink_to_what_a_kernel_allows(bk_context cx) {
    static const size_t limits[] = {96, 16, 1};
    OpenclDriver *opencl = begin(cx);
    if (opencl->is_nvidia)
        skip_because("NVIDIA's driver is not asked");
    for (int i = 0; i < (wants_large_tests() ? COUNT_OF(limits) : 1); i++) {
        bk_context fresh = config_open(current_config());
        bk_set(fresh, "opencl_shape", "gpu");
        driver.group = limits[i];
        assert_matches_ref(fresh, kernels_of_large_groups, NULL);
        uint64_t plans = stats_of(fresh).plans_made;
        assert_matches_ref(fresh, kernels_of_large_groups, NULL);
        assert_int_equal(stats_of(fresh).plans_made, plans);
        assert_int_equal(stats_of(fresh).verify_failures, 0);
        assert_int_equal(bk_close(fresh), BK_OK);
    }
}

static int tripled(bk_context cx, const void *count, bk_array results[MAX_RESULTS]) {
    results[0] = bk_mul(ramp(cx, *(const int *)count), 3);
    return 1;
}

static void the_largest_buffer_holds_an_array(bk_context cx) {
    begin(cx);
    const int most = BUFFER_BYTES / sizeof(float), more = most + 1000;
    driver.keeps_its_promise = true;
    assert_matches_ref(cx, tripled, &most);
    bk_eval(bk_mul(ramp(cx, more), 3));
    assert_error(cx, BK_ERROR_MEMORY, "larger than the OpenCL device's limit");

    /* NVIDIA's allows more, and those arrays must not get the smaller blocks that lie idle. */
    driver.keeps_its_promise = false;
    assert_matches_ref(cx, tripled, &more);
}

static void a_kernel_that_is_enqueued_has_been_launched(bk_context cx) {
    begin(cx);
    Fixture fixture = fixture_open(&opencl_backend);
    uint32_t word = 5;
    Memory *memory = fixture_allocate(&fixture, &word, sizeof word);
    bk_error error;
    driver.flushes_fail = true;
    assert_succeeds(launch_affine(&fixture, memory, 1, 2, 1, &error), &error);
    driver.flushes_fail = false;
    assert_succeeds(fixture_read(&fixture, &word, memory, sizeof word, &error), &error);
    assert_int_equal(word, 11);
    fixture_release(&fixture, memory);
    fixture_close(&fixture);
}

#define ON_DRIVERS(test) ON_CONFIGS(test, CONFIGS_DRIVERS)

int main(void) {
    if (opencl_load(&(bk_error){0})) {
        real = cl;
        cl.GetDeviceInfo = get_device_info;
        cl.CreateBuffer = create_buffer;
        cl.GetKernelWorkGroupInfo = get_kernel_info;
        cl.EnqueueNDRangeKernel = enqueue;
        cl.Flush = flush;
    }
    const DeviceTest tests[] = {ON_DRIVERS(a_long_launch_goes_in_pieces),
                                ON_DRIVERS(a_launch_that_stops_halfway_loses_the_device),
                                ON_DRIVERS(a_users_grid_past_the_limit_is_refused),
                                ON_DRIVERS(groups_shrink_to_what_a_kernel_allows),
                                ON_DRIVERS(the_largest_buffer_holds_an_array),
                                ON_DRIVERS(a_kernel_that_is_enqueued_has_been_launched)};
    return run_device_tests(tests);
}
