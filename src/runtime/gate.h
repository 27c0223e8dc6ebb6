/*
 * The way into the runtime for every call that may reach a driver. When the process exits, drivers
 * run destructors that crash on calls and kernels still under way. So the gate first lets the calls
 * in progress end and the queues drain, and holds other threads back while the process goes.
 */
#pragma once

#include "base/fp_mode.h"

/* Also sets the default floating-point mode. Calls may nest. */
FpMode gate_enter(void);
void gate_leave(FpMode mode);

/* Call when a driver has been opened. */
void gate_watch_exit(void);
