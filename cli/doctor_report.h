/* What `beck doctor` knows of a device, and how it shows that. */
#pragma once

#include "beck/beck.h"

#include "child.h"

/* Kept in shared memory. */
typedef struct {
    char id[64];
    char reason[BK_MESSAGE_SIZE]; /* why it is left out, or empty */
    bool quick, is_printed;       /* as text */
    int printed_count;            /* of lines */
    Child child;
    bk_status status;
    bk_error error;
    bk_examination examination;
} Patient;

bool has_fault(const Patient *patient);

/* Prints the findings that are complete and have not been printed. */
void print_progress(Patient *patient);
/* Prints the rest, once the examination has ended. */
void print_patient(Patient *patient);
void json_patient(const Patient *patient);
