/* Plans whatever the process evaluates for a GPU too, and writes the kernels into files. */
#pragma once

#include "beck/beck.h"
#include "codegen/schedule.h"

typedef struct {
    const char *folder;
    const char *purpose; /* of the programs in hand */
    Target gpu;
    bool joins; /* plans are also made as a runtime would once they recur */
} Recorder;

extern Recorder recorder;

void write_kernel(Arena *arena, const Launch *launch, Variant variant);
/* Plans an array without computing it. */
void record_array(bk_array x);
/* The doctor's kernels belong to no plan. */
void record_doctor(void);
_Noreturn void give_up(const char *reason);
