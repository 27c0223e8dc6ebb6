/*
 * The way into the runtime for every call that may reach a driver. When the process exits, drivers
 * run destructors that crash on calls and kernels still under way. So an exit first lets the calls
 * in progress end and the queues drain, and holds other threads back while the process goes.
 */
#pragma once

#include "base/fp_mode.h"

/* Also sets the default floating-point mode. Calls may nest. */
FpMode runtime_enter(void);
void runtime_leave(FpMode mode);

/* Call when a driver has been opened. */
void runtime_watch_exit(void);
