/* Joined plans and resident loops where CUDA does not allow a cooperative launch. The mock driver
 * runs no kernel, so only a card shows the results. */
#include <string.h>

#include "backend/cuda/loader.h"
#include "runtime/memory/pool.h"
#include "scheduler/fixture.h"
#include "support/samples.h"

enum { COUNT = 9000, TRIPS = 30, TOO_LARGE = 720 };

static CudaLibrary real;
static bool is_mock;
static int attempts, granted;

static CudaResult launch(CudaFunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                         unsigned height, unsigned depth, unsigned bytes, CudaStream stream,
                         void **arguments) {
    if (++attempts > granted)
        return TOO_LARGE;
    return real.LaunchCooperativeKernel(function, x, y, z, width, height, depth, bytes, stream,
                                        arguments);
}

static CudaResult deny_cooperation(int *value, unsigned name, int device) {
    *value = 0;
    return name == CUDA_COOPERATES ? CUDA_OK : real.DeviceGetAttribute(value, name, device);
}

/* The mock's memory is the host's. Whatever is left in it reads as a condition that holds. */
static void fill_with_truth(const Block *block, size_t bytes) {
    if (block->device && device_finish(block->device, &(bk_error){0}))
        memset(block->memory, true, bytes);
}

static bk_context open_card(bool claims_cooperation) {
    if (!cuda_load(&(bk_error){0}))
        skip_for_lack_of("CUDA");
    real = cu;
    cu.LaunchCooperativeKernel = launch;
    if (!claims_cooperation)
        cu.DeviceGetAttribute = deny_cooperation;
    bk_device_info info;
    if (!bk_device_at(0, &info) || !info.enabled)
        skip_for_lack_of("NVRTC");
    is_mock = strstr(info.name, "Mock") != NULL;
    bk_context cx = open_quietly("cuda:0");
    if (is_mock) {
        bk_set(cx, "verify", "off");
        pool_observer = fill_with_truth;
    }
    return cx;
}

static bk_array has_length(const bk_array *state, void *unused) {
    (void)unused;
    return bk_gt(bk_dot(state[0], state[0]), 0);
}

static void normalise(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_add(bk_div(state[0], bk_dot(state[0], state[0])), 0.25);
}

static bk_array recurring_plan(bk_context cx) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1);
    for (int trip = 0; trip < TRIPS; trip++) {
        bk_array old = x;
        normalise(&x, NULL);
        bk_release(old);
        bk_eval(x);
    }
    return x;
}

static bk_array while_loop(bk_context cx) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(COUNT), SAMPLE_MODERATE, 1);
    int64_t trips = bk_while(has_length, normalise, NULL, 1, &x, TRIPS);
    assert_true(is_mock || trips == TRIPS);
    return x;
}

/* Returns how many warnings it drew. */
static int run(bk_context cx, bk_array (*program)(bk_context cx)) {
    capture_begin();
    bk_array x = program(cx);
    int warnings = occurrences(capture_end(), "cannot launch a cooperative kernel");
    assert_no_error(cx);
    assert_string_equal(bk_location(x), "cuda:0");
    if (!is_mock)
        assert_same_array(x, program(open_ref()));
    return warnings;
}

static void a_device_that_cannot_cooperate_is_not_asked_to(void) {
    bk_context cx = open_card(false);
    assert_int_equal(run(cx, recurring_plan) + run(cx, while_loop), 0);
    assert_int_equal(attempts, 0);
}

static void a_refused_plan_runs_in_steps(void) {
    bk_context cx = open_card(true);
    granted = 10;
    assert_int_equal(run(cx, recurring_plan), 1);
    assert_int_equal(run(cx, while_loop), 0);
    assert_int_equal(attempts, granted + 1);
}

static void a_refused_loop_runs_without_cooperation(void) {
    bk_context cx = open_card(true);
    assert_int_equal(run(cx, while_loop), 1);
    assert_int_equal(stats_of(cx).fallbacks, 0);
    assert_int_equal(run(cx, recurring_plan), 0);
    assert_int_equal(attempts, is_mock ? 1 : 2); /* on a card, the verifier tries first */
}

int main(void) {
    const struct CMUnitTest tests[] = {ISOLATED(a_device_that_cannot_cooperate_is_not_asked_to),
                                       ISOLATED(a_refused_plan_runs_in_steps),
                                       ISOLATED(a_refused_loop_runs_without_cooperation)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
