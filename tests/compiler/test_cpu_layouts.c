/* The layouts that only CPUs have: that each is chosen where it should be, and keeps the bits. */
#include <string.h>

#include "api/context.h"
#include "base/numbers.h"
#include "os/host.h"
#include "runtime/state.h"
#include "support/samples.h"
#include "support/support.h"

typedef struct {
    bk_dtype dtype;
    bk_shape shape;
    int64_t axis;
    const char *kernel;
} Case;

/* The last kernel of the context's newest plan. */
static const Launch *newest_kernel(bk_context cx) {
    const PlanCache *cache = &context_find(cx.id)->session->plans;
    const LoadedPlan *plan = cache->plans.items[cache->plans.count - 1];
    return plan->launches.items[plan->launches.count - 1].launch;
}

static bool mentions(bk_context cx, const char *text) {
    return strstr(newest_kernel(cx)->definitions.data, text) != NULL;
}

static bk_array sample(bk_context cx, const Case *given, uint64_t seed) {
    return sample_array(cx, given->dtype, given->shape, SAMPLE_MODERATE, seed);
}

static int fold(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    bk_array x = sample(cx, given, 1);
    results[0] = bk_sub(bk_max(x, (int)given->axis), bk_sum(x, (int)given->axis));
    return 1;
}

static void each_shape_of_reduction_has_its_layout(bk_context cx) {
    const Case cases[] = {
        {BK_F32, BK_SHAPE(67, 9), 1, "reduce_short_rows"},
        {BK_F32, BK_SHAPE(1003, 33), 1, "reduce_short_rows"},
        {BK_F64, BK_SHAPE(70, 255), 1, "reduce_short_rows"},
        {BK_I32, BK_SHAPE(65, 100), 1, "reduce_short_rows"},
        {BK_F32, BK_SHAPE(5, 33), 1, "reduce_rows"},
        {BK_F32, BK_SHAPE(70, 1000), 1, "reduce_rows"},
        {BK_F32, BK_SHAPE(9000, 8), 0, "reduce_few_columns"},
        {BK_F32, BK_SHAPE(2, 50, 13), 1, "reduce_few_columns"},
        {BK_F64, BK_SHAPE(300, 32), 0, "reduce_few_columns"},
        {BK_F64, BK_SHAPE(300, 33), 0, "reduce_columns"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_matches_ref(cx, fold, &cases[i]);
        assert_string_equal(newest_kernel(cx)->name, cases[i].kernel);
    }
}

static int fold_and_squash(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    bk_array sums = bk_sum(sample(cx, given, 1), (int)given->axis);
    bk_array bias = bk_iota(cx, given->dtype, bk_shape_of(sums).dims[1]);
    results[0] = bk_sin(bk_tanh(bk_add(sums, bias)));
    return 1;
}

static void a_heavy_epilogue_has_vectors_across_rows(bk_context cx) {
    const Case cases[] = {
        {BK_F32, BK_SHAPE(7, 21, 64), 2, NULL},
        {BK_F64, BK_SHAPE(3, 20, 301), 1, NULL},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_matches_ref(cx, fold_and_squash, &cases[i]);
        assert_true(mentions(cx, "finish_strip"));
    }
}

/* With a leading axis, a tile of rows spans several lines of points. */
static int find_nearest(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    bk_array points = bk_slice(sample(cx, given, 1), BK_ALL, BK_RANGE(1, BK_END));
    bk_array centres =
        sample_array(cx, given->dtype, BK_SHAPE(13, given->shape.dims[2]), SAMPLE_MODERATE, 2);
    bk_array d = bk_sub(bk_expand_dims(points, 2), centres);
    results[0] = bk_min(bk_sum(bk_mul(d, d), 3), 2);
    return 1;
}

static void the_fields_of_a_point_are_gathered_once(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(3, 701, 3), 0, NULL},
                          {BK_F64, BK_SHAPE(1, 1100, 8), 0, NULL}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_matches_ref(cx, find_nearest, &cases[i]);
        assert_true(mentions(cx, "HOLDS_LOADS"));
    }
}

static void stream_from_kib(bk_context cx, const char *kib) {
    if (!HOST_STREAMS)
        skip_because("kernels do not stream on this processor");
    assert_int_equal(bk_set(cx, "stream_kib", kib), BK_OK);
}

static int sweep(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array x = sample(cx, input, 1);
    results[0] = bk_mul(bk_add(bk_roll(x, 1, 0), bk_roll(x, -1, 1)), bk_sqrt(bk_abs(x)));
    results[1] = bk_gt(results[0], 0);
    results[2] = bk_cast(results[0], BK_F64);
    return 3;
}

static void only_a_kernel_past_the_setting_streams(bk_context cx) {
    const Case grid = {BK_F32, BK_SHAPE(301, 259), 0, NULL};
    stream_from_kib(cx, "2000");
    assert_matches_ref(cx, sweep, &grid);
    assert_false(mentions(cx, "EACH_OUTPUT") || mentions(cx, "look_ahead"));
    stream_from_kib(cx, "1000");
    assert_matches_ref(cx, sweep, &grid);
    assert_true(mentions(cx, "EACH_OUTPUT") && mentions(cx, "look_ahead"));
}

static int overwrite(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_scope scope = bk_enter(cx);
    bk_array x = sample(cx, input, 1);
    results[0] = bk_add(x, 1);
    results[1] = bk_mul(x, x);
    bk_leave_at(BK_HERE, scope, 2, results);
    return 2;
}

static void a_stream_may_overwrite_its_input(bk_context cx) {
    enum { COUNT = 100003 };
    stream_from_kib(cx, "1");
    assert_matches_ref(cx, overwrite, &((Case){BK_F32, BK_SHAPE(COUNT), 0, NULL}));
    assert_true(mentions(cx, "EACH_OUTPUT"));
    assert_int_equal(stats_of(cx).peak_bytes / (COUNT * sizeof(float)), 2);
}

static int mix_many(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    enum { INPUTS = 100, OUTPUTS = 16 };
    bk_array total = sample(cx, input, 0);
    for (uint64_t seed = 1; seed < INPUTS; seed++)
        total = bk_add(total, sample(cx, input, seed));
    for (int i = 0; i < OUTPUTS; i++)
        results[i] = bk_add(total, i);
    return OUTPUTS;
}

static void a_stream_may_have_many_arrays(bk_context cx) {
    stream_from_kib(cx, "1");
    assert_matches_ref(cx, mix_many, &((Case){BK_F32, BK_SHAPE(1001), 0, NULL}));
    assert_true(mentions(cx, "EACH_OUTPUT"));
}

static int store_and_sum(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    results[0] = bk_add(sample(cx, given, 1), sample(cx, given, 2));
    results[1] = bk_sum(results[0], (int)given->axis);
    return 2;
}

static void a_reduction_streams_rows_of_whole_cache_lines(bk_context cx) {
    stream_from_kib(cx, "1");
    assert_matches_ref(cx, store_and_sum, &((Case){BK_F64, BK_SHAPE(9001), 0, NULL}));
    assert_true(mentions(cx, "EACH_OUTPUT"));
    assert_matches_ref(cx, store_and_sum, &((Case){BK_F32, BK_SHAPE(70, 192), 1, NULL}));
    assert_true(mentions(cx, "EACH_OUTPUT"));
    assert_matches_ref(cx, store_and_sum, &((Case){BK_F32, BK_SHAPE(70, 191), 1, NULL}));
    assert_false(mentions(cx, "EACH_OUTPUT"));
}

static int matrix_times_vector(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    bk_array x = sample_array(cx, given->dtype, BK_SHAPE(given->shape.dims[1]), SAMPLE_MODERATE, 2);
    results[0] = bk_matmul(sample(cx, given, 1), x);
    return 1;
}

static void streamed_rows_go_in_pairs_if_registers_allow(bk_context cx) {
    const char *kernel = host_processor().vector_bytes == 64 ? "reduce_row_pairs" : "reduce_rows";
    const Case cases[] = {{BK_F32, BK_SHAPE(7, 1001), 1, kernel},
                          {BK_F64, BK_SHAPE(33, 8200), 1, kernel}};
    stream_from_kib(cx, "1");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_matches_ref(cx, matrix_times_vector, &cases[i]);
        assert_string_equal(newest_kernel(cx)->name, cases[i].kernel);
        assert_true(mentions(cx, "look_ahead"));
    }
}

/* The second of three passes stores the exponentials, and the third reads them. */
static int softmax(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array x = sample(cx, input, 1);
    results[0] = bk_exp(bk_sub(x, bk_reduce_keeping(BK_MAX, x, 1)));
    results[1] = bk_div(results[0], bk_reduce_keeping(BK_SUM, results[0], 1));
    return 2;
}

static void only_the_last_stage_writes_past_the_caches(bk_context cx) {
    static const char definition[] = "#define EACH_OUTPUT";
    stream_from_kib(cx, "1");
    for (int64_t length = 101; length <= 128; length += 27) {
        assert_matches_ref(cx, softmax, &((Case){BK_F32, BK_SHAPE(2203, length), 1, NULL}));
        assert_string_equal(newest_kernel(cx)->name, "joined_rows");
        const char *first = strstr(newest_kernel(cx)->definitions.data, definition);
        assert_true(first && !strstr(first + 1, definition));
    }
}

static int fill_odd_rows(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array values = bk_sqrt(bk_slice(sample(cx, input, 2), BK_RANGE(0, 45)));
    results[0] = bk_set_slice(sample(cx, input, 1), values, BK_STEP(1, BK_END, 2));
    return 1;
}

static void a_slice_is_written_through_the_caches(bk_context cx) {
    stream_from_kib(cx, "1");
    assert_matches_ref(cx, fill_odd_rows, &((Case){BK_F32, BK_SHAPE(90, 300), 0, NULL}));
    assert_true(mentions(cx, "look_ahead") && !mentions(cx, "EACH_OUTPUT"));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(each_shape_of_reduction_has_its_layout, CONFIGS_HOST),
        ON_CONFIGS(a_heavy_epilogue_has_vectors_across_rows, CONFIGS_HOST),
        ON_CONFIGS(the_fields_of_a_point_are_gathered_once, CONFIGS_HOST),
        ON_CONFIGS(only_a_kernel_past_the_setting_streams, CONFIGS_HOST),
        ON_CONFIGS(a_stream_may_overwrite_its_input, CONFIGS_HOST),
        ON_CONFIGS(a_reduction_streams_rows_of_whole_cache_lines, CONFIGS_HOST),
        ON_CONFIGS(a_stream_may_have_many_arrays, CONFIGS_HOST),
        ON_CONFIGS(streamed_rows_go_in_pairs_if_registers_allow, CONFIGS_HOST),
        ON_CONFIGS(only_the_last_stage_writes_past_the_caches, CONFIGS_HOST),
        ON_CONFIGS(a_slice_is_written_through_the_caches, CONFIGS_HOST),
    };
    return run_device_tests(tests);
}
