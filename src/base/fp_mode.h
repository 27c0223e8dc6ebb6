/* Rounding to nearest, subnormals on and traps off, whatever the caller or a driver has set. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t control;
} FpMode;

/* Sets the default mode and returns the one to restore. A few cycles if it is set already. */
FpMode fp_mode_enter(void);
void fp_mode_leave(FpMode saved);
