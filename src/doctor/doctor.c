#include "beck/doctor.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "beck/context.h"
#include "doctor/checks.h"
#include "doctor/loaded_files.h"
#include "doctor/trials.h"
#include "os/host.h"
#include "os/threads.h"
#include "runtime/devices/exit_guard.h"

typedef struct {
    const char *name;
    void (*write)(Exam *exam); /* NULL if it has no kernels of its own */
    bool (*run)(Exam *exam);
} Check;

static const Check checks[] = {
    {"copies", NULL, run_copies},
    {"arithmetic", write_arithmetic, trials_run},
    {"square root", write_square_root, trials_run},
    {"contraction", write_contraction, trials_run},
    {"subnormals", write_subnormals, trials_run},
    {"conversions", write_conversions, trials_run},
    {"math library", write_math_library, trials_run},
    {"loops", write_loops, run_loops},
    {"barriers", write_barriers, run_barriers},
    {"atomics", write_atomics, run_atomics},
    {"ordering", write_ordering, run_ordering},
    {"programs", NULL, run_programs},
};

enum { CHECK_COUNT = sizeof checks / sizeof *checks };
_Static_assert(1 + CHECK_COUNT <= BK_MAX_FINDINGS, "compiling and each check have a finding");

typedef struct {
    Exam exam;
    const Check *check;
} Sitting;

static bool write_kernels(void *state, bk_error *error) {
    (void)error;
    Sitting *sitting = state;
    if (sitting->check->write)
        sitting->check->write(&sitting->exam);
    exam_seal_kernels(&sitting->exam);
    return true;
}

typedef struct {
    Sitting *sittings;
    atomic_int next; /* counts through the kernels of all checks */
    atomic_bool has_failed;
    bk_error *error;
} Backlog;

/* Returns whether there was such a kernel. */
static bool compile_numbered(Backlog *backlog, int number) {
    Sitting *sitting = backlog->sittings;
    for (; number >= sitting->exam.kernels.count; sitting++) {
        number -= sitting->exam.kernels.count;
        if (sitting == &backlog->sittings[CHECK_COUNT - 1])
            return false;
    }
    bk_error error;
    if (!exam_compile(&sitting->exam, &sitting->exam.kernels.items[number], &error) &&
        !atomic_exchange(&backlog->has_failed, true)) {
        error_prefix(&error, "for %s, ", sitting->check->name);
        *backlog->error = error;
    }
    return true;
}

static void *serve(void *state) {
    Backlog *backlog = state;
    for (bool goes_on = true; goes_on && !backlog->has_failed;)
        goes_on = compile_numbered(backlog, backlog->next++);
    return NULL;
}

static bool compile_kernels(Sitting *sittings, bk_error *error) {
    for (int i = 0; i < CHECK_COUNT; i++)
        if (!arena_run(&sittings[i].exam.arena, write_kernels, &sittings[i], error))
            return false;
    Backlog backlog = {.sittings = sittings, .error = error};
    threads_run(host_processors(), serve, &backlog);
    return !backlog.has_failed;
}

static void begin_finding(Exam *exam, const char *name) {
    bk_examination *examination = exam->examination;
    exam->finding = &examination->findings[examination->finding_count];
    snprintf(exam->finding->name, sizeof exam->finding->name, "%s", name);
    __atomic_fetch_add(&examination->finding_count, 1, __ATOMIC_RELEASE);
}

static void end_finding(Exam *exam, bool has_run) {
    if (!has_run)
        exam_fault(exam, "%s", exam->error->message);
    note_libraries(exam->examination);
    if (exam->finding->verdict == BK_VERDICT_RUNNING)
        exam->finding->verdict = BK_VERDICT_PASSED;
}

static bool run_check(void *state, bk_error *error) {
    (void)error;
    Sitting *sitting = state;
    return sitting->check->run(&sitting->exam);
}

/* The checks run one at a time, lest the waits of one hide a fault of ordering in another. */
static void run_checks(Exam *blank) {
    Sitting sittings[CHECK_COUNT];
    for (int i = 0; i < CHECK_COUNT; i++)
        sittings[i] = (Sitting){*blank, &checks[i]};
    begin_finding(blank, "compiling");
    bool is_compiled =
        device_open(blank->device, blank->error) && compile_kernels(sittings, blank->error);
    end_finding(blank, is_compiled);
    for (Sitting *sitting = sittings; sitting < sittings + CHECK_COUNT; sitting++) {
        Exam *exam = &sitting->exam;
        if (is_compiled) {
            begin_finding(exam, sitting->check->name);
            end_finding(exam, arena_run(&exam->arena, run_check, sitting, exam->error));
        }
        exam_end(exam);
    }
}

static void examine_all(Device *device, bool quick, const Settings *settings,
                        bk_examination *examination) {
    snprintf(examination->name, sizeof examination->name, "%s", device->info.name);
    snprintf(examination->driver, sizeof examination->driver, "%s", device->info.driver);
    examination->watchdog_seconds = device_settings(device)->watchdog_seconds;
    if (device->backend == &cpu_backend)
        note_compiler_programs(examination);
    bk_error error;
    Exam blank = {.device = device,
                  .target = device_target(device, settings),
                  .threads = settings->threads,
                  .quick = quick,
                  .examination = examination,
                  .error = &error};
    blank.target.fast_math = false;
    run_checks(&blank);
}

/* Opening a context puts the device file in force, and finds fault with settings and names. */
static Device *find_device(const char *id, Settings *settings, bk_error *error) {
    if (!id || strcmp(id, "auto") == 0 || strcmp(id, "ref") == 0) {
        error_set(error, BK_ERROR_ARGUMENT, "the doctor examines cpu, opencl:N or cuda:N, not %s",
                  id ? id : "NULL");
        return NULL;
    }
    bk_context cx = bk_open("ref");
    bk_on_error(cx, NULL, NULL);
    bool is_sound = bk_take_error(cx, error) == BK_OK;
    bk_close(cx);
    return is_sound && settings_get(settings, error) ? device_named(id, error) : NULL;
}

bk_status bk_examine(const char *device, bool quick, bk_examination *examination, bk_error *error) {
    bk_error unread;
    error = error ? error : &unread;
    if (!examination) {
        error_set(error, BK_ERROR_ARGUMENT, "the examination is NULL");
        return error->status;
    }
    memset(examination, 0, sizeof *examination);
    FpMode mode = runtime_enter();
    Settings settings;
    Device *found = find_device(device, &settings, error);
    if (found)
        examine_all(found, quick, &settings, examination);
    runtime_leave(mode);
    return found ? BK_OK : error->status;
}
