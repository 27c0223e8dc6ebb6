/* --profile */
#pragma once

/* Call before any context is opened. */
void profile_start(void);
/* A table on standard error, longest time first. Nothing if nothing ran. */
void profile_print(void);
