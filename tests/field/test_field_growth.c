/* Graphs, kernel counts and memory that grow without bound. */
#include "support/support.h"

#include <pthread.h>
#include <stdlib.h>

/* A handful of size classes and loop lengths, however long the loop runs. */
enum { FEW_KERNELS = 8 };

static void two_thousand_inputs_add_up(bk_context cx) {
    const float ones[] = {1, 1, 1};
    bk_array sum = bk_zeros(cx, BK_F32, BK_SHAPE(3));
    for (int i = 0; i < 2000; i++)
        sum = bk_add(sum, bk_from(cx, BK_F32, BK_SHAPE(3), ones));
    assert_elements(sum, float, 2000, 2000, 2000);
    assert_in_range(stats_of(cx).kernels_loaded, 0, FEW_KERNELS);
}

typedef struct {
    bk_context cx;
    bool is_read;
    float result[2];
} Chain;

static void *add_a_million(void *argument) {
    Chain *chain = argument;
    bk_scope scope = bk_enter(chain->cx);
    bk_array x = bk_zeros(chain->cx, BK_F32, BK_SHAPE(2));
    for (int i = 0; i < 1000000; i++)
        x = bk_add(x, 1);
    if (chain->is_read)
        bk_read(x, chain->result, sizeof chain->result);
    bk_discard(scope);
    return NULL;
}

static void run_on_small_stack(Chain *chain) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, add_a_million, chain), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_no_error(chain->cx);
}

static void a_million_adds_need_no_deep_stack(bk_context cx) {
    Chain read = {.cx = cx, .is_read = true}, dropped = {.cx = cx};
    run_on_small_stack(&read);
    assert_true(read.result[0] == 1000000 && read.result[1] == 1000000);
    run_on_small_stack(&dropped);
    assert_in_range(stats_of(cx).kernels_loaded, 0, FEW_KERNELS);
}

static void changing_scalars_compile_nothing_more(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){0, 1}));
    uint64_t early = 0;
    for (int32_t k = 1; k <= 1000; k++) {
        x = bk_add(x, k);
        bk_keep(scope, x);
        assert_elements(x, int32_t, k * (k + 1) / 2, k * (k + 1) / 2 + 1);
        if (k == 4)
            early = stats_of(cx).kernels_loaded;
    }
    assert_int_equal(stats_of(cx).kernels_loaded, early);
}

/* Averaging neighbours among 0 to n leaves n / 2, exactly. */
static void a_shrinking_tree_compiles_few_kernels(bk_context cx) {
    enum { STEPS = 1000 };
    bk_scope scope = bk_enter(cx);
    bk_array values = bk_iota(cx, BK_F32, STEPS + 1);
    for (int step = 0; step < STEPS; step++) {
        bk_array down = bk_slice(values, BK_RANGE(0, -1)),
                 up = bk_slice(values, BK_RANGE(1, BK_END));
        values = bk_mul(bk_add(down, up), 0.5);
        bk_keep(scope, values);
    }
    assert_elements(values, float, STEPS / 2.0F);
    assert_in_range(stats_of(cx).kernels_loaded, 0, FEW_KERNELS);
}

static void pending_work_does_not_pin_its_inputs(bk_context cx) {
    enum { COUNT = 2500000, UPLOADS = 200 };
    float *ones = must_allocate(COUNT, sizeof *ones);
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    bk_array sum = bk_zeros(cx, BK_F32, BK_SHAPE(COUNT));
    for (int i = 0; i < UPLOADS; i++) {
        bk_array upload = bk_from(cx, BK_F32, BK_SHAPE(COUNT), ones), before = sum;
        sum = bk_add(before, upload);
        bk_release(upload);
        bk_release(before);
    }
    for (int i = 0; i < COUNT; i++)
        ones[i] = UPLOADS;
    assert_data(sum, ones, COUNT * sizeof *ones);
    free(ones);
    assert_in_range(stats_of(cx).peak_bytes, 1, 100000000);
}

int main(void) {
    const unsigned kinds_and_ref = CONFIGS_KINDS | CONFIGS_REF;
    const DeviceTest tests[] = {
        ON_CONFIGS(two_thousand_inputs_add_up, CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_million_adds_need_no_deep_stack, kinds_and_ref),
        ON_CONFIGS(changing_scalars_compile_nothing_more,
                   CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(a_shrinking_tree_compiles_few_kernels,
                   CONFIGS_REF | CONFIGS_THREADS | CONFIGS_KINDS),
        ON_CONFIGS(pending_work_does_not_pin_its_inputs, kinds_and_ref),
    };
    return run_device_tests(tests);
}
