/* Plans whatever the process evaluates for a GPU too, and writes the kernels into files. */
#pragma once

#include "base/target.h"
#include "beck/beck.h"

typedef struct {
    const char *folder;
    const char *purpose; /* of the programs in hand */
    Target gpu;
} Recorder;

extern Recorder recorder;

/* Plans an array without computing it. */
void record_array(bk_array x);
/* The doctor's kernels belong to no plan. */
void record_doctor(void);
_Noreturn void give_up(const char *reason);
