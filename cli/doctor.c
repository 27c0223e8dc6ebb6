/* beck doctor. This process loads no driver: each device is examined in a child. */
#include <stdio.h>
#include <string.h>

#include "doctor_report.h"
#include "json.h"
#include "report.h"

enum { OPTION_QUICK };
enum { MAX_PATIENTS = 64, STARTING_SECONDS = 300, GRACE_SECONDS = 5 };

/* Kept in shared memory. */
typedef struct {
    Child lister;
    int count;
    Patient patients[MAX_PATIENTS];
} Ward;

static void admit(Ward *ward, const char *id, const char *reason) {
    Patient *patient = &ward->patients[ward->count++];
    snprintf(patient->id, sizeof patient->id, "%s", id);
    snprintf(patient->reason, sizeof patient->reason, "%s", reason);
}

static void admit_listed(void *state) {
    Ward *ward = state;
    bk_device_info info;
    for (int i = 0; ward->count < MAX_PATIENTS && bk_device_at(i, &info); i++)
        if (strcmp(info.id, "ref") != 0)
            admit(ward, info.id, info.enabled ? "" : info.reason);
}

static Pulse pulse_of_lister(void *state) {
    (void)state;
    return (Pulse){0, STARTING_SECONDS};
}

static bool admit_all(Ward *ward) {
    child_start(&ward->lister, admit_listed, ward);
    if (child_await(&ward->lister, pulse_of_lister, ward))
        return true;
    complain("while the drivers were loaded and their devices listed, %s", ward->lister.failure);
    return false;
}

static void examine(void *state) {
    Patient *patient = state;
    patient->status =
        bk_examine(patient->id, patient->quick, &patient->examination, &patient->error);
}

/* A step may compile and then load, each under the library's watchdog, which is to speak first. */
static Pulse pulse_of_patient(void *state) {
    Patient *patient = state;
    if (patient->is_printed)
        print_progress(patient);
    int watchdog = patient->examination.watchdog_seconds;
    return (Pulse){patient->examination.steps,
                   watchdog ? 2 * watchdog + GRACE_SECONDS : STARTING_SECONDS};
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

/* Returns false if the device was named and is not there to be examined. */
static bool await_patient(Patient *patient, bool is_named) {
    if (!patient->reason[0] && !child_await(&patient->child, pulse_of_patient, patient))
        add_fault(&patient->examination, patient->child.failure);
    else if (patient->status != BK_OK && is_named)
        return false;
    else if (patient->status != BK_OK)
        add_fault(&patient->examination, patient->error.message);
    if (patient->is_printed)
        print_patient(patient);
    return true;
}

static ExitStatus conclude(const Ward *ward, bool json) {
    int examined = 0, faulty = 0;
    for (int i = 0; i < ward->count; i++) {
        examined += !ward->patients[i].reason[0];
        faulty += has_fault(&ward->patients[i]);
    }
    if (json) {
        json_begin_object(NULL);
        json_begin_list("devices");
        for (int i = 0; i < ward->count; i++)
            json_patient(&ward->patients[i]);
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
    if (!can_open("ref")) /* finds fault with the settings */
        return EXIT_USAGE;
    Ward *ward = shared_memory(sizeof *ward);
    if (!ward) {
        complain("out of host memory");
        return EXIT_FAILED;
    }
    const char *id = invocation->device;
    bool is_named = id && strcmp(id, "auto") != 0;
    if (is_named)
        admit(ward, id, strcmp(id, "ref") == 0 ? "it is the reference" : "");
    else if (!admit_all(ward))
        return EXIT_FAILED;

    for (Patient *patient = ward->patients; patient < ward->patients + ward->count; patient++) {
        patient->quick = invocation->options[OPTION_QUICK].given;
        patient->is_printed = !invocation->json;
        if (!patient->reason[0])
            child_start(&patient->child, examine, patient);
    }
    for (int i = 0; i < ward->count; i++) {
        if (!await_patient(&ward->patients[i], is_named)) {
            if (can_open(id)) /* which otherwise gives the cause, and suggests another name */
                complain("%s", ward->patients[i].error.message);
            return EXIT_USAGE;
        }
    }
    return conclude(ward, invocation->json);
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
