/* One member of a family of kernels. Hashed as bytes, so unused values are zero. */
#pragma once

#include <stdint.h>

enum { NO_FAMILY = 0, VARIANT_VALUES = 9 };

/* Whether stencils become sweeps. SWEEP_ALWAYS passes over the cost model, for tests. */
typedef enum { SWEEP_AUTO, SWEEP_NEVER, SWEEP_ALWAYS } SweepMode;

typedef struct {
    int16_t family;
    int16_t values[VARIANT_VALUES]; /* in the order of the family's parameters */
} Variant;
