#include "cross/recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/opencl/driver.h"
#include "base/numbers.h"
#include "codegen/family.h"
#include "codegen/source.h"
#include "doctor/checks.h"
#include "plan/plan.h"

Recorder recorder;

static bool only_plans; /* each evaluation then ends with this error */
static const char only_planned[] = "it was only to be planned";

_Noreturn void give_up(const char *reason) {
    fprintf(stderr, "write_kernels: %s: %s\n", recorder.purpose, reason);
    exit(1);
}

static bool draws_tickets(const Launch *launch) {
    for (int i = 0; i < launch->arguments.count; i++)
        if (launch->arguments.items[i].kind == ARGUMENT_TICKETS)
            return true;
    return strcmp(recorder.purpose, "atomics") == 0;
}

static void add_options(Text *text, const char *name, CompileJob job) {
    static OpenclDriver driver;
    text_format(text, "// %s: ", name);
    opencl_backend.describe_build((Driver *)&driver, &job, text);
}

void write_kernel(Arena *arena, const Launch *launch, Variant variant) {
    Text text = text_new(arena);
    text_line(&text, "// purpose: %s", recorder.purpose);
    text_line(&text, "// variant: %s", variant_text(&variant, (char[VARIANT_TEXT_SIZE]){0}));
    text_line(&text, "// tickets: %d", draws_tickets(launch));
    add_options(&text, "options", (CompileJob){.fast_math = recorder.gpu.fast_math});
    add_options(&text, "cautious_options", (CompileJob){.is_cautious = true});
    text_add(&text, source_text(arena, launch, &recorder.gpu));

    FILE *file = fopen(arena_format(arena, "%s/%s-%016" PRIx64 ".cl", recorder.folder, launch->name,
                                    hash_bytes(text.data, text.length).low),
                       "w");
    if (!file || fputs(text.data, file) == EOF || fclose(file) != 0)
        give_up("cannot write a kernel");
}

static bool write_plan(void *state, bk_error *error) {
    (void)error;
    Plan *plan = state;
    for (int i = 0; i < plan->steps.count; i++) {
        const Schedule *schedule = &plan->steps.items[i].schedule;
        for (int k = 0; k < schedule->launches.count; k++)
            write_kernel(&plan->arena, schedule->launches.items[k],
                         k == 0 && schedule->is_tuned ? schedule->variant : (Variant){0});
    }
    return true;
}

/* A loop is planned by itself, and not as part of the work around it. */
static bool is_whole_plan(const Subgraph *subgraph) {
    int count = subgraph->entries.count;
    for (int i = 0; subgraph->loop && i < count; i++) {
        const Node *node = subgraph->entries.items[i].node;
        if (node_is_pending(node) && !node->open_loops && node != subgraph->loop &&
            (node->kind != NODE_FINAL || node->inputs[0] != subgraph->loop) &&
            (subgraph->entries.items[i].is_root || !node_fuses(node) || !node_suits_a_trip(node)))
            return false;
    }
    return count > 0;
}

static void plan_and_write(const Subgraph *subgraph, bool joins) {
    Plan plan = {0};
    Target target = recorder.gpu;
    target.joins_steps = joins;
    bk_error error;
    if (!plan_make(&plan, subgraph, &target, &error) ||
        !arena_run(&plan.arena, write_plan, &plan, &error))
        give_up(error.message);
    plan_free(&plan);
}

static bool suits_gpu(const Subgraph *subgraph) {
    return is_whole_plan(subgraph) && !subgraph->has_trivial && !subgraph->is_scalar &&
           (recorder.gpu.has_f64 || !(subgraph->types & 1U << BK_F64));
}

/* The linker's --wrap sends the library's calls of subgraph_trace here. */
typedef bool Tracer(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                    bk_error *error);
Tracer real_trace __asm__("__real_subgraph_trace");
Tracer trace_and_write __asm__("__wrap_subgraph_trace");

bool trace_and_write(Subgraph *subgraph, Graph *graph, int count, Node *const *wanted,
                     bk_error *error) {
    if (!real_trace(subgraph, graph, count, wanted, error))
        return false;
    for (int joins = 0; suits_gpu(subgraph) && joins <= recorder.joins; joins++)
        plan_and_write(subgraph, joins);
    return !only_plans || FAIL(error, BK_ERROR_DEVICE, "%s", only_planned);
}

void record_array(bk_array x) {
    only_plans = true;
    bk_eval(x);
    only_plans = false;
    bk_error error;
    if (bk_take_error(bk_context_of(x), &error) != BK_OK && !strstr(error.message, only_planned))
        give_up(error.message);
}

static bool write_checks(void *state, bk_error *error) {
    (void)error;
    static const struct {
        const char *name;
        void (*write)(Exam *exam);
    } checks[] = {{"arithmetic", write_arithmetic}, {"conversions", write_conversions},
                  {"math", write_math_library},     {"loops", write_loops},
                  {"barriers", write_barriers},     {"atomics", write_atomics},
                  {"ordering", write_ordering}};
    Exam *exam = state;
    for (int i = 0, written = 0; i < COUNT_OF(checks); i++) {
        recorder.purpose = checks[i].name;
        checks[i].write(exam);
        for (; written < exam->kernels.count; written++)
            write_kernel(&exam->arena, exam->kernels.items[written].source, (Variant){0});
    }
    return true;
}

void record_doctor(void) {
    Exam exam = {.target = recorder.gpu};
    bk_error error;
    if (!arena_run(&exam.arena, write_checks, &exam, &error))
        give_up(error.message);
    arena_free(&exam.arena);
}
