/* Work that goes on while its kernels compile. A gate holds the compilers, so no test is a race. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/faults.h"
#include "os/files.h"
#include "os/threads.h"
#include "scheduler/pocl.h"

enum { SMALL = 1 << 16, HANG_SECONDS = 60 };

/* It says that it has started, waits for the gate, and compiles. */
static const char gated_cc[] = "#!/bin/sh\n"
                               "echo $$ >\"$GATE/draft\" && mv \"$GATE/draft\" \"$GATE/started\"\n"
                               "until [ -e \"$GATE/open\" ] || [ -n \"$GATE_SKIPPED\" ]; do [ -d "
                               "\"$GATE\" ] || exit 1; sleep 0.01; done\n"
                               "sleep \"${GATE_DELAY:-0}\"\n"
                               "exec ${GATE_CC:-cc} \"$@\"\n";

static TestPath root, folder, scratch;

static void begin(void) {
    alarm(HANG_SECONDS);
    setenv("TMPDIR", root.text, 1);
    folder = temporary_folder();
    scratch = temporary_folder();
    TestPath cc = write_test_file(&folder, "cc", gated_cc, strlen(gated_cc));
    assert_int_equal(chmod(cc.text, 0700), 0);
    setenv("GATE", folder.text, 1);
    setenv("TMPDIR", scratch.text, 1);
    setenv("BECK_CC", cc.text, 1);
    setenv("BECK_CACHE_DIR", path_in(&folder, "cache").text, 1);
    unsetenv("BECK_COMPILE");
    use_device_file("@c@HOST @c FP64");
}

static void open_gate(void) {
    write_test_file(&folder, "open", "", 0);
}

/* 0 until one has started. */
static pid_t compiler(void) {
    char text[32] = "0";
    file_read_start(path_in(&folder, "started").text, text, sizeof text);
    return (pid_t)strtol(text, NULL, 10);
}

static int files_in(const TestPath *path, const char *words) {
    int count = 0;
    DIR *stream = opendir(path->text);
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        count += entry->d_name[0] != '.' && strstr(entry->d_name, words);
    if (stream)
        closedir(stream);
    return count;
}

static void assert_nothing_is_left(void) {
    assert_true(compiler() > 0 && kill(compiler(), 0) != 0 && errno == ESRCH);
    assert_int_equal(files_in(&scratch, ""), 0);
    TestPath cache = path_in(&folder, "cache");
    assert_int_equal(files_in(&cache, ".kernel."), 0);
}

/* Every element of `x` is the number of steps. */
typedef struct {
    bk_context cx;
    bk_array x;
    int steps;
} Counter;

static Counter counter_on(const char *device, int64_t count) {
    bk_context cx = open_quietly(device);
    return (Counter){cx, host_floats(cx, count, 0), 0};
}

static void step(Counter *counter) {
    counter->x = advance(counter->x);
    counter->steps++;
    assert_no_error(counter->cx);
}

static void step_until_on(Counter *counter, const char *device) {
    while (bk_launches_on(counter->cx, device) == 0)
        step(counter);
    assert_all(counter->x, (float)counter->steps);
}

static Counter with_compile_in_flight(void) {
    Counter counter = counter_on("auto", SMALL);
    while (!compiler())
        step(&counter);
    return counter;
}

/* Its exit status. */
static int in_child(int (*run)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        exit(run());
    }
    int status = -1;
    assert_true(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void work_that_is_done_once_starts_no_compiler(void) {
    begin();
    Counter counter = counter_on("auto", SMALL);
    step(&counter);
    assert_true(bk_value(bk_sum(counter.x)) == SMALL);
    assert_int_equal(bk_launches_on(counter.cx, "ref"), stats_of(counter.cx).launches);
    assert_int_equal(stats_of(counter.cx).fallbacks, 0);
    bk_close(counter.cx);
    assert_int_equal(compiler(), 0);
}

static void a_loop_moves_to_its_kernel_once_that_is_verified(void) {
    begin();
    Counter counter = with_compile_in_flight();
    for (int i = 0; i < 100; i++)
        step(&counter);
    assert_int_equal(bk_launches_on(counter.cx, "cpu"), 0);
    bk_configure("log", "plans", NULL);
    capture_begin();
    open_gate();
    step_until_on(&counter, "cpu");
    assert_int_equal(occurrences(capture_end(), "verified map on cpu"), 1);
    uint64_t interpreted = bk_launches_on(counter.cx, "ref");
    step(&counter);
    assert_int_equal(bk_launches_on(counter.cx, "ref"), interpreted);
    assert_int_equal(stats_of(counter.cx).kernels_compiled, 1);
    assert_int_equal(stats_of(counter.cx).plans_made, 1);
    bk_close(counter.cx);
}

/* Each has a kernel of its own. */
static void assert_waits(const char *device, const char *setting, const char *value,
                         bk_dtype dtype) {
    bk_context cx = open_quietly(device);
    bk_set(cx, setting, value);
    assert_true(bk_value(bk_slice(bk_iota(cx, dtype, 10), BK_AT(7))) == 7);
    assert_int_equal(bk_launches_on(cx, "ref"), 0);
    assert_int_equal(stats_of(cx).kernels_compiled, 1);
    bk_close(cx);
}

static void the_interpreter_stands_in_only_where_it_may(void) {
    begin();
    open_gate();
    assert_waits("cpu", "compile", "background", BK_F32);
    assert_waits("auto", "compile", "wait", BK_F64);
    assert_waits("auto", "fast_math", "1", BK_I32);
    use_device_file("@c@HOST DisableInterpreter");
    assert_waits("auto", "compile", "background", BK_I64);
}

static void large_work_waits_for_its_compiler(void) {
    begin();
    open_gate();
    bk_context cx = open_quietly("auto");
    assert_int_equal(bk_integer(bk_max(bk_iota(cx, BK_I32, 1 << 30))), (1 << 30) - 1);
    assert_int_equal(bk_launches_on(cx, "ref"), 0);
    bk_close(cx);
}

/* The middle step is too long to interpret. The last needs a value that the first computes in
 * passing. */
static void only_the_heavy_steps_of_a_plan_wait(void) {
    begin();
    open_gate();
    bk_context cx = open_quietly("auto");
    bk_array x = bk_add(host_floats(cx, 100, 1), 1);
    bk_array start = bk_cast(bk_sum(bk_roll(x, 1, 0)), BK_I32);
    bk_array most = bk_max(bk_sub(start, bk_iota(cx, BK_I32, 1 << 30)));
    assert_all(bk_mul(x, bk_cast(most, BK_F32)), 400);
    assert_int_equal(bk_launches_on(cx, "cpu"), 1);
    assert_int_equal(stats_of(cx).kernels_compiled, 1);
    bk_close(cx);
}

static void a_wait_takes_over_a_compile_in_flight(void) {
    begin();
    Counter counter = with_compile_in_flight();
    pid_t first = compiler();
    open_gate();
    bk_set(counter.cx, "compile", "wait");
    step(&counter);
    assert_int_equal(bk_launches_on(counter.cx, "cpu"), 1);
    assert_int_equal(compiler(), first);
    bk_close(counter.cx);
}

static int is_interpreted(void) {
    bk_context cx = open_quietly("auto");
    assert_true(bk_value(bk_max(bk_iota(cx, BK_F32, 1 << 23))) == (1 << 23) - 1);
    return bk_launches_on(cx, "cpu") == 0;
}

static void short_runs_come_to_pay_for_their_kernel(void) {
    begin();
    open_gate();
    setenv("GATE_DELAY", "1", 1);
    int runs = 0;
    while (runs < 100 && in_child(is_interpreted))
        runs++;
    assert_in_range(runs, 2, 99);
    assert_false(in_child(is_interpreted));
}

static bk_array solution(bk_context cx) {
    enum { ROWS = 400 };
    bk_array i = bk_iota(cx, BK_F64, ROWS);
    bk_array matrix = bk_formula("2.0 * (i[:, None] == i) - (abs(i[:, None] - i) == 1)", i);
    bk_eval(matrix);
    return bk_cg(matrix, i, NULL, NULL);
}

static bk_array series(bk_context cx) {
    bk_scope scope = bk_enter(cx);
    bk_array x = bk_iota(cx, BK_F32, 100);
    for (int i = 0; i < 50; i++)
        bk_keep(scope, x = bk_add(bk_sqrt(x), i));
    return bk_leave(scope, x);
}

static void loops_of_each_kind_are_interpreted(void) {
    begin();
    bk_context cx = open_quietly("auto"), ref = open_ref();
    assert_same_array(solution(cx), solution(ref));
    assert_same_array(series(cx), series(ref));
    assert_int_equal(bk_launches_on(cx, "cpu") + stats_of(cx).fallbacks, 0);
    bk_close(ref);
    bk_close(cx);
}

static void a_failure_in_the_background_falls_back_with_a_warning(void) {
    begin();
    open_gate();
    setenv("GATE_CC", "false", 1);
    Counter counter = counter_on("auto", SMALL);
    capture_begin();
    while (stats_of(counter.cx).fallbacks == 0)
        step(&counter);
    assert_int_equal(occurrences(capture_end(), "moving work off cpu: the C compiler"), 1);
    assert_all(counter.x, (float)counter.steps);
    bk_close(counter.cx);
}

static void closing_the_last_context_ends_the_compile(void) {
    begin();
    bk_context other = open_quietly("auto");
    bk_close(with_compile_in_flight().cx);
    assert_int_equal(kill(compiler(), 0), 0);
    bk_close(other);
    assert_nothing_is_left();

    open_gate();
    Counter counter = counter_on("auto", SMALL);
    step_until_on(&counter, "cpu");
    bk_close(counter.cx);
}

static int leave_compile_in_flight(void) {
    static Counter counter;
    counter = with_compile_in_flight();
    return counter.steps == 0;
}

static void *exit_in_flight(void *unused) {
    exit(leave_compile_in_flight());
    return unused;
}

static int exit_from_a_thread(void) {
    threads_run(1, exit_in_flight, NULL);
    return 1;
}

static int unload_in_flight(void) {
    void *library = dlopen(LIBRARY_PATH, RTLD_NOW);
    __typeof__(&bk_open) open_context = (__typeof__(&bk_open))dlsym(library, "bk_open");
    __typeof__(&bk_formula_at) formula =
        (__typeof__(&bk_formula_at))dlsym(library, "bk_formula_at");
    __typeof__(&bk_eval_at) eval = (__typeof__(&bk_eval_at))dlsym(library, "bk_eval_at");
    bk_context cx = open_context("auto");
    while (!compiler())
        eval("here", 1, (bk_array[]){formula("here", cx, "sum(arange(100000))", 0, NULL)});
    return dlclose(library);
}

static void assert_exit_ends_the_compile(int (*run)(void)) {
    begin();
    assert_int_equal(in_child(run), 0);
    assert_nothing_is_left();
}

static void an_exit_ends_the_compile(void) {
    assert_exit_ends_the_compile(leave_compile_in_flight);
    assert_exit_ends_the_compile(exit_from_a_thread);
}

static void an_exit_after_dlclose_ends_the_compile(void) {
    if (access(LIBRARY_PATH, R_OK) != 0)
        skip_for_lack_of("the shared library");
    assert_exit_ends_the_compile(unload_in_flight);
}

static Counter inherited;

static int compile_for_itself(void) {
    setenv("GATE_SKIPPED", "1", 1);
    step_until_on(&inherited, "cpu");
    return bk_close(inherited.cx) != BK_OK;
}

static void a_forked_child_neither_awaits_nor_kills_its_parents_compiler(void) {
    begin();
    inherited = with_compile_in_flight();
    pid_t parents = compiler();
    assert_int_equal(in_child(compile_for_itself), 0);
    assert_int_equal(kill(parents, 0), 0);
    open_gate();
    step_until_on(&inherited, "cpu");
    bk_close(inherited.cx);
}

static void *step_to_a_kernel(void *compiled) {
    Counter counter = counter_on("auto", SMALL);
    step_until_on(&counter, "cpu");
    *(atomic_int *)compiled += (int)stats_of(counter.cx).kernels_compiled;
    bk_close(counter.cx);
    return NULL;
}

static void threads_share_one_compile(void) {
    begin();
    open_gate();
    atomic_int compiled = 0;
    threads_run(4, step_to_a_kernel, &compiled);
    assert_int_equal(compiled, 1);
}

static void a_moving_window_goes_on_with_exact_starts(void) {
    begin();
    bk_context cx = open_quietly("cpu");
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(SMALL), SAMPLE_MODERATE, 1);
    setenv("GATE_SKIPPED", "1", 1);
    uint64_t plans = UINT64_MAX;
    for (int start = 1; plans != stats_of(cx).plans_made; start++) {
        plans = stats_of(cx).plans_made;
        bk_scope scope = bk_enter(cx);
        assert_int_equal(bk_eval(bk_sum(bk_slice(x, BK_RANGE(16 * start, 16 * start + 900)))),
                         BK_OK);
        bk_discard(scope);
        if (start == 2)
            unsetenv("GATE_SKIPPED");
        if (start == 50) {
            open_gate();
            bk_set(cx, "compile", "wait");
        }
    }
    assert_in_range(plans, 50, 52);
    assert_int_equal(bk_launches_on(cx, "ref"), 0);
    bk_close(cx);
}

/* A driver's compiler has a gate of its own. */
static atomic_bool is_held, has_arrived, must_fail;

static bool held_compile(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error) {
    if (is_held)
        has_arrived = true;
    while (is_held && !thread_is_cancelled())
        thread_nap(1e-3);
    return must_fail ? FAIL(error, BK_ERROR_COMPILE, "told to fail")
                     : opencl_backend.compile(driver, job, binary, error);
}

static const char *with_gate(Device *device) {
    static Backend gated;
    gated = opencl_backend;
    gated.compile = held_compile;
    device->backend = &gated;
    use_device_file("@c@HOST @p@POCL pthread");
    return device->info.id;
}

static void cpu_keeps_work_until_a_gpu_has_its_kernel(void) {
    begin();
    open_gate();
    const char *gpu = with_gate(pretend_gpu(0));
    Counter counter = counter_on("auto", 1 << 18);
    bk_set(counter.cx, "threads", "1");
    is_held = true;
    step_until_on(&counter, "cpu");
    uint64_t interpreted = bk_launches_on(counter.cx, "ref");
    while (!has_arrived)
        step(&counter);
    step(&counter);
    is_held = false;
    step_until_on(&counter, gpu);
    assert_int_equal(bk_launches_on(counter.cx, "ref"), interpreted);
    bk_close(counter.cx);
}

/* How many launches a plan of two steps takes. */
static uint64_t normalise(bk_array x) {
    bk_context cx = bk_context_of(x);
    uint64_t before = stats_of(cx).launches;
    bk_scope scope = bk_enter(cx);
    assert_true(bk_value(bk_formula("max(x / sum(x))", x)) == 1.0 / 256);
    bk_discard(scope);
    return stats_of(cx).launches - before;
}

static bk_array with_joining_in_flight(void) {
    begin();
    bk_context cx = open_quietly(with_gate(pocl_device(0)));
    bk_set(cx, "opencl_shape", "gpu");
    bk_array x = host_floats(cx, 256, 1);
    do {
        assert_int_equal(normalise(x), 2);
        is_held = true;
    } while (!has_arrived);
    assert_int_equal(normalise(x), 2);
    return x;
}

static void steps_are_joined_in_the_background(void) {
    bk_array x = with_joining_in_flight();
    is_held = false;
    while (normalise(x) == 2)
        thread_nap(1e-2);
    assert_int_equal(normalise(x), 1);
    bk_close(bk_context_of(x));
}

static void a_failure_to_join_only_draws_a_warning(void) {
    bk_array x = with_joining_in_flight();
    capture_begin();
    must_fail = true;
    is_held = false;
    while (stats_of(bk_context_of(x)).fallbacks == 0)
        assert_int_equal(normalise(x), 2);
    assert_int_equal(normalise(x), 2);
    assert_int_equal(occurrences(capture_end(), "stay separate"), 1);
    bk_close(bk_context_of(x));
}

static bool has_child(void) {
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void a_small_job_opens_no_gpu_and_a_hung_server_is_stopped(void) {
    begin();
    setenv("POCL_DEVICES", "pthread basic", 1);
    if (!faulty_opencl_install())
        skip_for_lack_of("an OpenCL loader that takes layers");
    Device *device = pocl_device(0);
    use_device_file("@p@POCL pthread");
    setenv("FAULT_BUILD", "hang", 1);
    Counter counter = counter_on("auto", SMALL);
    step(&counter);
    assert_null(device->driver);
    while (!has_child())
        step(&counter);
    bk_close(counter.cx);
    assert_false(has_child());
}

int main(void) {
    root = temporary_folder();
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    /* Sanitizers slow the interpreter, and TSan allows no thread in the child of a threaded fork.
     */
    cmocka_set_test_filter("*_compile");
#endif
    const struct CMUnitTest tests[] = {
        ISOLATED(work_that_is_done_once_starts_no_compiler),
        ISOLATED(a_loop_moves_to_its_kernel_once_that_is_verified),
        ISOLATED(the_interpreter_stands_in_only_where_it_may),
        ISOLATED(large_work_waits_for_its_compiler),
        ISOLATED(only_the_heavy_steps_of_a_plan_wait),
        ISOLATED(a_wait_takes_over_a_compile_in_flight),
        ISOLATED(short_runs_come_to_pay_for_their_kernel),
        ISOLATED(loops_of_each_kind_are_interpreted),
        ISOLATED(a_failure_in_the_background_falls_back_with_a_warning),
        ISOLATED(closing_the_last_context_ends_the_compile),
        ISOLATED(an_exit_ends_the_compile),
        ISOLATED(an_exit_after_dlclose_ends_the_compile),
        ISOLATED(a_forked_child_neither_awaits_nor_kills_its_parents_compiler),
        ISOLATED(threads_share_one_compile),
        ISOLATED(a_moving_window_goes_on_with_exact_starts),
        ISOLATED(cpu_keeps_work_until_a_gpu_has_its_kernel),
        ISOLATED(steps_are_joined_in_the_background),
        ISOLATED(a_failure_to_join_only_draws_a_warning),
        ISOLATED(a_small_job_opens_no_gpu_and_a_hung_server_is_stopped),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(&root);
    return failures != 0;
}
