/* bk_explain: that it tells the truth, gives the right reasons, and does no work. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "support/locales.h"
#include "support/support.h"

static bk_array matrix(bk_context cx, int64_t rows, int64_t columns) {
    return sample_array(cx, BK_F32, BK_SHAPE(rows, columns), SAMPLE_MODERATE, 1);
}

static void assert_mentions(const char *text, const char *words) {
    if (!strstr(text, words))
        fail_msg("no \"%s\" in:\n%s", words, text);
}

static void a_fused_kernel_is_listed_whole(bk_context cx) {
    bk_array x = matrix(cx, 30, 40);
    assert_string_equal(bk_explain(BK_AS_TEXT, bk_formula("x * 0.5 + x", x)),
                        "1 kernel on cpu.\n\n"
                        "kernel 1: map over (30, 40)\n"
                        "  reads  a1: f32 (30, 40)\n"
                        "         v1 = mul(a1, 0.5)\n"
                        "  writes v2 = add(v1, a1): f32 (30, 40), since it is asked for, kept, or "
                        "needed again later\n");
}

static void each_cut_has_its_reason(bk_context cx) {
    static const char *const cases[][2] = {
        {"x / sum(x)", "apart from kernel 1: it needs totals"},
        {"x / sum(x)", "since a long reduction"},
        {"e = sin(x); e[1:] - e[:-1]", "as by a stencil"},
        {"e = sin(x); e + transpose(e)", "at other places than its own"},
        {"x * sin(x[0])", "it is broadcast"},
        {"x * sin(x[0])", "it runs over another shape"},
        {"e = pow(x, x); e / sum(e)", "it has several users"},
        {"sort(x + 1)", "sparse product, loop or user's kernel reads it"},
        {"sort(x + 1)", "runs alone"},
        {"(x + 1) @ x", "reads each element many times"},
        {"(x + 1) @ x", "a matrix product fuses only"},
    };
    bk_array x = matrix(cx, 200, 200);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_mentions(bk_explain(BK_AS_TEXT, bk_formula(cases[i][0], x)), cases[i][1]);

    bk_array y = x;
    for (int i = 0; i < 100; i++)
        y = bk_pow(y, x);
    assert_mentions(bk_explain(BK_AS_TEXT, y), "too much code");
    assert_mentions(bk_explain(BK_AS_TEXT, y), "as large as a kernel may be");

    bk_stats stats = stats_of(cx);
    assert_int_equal(stats.launches + stats.kernels_loaded + stats.plans_made, 0);
}

static void the_count_is_what_then_runs(bk_context cx) {
    bk_array y = bk_formula("x / sum(x, 1)[:, None]", matrix(cx, 1024, 256));
    long kernels = strtol(bk_explain(BK_AS_TEXT, y), NULL, 10);
    bk_eval(y);
    assert_int_equal(stats_of(cx).launches, kernels);
    assert_mentions(bk_explain(BK_AS_TEXT, y), "nothing left to compute");
}

static void a_graph_draws_recomputed_work_in_each_kernel(bk_context cx) {
    const char *graph =
        bk_explain(BK_AS_GRAPHVIZ, bk_formula("e = x + 1; e / sum(e)", matrix(cx, 30, 40)));
    static const char *const parts[] = {"digraph plan {", "subgraph cluster_1 {", "a1 -> v1_0;",
                                        "a1 -> v1_1;",    "v1_0 -> v2;",          "v2 -> v3;\n}\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_mentions(graph, parts[i]);
}

static void a_pending_loop_is_shown_and_left_to_grow(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_from(cx, BK_I32, BK_SHAPE(2), ((const int32_t[]){0, 1}));
    for (int i = 0; i < 20; i++) {
        x = bk_add(x, i);
        bk_keep(scope, x);
        if (i == 10)
            assert_mentions(bk_explain(BK_AS_TEXT, x), "loop over (2), for 11 trips");
    }
    assert_int_equal(stats_of(cx).launches, 0);
    assert_elements(x, int32_t, 190, 191);
}

static void a_users_kernel_is_one_kernel(bk_context cx) {
    static const bk_kernel in_opencl = {BK_OPENCL_C, "pair",
                                        "kernel void pair(global float *a, global float *b) {}"},
                           in_cuda = {BK_CUDA_C, "pair",
                                      "__global__ void pair(float *a, float *b) {}"};
    bk_array a = bk_iota(cx, BK_F32, 64), b = bk_neg(a);
    bk_launch(cx, current_config()->is_cuda ? &in_cuda : &in_opencl, BK_GRID(64), BK_GRID(1),
              bk_inout(&a, a), bk_inout(&b, b));
    const char *text = bk_explain(BK_AS_TEXT, bk_add(a, b));
    assert_int_equal(strtol(text, NULL, 10), 3);
    assert_mentions(text, "kernel 2: pair over (64)");
    assert_mentions(text, "apart from kernel 2");
    assert_int_equal(stats_of(cx).launches, 0);
}

static void odd_requests_get_plain_answers(bk_context cx) {
    bk_array x = matrix(cx, 3, 4);
    assert_mentions(bk_explain(BK_AS_TEXT, bk_neg(matrix(cx, 0, 4))), "nothing left");
    assert_string_equal(bk_explain((bk_explanation_format)7, x), "");
    assert_error(cx, BK_ERROR_ARGUMENT, "7 is no bk_explanation_format");
    bk_array picked = bk_take(x, bk_full(cx, BK_I32, BK_SHAPE(2), 9), 0), later = bk_neg(picked);
    bk_eval(picked);
    assert_error(cx, BK_ERROR_INDEX, "out of range");
    assert_string_equal(bk_explain(BK_AS_TEXT, later), "");
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

static void the_interpreter_has_no_kernels(bk_context cx) {
    assert_mentions(bk_explain(BK_AS_TEXT, bk_neg(matrix(cx, 3, 4))), "ref computes each");
}

static void numbers_ignore_the_locale(bk_context cx) {
    use_decimal_comma();
    const char *text = bk_explain(BK_AS_TEXT, bk_mul(matrix(cx, 3, 4), -2.5e-9));
    (void)setlocale(LC_NUMERIC, "C");
    assert_mentions(text, "mul(a1, -2.5e-09)");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_fused_kernel_is_listed_whole, CONFIGS_HOST),
        ON_CONFIGS(each_cut_has_its_reason, CONFIGS_HOST),
        ON_CONFIGS(the_count_is_what_then_runs, CONFIGS_NATIVE),
        ON_CONFIGS(a_graph_draws_recomputed_work_in_each_kernel, CONFIGS_HOST),
        ON_CONFIGS(a_pending_loop_is_shown_and_left_to_grow, CONFIGS_HOST),
        ON_CONFIGS(a_users_kernel_is_one_kernel, CONFIGS_DRIVERS),
        ON_CONFIGS(odd_requests_get_plain_answers, CONFIGS_HOST),
        ON_REF(the_interpreter_has_no_kernels),
        ON_CONFIGS(numbers_ignore_the_locale, CONFIGS_HOST),
    };
    return run_device_tests(tests);
}
