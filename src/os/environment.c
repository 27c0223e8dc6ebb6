#include "os/environment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static _Thread_local char *const *own;

const char *const *environment_variables(void) {
    static char *const none[] = {NULL};
    return (const char *const *)(own ? own : environ ? environ : none);
}

char **environment_copy(void) {
    const char *const *variables = environment_variables();
    size_t count = 0, text_bytes = 0;
    while (variables[count])
        text_bytes += strlen(variables[count++]) + 1;
    char **copy = (char **)calloc(1, (count + 1) * sizeof *copy + text_bytes);
    if (!copy)
        return NULL;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, variables[i]) + 1;
    }
    return copy;
}

void environment_use(char *const *copy) {
    own = copy;
}

const char *environment_value(const char *name) {
    if (!own)
        return secure_getenv(name);
    size_t length = strlen(name);
    for (char *const *variable = own; *variable && !getauxval(AT_SECURE); variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}
