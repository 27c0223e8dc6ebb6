/* What the back ends share. */
#pragma once

#include "backend/backend.h"

/* Marks `device` unusable, and names it unless `id` is NULL. Returns 1, for enumerate to return. */
int device_unusable(DeviceInfo *device, const char *id, const char *format, ...) PRINTF_LIKE(3);
/* Words the reason of a usable device from what its Target lacks. */
void device_explain_gaps(DeviceInfo *device);
/* Copies as much as fits. */
void device_set_text(char text[DEVICE_TEXT_SIZE], const char *value);

/* Sets BK_ERROR_COMPILE, with the log from its first error on. `log` may be NULL. */
void report_compile_error(bk_error *error, const char *summary, const char *log);

/* Extends a hash by strings up to a NULL. */
Hash hash_extend_strings(Hash hash, const char *const *strings);
/* Extends a hash by the values of the environment variables that are listed up to a NULL. */
Hash hash_extend_variables(Hash hash, const char *const *names);

/* A GPU driver's threads and mappings do not survive a fork, and calling it then can hang.
 * `generation` is the fork_generation in which it was loaded. */
bool check_not_forked(unsigned generation, const char *driver, bk_error *error);
