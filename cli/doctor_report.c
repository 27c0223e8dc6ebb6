#include "doctor_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json.h"

bool has_fault(const Patient *patient) {
    for (int i = 0; i < patient->examination.finding_count; i++)
        if (patient->examination.findings[i].verdict == BK_VERDICT_FAULT)
            return true;
    return false;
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

void json_patient(const Patient *patient) {
    const bk_examination *examination = &patient->examination;
    json_begin_object(NULL);
    json_string("id", patient->id);
    json_string("name", examination->name);
    json_string("driver", examination->driver);
    json_string("verdict", patient->reason[0]   ? "skipped"
                           : has_fault(patient) ? "fault"
                                                : "passed");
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

/* The heading is line 0. */
static void print_lines(Patient *patient, int count) {
    const bk_examination *examination = &patient->examination;
    for (; patient->printed_count < count; patient->printed_count++) {
        if (patient->printed_count == 0)
            printf("%s: %s; %s\n", patient->id, examination->name, examination->driver);
        else
            print_finding(&examination->findings[patient->printed_count - 1]);
    }
    fflush(stdout);
}

void print_progress(Patient *patient) {
    print_lines(patient, __atomic_load_n(&patient->examination.finding_count, __ATOMIC_ACQUIRE));
}

void print_patient(Patient *patient) {
    if (patient->reason[0]) {
        printf("%s is left out: %s\n\n", patient->id, patient->reason);
        return;
    }
    print_lines(patient, 1 + patient->examination.finding_count);
    print_files(&patient->examination, "driver");
    print_files(&patient->examination, "compiler");
    printf("\n");
}
