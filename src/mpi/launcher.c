#include "launcher.h"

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
    /* SLURM_NTASKS is the size of the allocation. A step with a terminal is somebody's shell. */
    if (getenv("SLURM_PTY_PORT"))
        return sign;
    if (!sign && number_in("SLURM_STEP_NUM_TASKS") > 1)
        sign = "SLURM_STEP_NUM_TASKS";
    if (!sign && number_in("PMIX_RANK") > 0)
        sign = "PMIX_RANK";
    return sign;
}
