/* beck doctor. This process loads no driver: each device is examined in a child. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "child.h"
#include "json.h"
#include "report.h"

enum { OPTION_QUICK };
enum { MAX_PATIENTS = 64, STARTING_SECONDS = 300, GRACE_SECONDS = 5 };

typedef struct {
    char id[32];
    char reason[BK_MESSAGE_SIZE]; /* why it is left out, or empty */
    bool quick;
    Child child;
    bk_status status;
    bk_error error;
    bk_examination examination;
} Patient;

typedef struct {
    const char *only; /* a device's id, or NULL for all */
    Child child;
    bool is_refused; /* a setting or the id is bad */
    int count;
    Patient patients[MAX_PATIENTS];
} Ward;

static void admit(Ward *ward, const char *id, const char *reason) {
    Patient *patient = &ward->patients[ward->count++];
    snprintf(patient->id, sizeof patient->id, "%s", id);
    snprintf(patient->reason, sizeof patient->reason, "%s", reason);
}

static bool is_enabled(const char *id) {
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (strcmp(info.id, id) == 0)
            return info.enabled;
    return false;
}

static bool opens(const char *id) {
    bk_context cx = bk_open(id);
    bk_on_error(cx, NULL, NULL);
    return bk_close(cx) == BK_OK;
}

/* A device that is offered and yet fails to open has a fault, which its examination reports. */
static void list_patients(void *state) {
    Ward *ward = state;
    ward->is_refused =
        !opens("ref") || (ward->only && !opens(ward->only) && !is_enabled(ward->only));
    if (ward->only)
        admit(ward, ward->only, strcmp(ward->only, "ref") ? "" : "it is the reference");
    bk_device_info info;
    for (int i = 0; !ward->only && ward->count < MAX_PATIENTS && bk_device_at(i, &info); i++)
        if (strcmp(info.id, "ref") != 0)
            admit(ward, info.id, info.enabled ? "" : info.reason);
}

static Pulse pulse_of_listing(const void *state) {
    (void)state;
    return (Pulse){0, STARTING_SECONDS};
}

static void examine(void *state) {
    Patient *patient = state;
    patient->status =
        bk_examine(patient->id, patient->quick, &patient->examination, &patient->error);
}

/* A step may compile and then load, each under the library's watchdog, which is to speak first. */
static Pulse pulse_of_patient(const void *state) {
    const bk_examination *examination = &((const Patient *)state)->examination;
    int watchdog = examination->watchdog_seconds;
    return (Pulse){examination->steps, watchdog ? 2 * watchdog + GRACE_SECONDS : STARTING_SECONDS};
}

/* Blames the check that was running, or else adds a finding. */
static void add_fault(bk_examination *examination, const char *detail) {
    int count = examination->finding_count;
    if (count == 0 ||
        (examination->findings[count - 1].verdict != BK_VERDICT_RUNNING && count < BK_MAX_FINDINGS))
        examination->findings[examination->finding_count++] = (bk_finding){.name = "process"};
    bk_finding *finding = &examination->findings[examination->finding_count - 1];
    finding->verdict = BK_VERDICT_FAULT;
    snprintf(finding->detail, sizeof finding->detail, "%s", detail);
}

/* Returns the number of checks that found a fault. */
static int await_patient(Patient *patient) {
    bk_examination *examination = &patient->examination;
    if (patient->reason[0])
        return 0;
    if (!child_await(&patient->child, pulse_of_patient, patient))
        add_fault(examination, patient->child.failure);
    else if (patient->status != BK_OK)
        add_fault(examination, patient->error.message);
    int faults = 0;
    for (int i = 0; i < examination->finding_count; i++)
        faults += examination->findings[i].verdict == BK_VERDICT_FAULT;
    return faults;
}

static const char *verdict_name(bk_verdict verdict) {
    return verdict == BK_VERDICT_PASSED  ? "passed"
           : verdict == BK_VERDICT_FAULT ? "fault"
                                         : "skipped";
}

static void json_finding(const bk_finding *finding) {
    json_begin_object(NULL);
    json_string("name", finding->name);
    json_string("verdict", verdict_name(finding->verdict));
    json_integer("compared", (int64_t)finding->compared);
    json_integer("wrong", (int64_t)finding->wrong);
    json_string("detail", finding->detail);
    json_end_object();
}

static void json_patient(const Patient *patient, int faults) {
    const bk_examination *examination = &patient->examination;
    json_begin_object(NULL);
    json_string("id", patient->id);
    json_string("name", examination->name);
    json_string("driver", examination->driver);
    json_string("verdict", patient->reason[0] ? "skipped" : faults ? "fault" : "passed");
    json_string("reason", patient->reason);
    json_begin_list("files");
    for (int i = 0; i < examination->file_count; i++) {
        json_begin_object(NULL);
        json_string("role", examination->files[i].role);
        json_string("path", examination->files[i].path);
        json_end_object();
    }
    json_end_list();
    json_begin_list("checks");
    for (int i = 0; i < examination->finding_count; i++)
        json_finding(&examination->findings[i]);
    json_end_list();
    json_end_object();
}

static void print_files(const bk_examination *examination, const char *role) {
    for (int i = 0; i < examination->file_count; i++)
        if (strcmp(examination->files[i].role, role) == 0)
            printf("  %-14s %s\n", role, examination->files[i].path);
}

static void print_finding(const bk_finding *finding) {
    printf("  %-14s %s", finding->name,
           finding->verdict == BK_VERDICT_FAULT ? "FAULT" : verdict_name(finding->verdict));
    if (finding->wrong)
        printf(", %" PRIu64 " of %" PRIu64 " values wrong", finding->wrong, finding->compared);
    else if (finding->verdict == BK_VERDICT_PASSED && finding->compared)
        printf(", %" PRIu64 " values", finding->compared);
    printf("%s%s\n", finding->detail[0] ? ": " : "", finding->detail);
}

static void print_patient(const Patient *patient) {
    const bk_examination *examination = &patient->examination;
    if (patient->reason[0]) {
        printf("%s is left out: %s\n\n", patient->id, patient->reason);
        return;
    }
    printf("%s: %s; %s\n", patient->id, examination->name, examination->driver);
    print_files(examination, "driver");
    print_files(examination, "compiler");
    for (int i = 0; i < examination->finding_count; i++)
        print_finding(&examination->findings[i]);
    printf("\n");
    fflush(stdout);
}

static ExitStatus report_ward(Ward *ward, bool json) {
    int examined = 0, faulty = 0;
    if (json) {
        json_begin_object(NULL);
        json_begin_list("devices");
    }
    for (Patient *patient = ward->patients; patient < ward->patients + ward->count; patient++) {
        int faults = await_patient(patient);
        examined += !patient->reason[0];
        faulty += faults > 0;
        if (json)
            json_patient(patient, faults);
        else
            print_patient(patient);
    }
    if (json) {
        json_end_list();
        json_integer("examined", examined);
        json_integer("faulty", faulty);
        json_end_object();
    } else {
        printf("%d examined, %d faulty\n", examined, faulty);
    }
    return faulty ? EXIT_FAILED : EXIT_DONE;
}

static ExitStatus run_doctor(const Invocation *invocation) {
    Ward *ward = shared_memory(sizeof *ward);
    if (!ward) {
        complain("out of host memory");
        return EXIT_FAILED;
    }
    const char *only = invocation->device;
    ward->only = only && strcmp(only, "auto") != 0 ? only : NULL;
    child_start(&ward->child, list_patients, ward);
    if (!child_await(&ward->child, pulse_of_listing, ward)) {
        complain("while the drivers were loaded and their devices listed, %s", ward->child.failure);
        return EXIT_FAILED;
    }
    if (ward->is_refused) {
        can_open(ward->only ? ward->only : "ref"); /* to say why */
        return EXIT_USAGE;
    }
    for (Patient *patient = ward->patients; patient < ward->patients + ward->count; patient++) {
        patient->quick = invocation->options[OPTION_QUICK].given;
        if (!patient->reason[0])
            child_start(&patient->child, examine, patient);
    }
    return report_ward(ward, invocation->json);
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "Check each device's driver and compiler against the interpreter",
    .details = "Shows the files that are really loaded. The status is 1 on any fault, even one\n"
               "that Beck can work around. With --device, checks that one alone.",
    .options = {[OPTION_QUICK] = {"--quick", NULL, OPTION_FLAG, NULL,
                                  "try a few operations of each kind instead of all"}},
    .run = run_doctor,
};
