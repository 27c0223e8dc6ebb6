#include "beck/doctor.h"

#include <stdio.h>
#include <string.h>

#include "base/fp_mode.h"
#include "base/numbers.h"
#include "beck/context.h"
#include "doctor/checks.h"
#include "doctor/loaded_files.h"

static bool check_compiling(Exam *exam) {
    return exam_compile(exam, exam_kernel(exam, "KERNEL(PARAMETERS) {}\n", 1));
}

typedef struct {
    const char *name;
    bool (*run)(Exam *exam);
} Check;

/* If the first fails, the others would all do so for the same cause. */
static const Check checks[] = {
    {"compiling", check_compiling},
    {"copies", check_copies},
    {"arithmetic", check_arithmetic},
    {"square root", check_square_root},
    {"contraction", check_contraction},
    {"subnormals", check_subnormals},
    {"conversions", check_conversions},
    {"math library", check_math_library},
    {"loops", check_loops},
    {"barriers", check_barriers},
    {"atomics", check_atomics},
    {"ordering", check_ordering},
    {"programs", check_programs},
};
_Static_assert(sizeof checks / sizeof *checks <= BK_MAX_FINDINGS, "each check has a finding");

typedef struct {
    Exam exam;
    const Check *check;
} Run;

static bool run_check(void *state, bk_error *error) {
    Run *run = state;
    return device_open(run->exam.device, error) && run->check->run(&run->exam);
}

static bool examine(const Exam *blank, const Check *check) {
    bk_examination *examination = blank->examination;
    bk_finding *finding = &examination->findings[examination->finding_count];
    snprintf(finding->name, sizeof finding->name, "%s", check->name);
    examination->finding_count++;

    bk_error error;
    Run run = {*blank, check};
    run.exam.finding = finding;
    run.exam.error = &error;
    if (!arena_run(&run.exam.arena, run_check, &run, &error))
        exam_fault(&run.exam, "%s", error.message);
    note_libraries(examination);
    exam_end(&run.exam);
    if (finding->verdict == BK_VERDICT_RUNNING)
        finding->verdict = BK_VERDICT_PASSED;
    return finding->verdict != BK_VERDICT_FAULT;
}

static void examine_all(Device *device, bool quick, const Settings *settings,
                        bk_examination *examination) {
    snprintf(examination->name, sizeof examination->name, "%s", device->info.name);
    snprintf(examination->driver, sizeof examination->driver, "%s", device->info.driver);
    examination->watchdog_seconds = device_settings(device)->watchdog_seconds;
    if (device->backend == &cpu_backend)
        note_compiler_programs(examination);
    Exam blank = {.device = device,
                  .target = device_target(device, settings),
                  .threads = settings->threads,
                  .quick = quick,
                  .examination = examination};
    blank.target.fast_math = false;
    if (examine(&blank, &checks[0]))
        for (int i = 1; i < COUNT_OF(checks); i++)
            examine(&blank, &checks[i]);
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
    FpMode mode = fp_mode_enter();
    Settings settings;
    Device *found = find_device(device, &settings, error);
    if (found)
        examine_all(found, quick, &settings, examination);
    fp_mode_leave(mode);
    return found ? BK_OK : error->status;
}
