/* beck bench */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/measure.h"
#include "json.h"
#include "report.h"
#include "suggest.h"

enum { SIZE, SECONDS, LIST, PACED };

#define DEFAULT_SECONDS 0.25

typedef struct {
    const char *device;
    SizeClass size_class;
    Pace pace;
    bool on_gpu, json;
} Session;

static const Workload *find_workload(const char *name) {
    Suggestion suggestion = suggest_for(name);
    for (const Workload *const *workload = workloads; *workload; workload++) {
        if (strcmp((*workload)->name, name) == 0)
            return *workload;
        suggest_consider(&suggestion, (*workload)->name);
    }
    complain("there is no workload '%s'%s (see 'beck bench --list')", name,
             suggest_text(&suggestion));
    return NULL;
}

static bool is_chosen(const Invocation *invocation, const Workload *workload) {
    for (int i = 0; i < invocation->operand_count; i++)
        if (strcmp(invocation->operands[i], workload->name) == 0)
            return true;
    return invocation->operand_count == 0;
}

/* `auto` counts as a GPU if there is one. */
static bool is_gpu(const char *device) {
    bool any = strcmp(device, "auto") == 0;
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (info.enabled && info.is_gpu && (any || strcmp(info.id, device) == 0))
            return true;
    return false;
}

static bool await_turn(void) {
    static const char again[] = "again";
    puts("\npaused");
    fflush(stdout);
    size_t length = 0;
    bool matches = true;
    for (int c; (c = getchar()) != '\n' && c != EOF; length++)
        matches = matches && length < strlen(again) && c == again[length];
    return matches && length == strlen(again);
}

static Session session_of(const Invocation *invocation) {
    const OptionValue *given = invocation->options;
    const char *device = invocation->device ? invocation->device : getenv("BECK_DEVICE");
    Session session = {.device = device && *device ? device : "auto", .json = invocation->json};
    session.on_gpu = is_gpu(session.device);
    session.pace.pause = given[PACED].given ? await_turn : NULL;
    session.pace.seconds = given[SECONDS].given ? given[SECONDS].number : DEFAULT_SECONDS;
    if (given[SIZE].given)
        session.size_class = (SizeClass)given[SIZE].count;
    else if (strcmp(session.device, "ref") != 0)
        session.size_class = session.on_gpu ? SIZE_GPU : SIZE_CPU;
    return session;
}

/* That which the workload's time covers. */
static void json_work(const Workload *workload, Size size) {
    static const char *const units[] = {[BYTES] = "bytes",
                                        [F32_OPERATIONS] = "f32 operations",
                                        [F64_OPERATIONS] = "f64 operations"};
    Work work = workload->work;
    int64_t trips = workload->per_step || size.steps == 0 ? 1 : size.steps;
    json_number("work", work.factor * pow((double)size.n, work.power) * (double)trips);
    json_string("work_unit", units[work.unit]);
}

static void json_workload(const Session *session, const Workload *workload) {
    Size size = workload->sizes[session->size_class];
    json_string("workload", workload->name);
    json_integer("n", size.n);
    json_integer("steps", size.steps);
    json_bool("per_step", workload->per_step);
    json_bool("on_gpu", session->on_gpu);
    json_work(workload, size);
}

static void list_workload(const Session *session, const Workload *workload) {
    if (!session->json) {
        printf("%-16s %s\n", workload->name, workload->summary);
        return;
    }
    json_begin_object(NULL);
    json_workload(session, workload);
    json_string("summary", workload->summary);
    json_end_object();
}

static void json_measurement(const Measurement *measurement) {
    json_number("seconds", measurement->seconds);
    json_number("first_seconds", measurement->first_seconds);
    json_integer("runs", measurement->runs);
    json_integer("launches", (int64_t)measurement->launches);
    json_integer("warm_plans", (int64_t)measurement->warm_plans);
    json_integer("peak_bytes", (int64_t)measurement->peak_bytes);
    json_number("answer_error", measurement->error);
    json_string("hash", hash_text(measurement->hash).text);
}

static void print_heading(void) {
    printf("%-16s %10s %5s %16s %9s %9s %8s  %s\n", "workload", "n", "steps", "warm median",
           "first ms", "peak MiB", "launches", "hash");
}

static void print_measurement(const Workload *workload, Size size, const Measurement *measurement) {
    bool is_brief = measurement->seconds < 1e-3;
    printf("%-16s %10" PRId64 " %5.0" PRId64 " %8.2f %s%-5s %9.1f %9.1f %8" PRIu64 "  %s\n",
           workload->name, size.n, size.steps, measurement->seconds * (is_brief ? 1e6 : 1e3),
           is_brief ? "us" : "ms", workload->per_step ? "/step" : "",
           measurement->first_seconds * 1e3, (double)measurement->peak_bytes / 0x1p20,
           measurement->launches, hash_text(measurement->hash).text);
}

/* In a context of its own, so that the counters are the workload's and a failure ends with it. */
static bool run_workload(const Session *session, const Workload *workload) {
    bk_context cx;
    if (!open_context(session->device, &cx))
        return false;
    Size size = workload->sizes[session->size_class];
    Measurement measurement = {0};
    bool measured = measure_workload(cx, workload, size, session->pace, &measurement);
    bk_error error;
    if (bk_take_error(cx, &error) != BK_OK)
        complain("%s: %s", workload->name, error.message);
    if (session->json) {
        json_begin_object(NULL);
        json_workload(session, workload);
        if (measured)
            json_measurement(&measurement);
        else
            json_string("error", error.message);
        json_stats(cx);
        json_end_object();
    } else if (measured) {
        print_measurement(workload, size, &measurement);
    }
    fflush(stdout);
    bk_close(cx);
    return measured;
}

static ExitStatus run_bench(const Invocation *invocation) {
    for (int i = 0; i < invocation->operand_count; i++)
        if (!find_workload(invocation->operands[i]))
            return EXIT_USAGE;
    if (!can_open(invocation->device))
        return EXIT_USAGE;
    Session session = session_of(invocation);
    bool only_list = invocation->options[LIST].given;
    if (session.json)
        json_begin_list(NULL);
    else if (!only_list)
        print_heading();
    ExitStatus status = EXIT_DONE;
    for (const Workload *const *workload = workloads; *workload; workload++) {
        if (!is_chosen(invocation, *workload))
            continue;
        if (only_list)
            list_workload(&session, *workload);
        else if (!run_workload(&session, *workload))
            status = EXIT_FAILED;
    }
    if (session.json)
        json_end_list();
    return status;
}

const Command bench_command = {
    .name = "bench",
    .operands = "[WORKLOAD ...]",
    .summary = "Time the workloads, or the named ones",
    .details = "A time is a warm median with the data on the device, and is given only if the\n"
               "answer passes its check.",
    .max_operands = ANY_NUMBER,
    .options =
        {
            [SIZE] = {"--size", NULL, OPTION_CHOICE, "tiny|cpu|gpu",
                      "which sizes (those that suit the device)"},
            [SECONDS] = {"--seconds", NULL, OPTION_NUMBER, "S",
                         "how long to repeat each, at least 3 times (0.25)"},
            [LIST] = {"--list", NULL, OPTION_FLAG, NULL, "describe them and run nothing"},
            [PACED] = {"--paced", NULL, OPTION_FLAG, NULL,
                       "around timed runs, print 'paused' and wait for a line"},
        },
    .computes = true,
    .run = run_bench,
};
