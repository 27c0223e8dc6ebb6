/* The environment. The program may change it between calls into the library, so a thread that works
 * in the meantime reads a copy. */
#pragma once

/* One piece of memory from malloc, or NULL. */
char **environment_copy(void);
/* From now on this thread sees only the copy, or with NULL, the process's own again. */
void environment_use(char *const *copy);

/* Each NAME=value, up to a NULL. */
const char *const *environment_variables(void);
/* As secure_getenv. */
const char *environment_value(const char *name);
