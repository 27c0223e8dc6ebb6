/* Plans for a large NVIDIA card, and that NVRTC takes their text. No GPU is needed. */
#include <stdio.h>
#include <stdlib.h>

#include "api/context.h"
#include "backend/cuda/compiler.h"
#include "codegen/source.h"
#include "plan/plan.h"
#include "support/samples.h"
#include "support/support.h"
#include "transform/while_loop.h"

static const Target large_card = {.dialect = DIALECT_CUDA,
                                  .shape = SHAPE_GPU,
                                  .compute_units = 132,
                                  .max_group_size = 1024,
                                  .group_size = 256,
                                  .local_bytes = 48 << 10,
                                  .most_local_bytes = 227 << 10,
                                  .argument_bytes = 4096,
                                  .vector_bytes = 16,
                                  .compute_capability = 90,
                                  .cooperative_groups = 132,
                                  .has_f64 = true,
                                  .has_exact_f32 = true};

static Nvrtc nvrtc;

static bool compile_plan(void *state, bk_error *error) {
    Plan *plan = state;
    for (int i = 0; i < plan->steps.count; i++) {
        const Launch *launch = plan->steps.items[i].schedule.launches.items[0];
        CompileJob job = {.source = source_text(&plan->arena, launch, &plan->target),
                          .entry = source_entry(&plan->arena, launch)};
        Binary binary;
        if (!nvrtc_compile(&nvrtc, &job, &binary, error))
            return false;
        free(binary.data);
    }
    return true;
}

static Node *node_of(bk_array array) {
    return handles_find(&context_find(bk_context_of(array).id)->handles, array.id);
}

static void trace_arrays(Subgraph *subgraph, int count, const bk_array *arrays) {
    Node *roots[MAX_RESULTS];
    for (int i = 0; i < count; i++)
        roots[i] = node_of(arrays[i]);
    bk_error error = {0};
    Graph *graph = context_find(bk_context_of(arrays[0]).id)->graph;
    if (!subgraph_trace(subgraph, graph, count, roots, &error))
        fail_msg("%s", error.message);
}

/* `kernels` is their names in order, each followed by a space. It frees the subgraph. */
static void check_subgraph(Subgraph *subgraph, bool joins, const char *kernels) {
    bk_error error = {0};
    Plan plan = {0};
    Target target = large_card;
    target.joins_steps = joins;
    if (!plan_make(&plan, subgraph, &target, &error) ||
        !arena_run(&plan.arena, compile_plan, &plan, &error))
        fail_msg("%s", error.message);

    char names[256] = "";
    for (int i = 0, length = 0; i < plan.steps.count; i++)
        length += snprintf(names + length, sizeof names - (size_t)length, "%s ",
                           plan.steps.items[i].schedule.launches.items[0]->name);
    assert_string_equal(names, kernels);
    plan_free(&plan);
    subgraph_free(subgraph);
}

static void need_nvrtc(void) {
    bk_error error = {0};
    if (!nvrtc.loaded && !nvrtc_find(&nvrtc, 99000, 90, &error))
        skip_because("%s", error.message);
}

static void check_plan(bool joins, int count, const bk_array *arrays, const char *kernels) {
    need_nvrtc();
    Subgraph subgraph = {0};
    trace_arrays(&subgraph, count, arrays);
    check_subgraph(&subgraph, joins, kernels);
}

static bk_array stored(bk_context cx, bk_shape shape) {
    return sample_array(cx, BK_F64, shape, SAMPLE_MODERATE, 1);
}

static void check_cg(bk_context cx, bk_array matrix, int64_t n, bool joins, const char *kernels) {
    bk_array p = stored(cx, BK_SHAPE(n)), old = stored(cx, BK_SCALAR_SHAPE);
    bk_array Ap = bk_matmul(matrix, p), alpha = bk_div(old, bk_dot(p, Ap));
    bk_array r = bk_sub(stored(cx, BK_SHAPE(n)), bk_mul(alpha, Ap)), rr = bk_dot(r, r);
    bk_array results[] = {rr, r, bk_add(stored(cx, BK_SHAPE(n)), bk_mul(alpha, p)),
                          bk_add(r, bk_mul(bk_div(rr, old), p))};
    check_plan(joins, 4, results, kernels);
}

static void a_small_dense_iteration_is_one_kernel(bk_context cx) {
    check_cg(cx, stored(cx, BK_SHAPE(1024, 1024)), 1024, true, "joined ");
}

static void a_small_sparse_iteration_is_spread_out_and_one_kernel(bk_context cx) {
    bk_array matrix = sample_sparse(cx, BK_F64, 16384, 16384, 16384, 2);
    check_cg(cx, matrix, 16384, false, "reduce_spread reduce_spread map ");
    check_cg(cx, matrix, 16384, true, "joined ");
}

static void steps_with_more_groups_than_units_stay_apart(bk_context cx) {
    bk_array matrix = sample_sparse(cx, BK_F64, 200000, 200000, 200000, 2);
    check_cg(cx, matrix, 200000, true, "reduce_staged reduce_staged map ");
}

static void check_loop(bk_context cx, int64_t count) {
    need_nvrtc();
    Builder builder = {.graph = context_find(cx.id)->graph};
    Node *state = node_of(stored(cx, BK_SHAPE(count)));
    bk_array x = bk_neg(stored(cx, BK_SHAPE(count)));
    Callbacks callbacks = {.count = 1,
                           .parameters = (Node *[]){node_of(x)},
                           .condition = node_of(bk_gt(bk_dot(x, x), 1)),
                           .results = (Node *[]){node_of(bk_div(x, bk_sum(x)))}};
    WhileState now = {node_of(bk_scalar(cx, BK_BOOL, true)), node_of(bk_scalar(cx, BK_I64, 0)),
                      &state};
    Subgraph subgraph = {0};
    assert_true(subgraph_trace_loop(&subgraph, builder.graph,
                                    while_chunk(&builder, &callbacks, &now, 9, true),
                                    &(bk_error){0}));
    check_subgraph(&subgraph, true, "resident ");
    builder_clear(&builder);
}

/* Across the grid, in the shared memory that a launch must ask for, and in what it need not. */
static void a_small_loop_is_one_kernel(bk_context cx) {
    check_loop(cx, 9000);
    check_loop(cx, 3000);
    check_loop(cx, 100);
}

static void a_variance_over_rows_reads_them_from_memory_once(bk_context cx) {
    bk_array variance = bk_variance(stored(cx, BK_SHAPE(2000, 100)), 1);
    check_plan(false, 1, &variance, "joined_rows ");
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(a_small_dense_iteration_is_one_kernel),
        ON_REF(a_small_sparse_iteration_is_spread_out_and_one_kernel),
        ON_REF(a_small_loop_is_one_kernel),
        ON_REF(a_variance_over_rows_reads_them_from_memory_once),
        ON_REF(steps_with_more_groups_than_units_stay_apart),
    };
    return run_device_tests(tests);
}
