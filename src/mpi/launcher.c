#include "launcher.h"

#include <stdbool.h>
#include <stdlib.h>

static long number_in(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

const char *sign_of_other_ranks(void) {
    /* Of Open MPI; MPICH, Intel MPI and Slurm's PMI-2; and MVAPICH. One that says 1 may have been
     * started by another launcher, whose variables then remain. */
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"};
    const char *sign = NULL;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (number_in(sizes[i]) == 1)
            return NULL;
        if (number_in(sizes[i]) > 1)
            sign = sizes[i];
    }
    if (sign)
        return sign;
    /* SLURM_NTASKS is the size of the allocation. The first task of a step with a terminal may be
     * somebody's shell. */
    bool may_be_shell = getenv("SLURM_PTY_PORT") && number_in("SLURM_PROCID") == 0;
    if (number_in("SLURM_STEP_NUM_TASKS") > 1 && !may_be_shell)
        return "SLURM_STEP_NUM_TASKS";
    return number_in("PMIX_RANK") > 0 ? "PMIX_RANK" : NULL;
}
