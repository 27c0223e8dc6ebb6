/* NVRTC compiles the variants that only NVIDIA's cards can run. This needs no GPU. */
#include <limits.h>
#include <stdlib.h>

#include "api/call.h"
#include "api/context.h"
#include "backend/cuda/compiler.h"
#include "base/numbers.h"
#include "codegen/source.h"
#include "matmul/trials.h"
#include "plan/plan.h"
#include "support/support.h"

enum { ANY_DRIVER = 99000 };

static int newest_architecture = INT_MAX; /* that NVRTC is taken to know */

static Node *node_of(bk_array x) {
    Call call;
    call_begin(&call, BK_HERE, "test");
    return call_array(&call, x);
}

static bool compile_first_launch(void *state, bk_error *error) {
    Plan *plan = state;
    Nvrtc nvrtc = {0};
    int architecture = (int)min_i64(plan->target.compute_capability, newest_architecture);
    if (!nvrtc_find(&nvrtc, ANY_DRIVER, architecture, error))
        return false;
    const Launch *launch = plan->steps.items[0].schedule.launches.items[0];
    CompileJob job = {.source = source_text(&plan->arena, launch, &plan->target),
                      .entry = source_entry(&plan->arena, launch)};
    Binary binary = {0};
    bool compiled = nvrtc_compile(&nvrtc, &job, &binary, error);
    free(binary.data);
    return compiled;
}

static void assert_compiles(bk_context cx, int capability, const ProductShape *trial,
                            const char *name) {
    bk_error error;
    if (!nvrtc_find(&(Nvrtc){0}, ANY_DRIVER, capability, &error))
        skip_because("%s", error.message);
    Target target = {.dialect = DIALECT_CUDA,
                     .shape = SHAPE_GPU,
                     .compute_units = 1,
                     .max_group_size = 1024,
                     .group_size = 256,
                     .local_bytes = 48 << 10,
                     .argument_bytes = 4096,
                     .compute_capability = capability,
                     .has_f64 = true};
    Node *node = node_of(trial_product(cx, trial));
    Subgraph subgraph = {0};
    Plan plan = {0};
    if (!subgraph_trace(&subgraph, context_find(cx.id)->graph, 1, &node, &error) ||
        !plan_make(&plan, &subgraph, &target, &error) ||
        !arena_run(&plan.arena, compile_first_launch, &plan, &error))
        fail_with("%s", error.message);
    assert_string_equal(plan.steps.items[0].schedule.launches.items[0]->name, name);
    plan_free(&plan);
    subgraph_free(&subgraph);
}

static void defaults_compile(bk_context cx) {
    assert_compiles(cx, 90, &(ProductShape){BK_F64, 0, 1, 256, 256, 64}, "matmul_tensor");
    assert_compiles(cx, 80, &(ProductShape){BK_F64, 3, 1, 37, 19, 4099}, "matmul_tensor");
    assert_compiles(cx, 90, &(ProductShape){BK_F32, 0, 1, 256, 256, 64}, "matmul_tiled");
    assert_compiles(cx, 75, &(ProductShape){BK_F64, 1, 1, 37, 19, 53}, "matmul_tiled");
}

static void a_card_newer_than_nvrtc_gets_no_instruction_of_its_own(bk_context cx) {
    newest_architecture = 86;
    assert_compiles(cx, 90, &(ProductShape){BK_F64, 0, 1, 256, 256, 64}, "matmul_tensor");
    newest_architecture = INT_MAX;
}

int main(void) {
    const DeviceTest tests[] = {ON_REF(defaults_compile),
                                ON_REF(a_card_newer_than_nvrtc_gets_no_instruction_of_its_own)};
    return run_device_tests(tests);
}
