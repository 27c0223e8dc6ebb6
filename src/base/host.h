/* The processors of this machine. */
#pragma once

/* How many the process may use: its affinity, capped by its container's quota. At least 1. */
int host_processors(void);
