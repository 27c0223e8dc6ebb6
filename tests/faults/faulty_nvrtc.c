/*
 * A stand-in for NVRTC, of the version in FAULT_NVRTC, such as 1102. A source that names a kind of
 * FAULT_BUILD strikes with it. Its binary is text: its process's number, then its options.
 */
#include "fatal_build.h"

enum { OK, INVALID_OPTION = 5, TEXT_SIZE = 1024 };

typedef struct {
    char source[TEXT_SIZE], binary[TEXT_SIZE];
} Program;

static int version(void) {
    const char *given = getenv("FAULT_NVRTC");
    return given ? (int)strtol(given, NULL, 10) : 1300;
}

const char *nvrtcGetErrorString(unsigned result) {
    return result == INVALID_OPTION ? "NVRTC_ERROR_INVALID_OPTION" : "NVRTC_ERROR";
}

unsigned nvrtcVersion(int *major, int *minor) {
    *major = version() / 100;
    *minor = version() % 100;
    return OK;
}

unsigned nvrtcGetNumSupportedArchs(int *count) {
    *count = version() < 1108 ? 3 : 4;
    return OK;
}

unsigned nvrtcGetSupportedArchs(int *architectures) {
    static const int known[] = {75, 80, 86, 90};
    int count;
    nvrtcGetNumSupportedArchs(&count);
    memcpy(architectures, known, (size_t)count * sizeof *known);
    return OK;
}

unsigned nvrtcCreateProgram(Program **program, const char *source, const char *name, int count,
                            const char *const *headers, const char *const *names) {
    (void)name, (void)count, (void)headers, (void)names;
    *program = calloc(1, sizeof **program);
    if (!*program)
        abort();
    snprintf((*program)->source, TEXT_SIZE, "%s", source);
    return OK;
}

unsigned nvrtcCompileProgram(Program *program, int count, const char *const *options) {
    strike_if_fatal(program->source);
    char *end = program->binary + sprintf(program->binary, "%d", (int)getpid());
    for (int i = 0; i < count; i++) {
        if ((strcmp(options[i], "--minimal") == 0 && version() < 1204) ||
            (strcmp(options[i], "--no-cache") == 0 && version() < 1209))
            return INVALID_OPTION;
        end += sprintf(end, " %s", options[i]);
    }
    return OK;
}

#define DEFINE_GETTERS(name, text)                                         \
    unsigned nvrtcGet##name##Size(const Program *program, size_t *bytes) { \
        (void)program;                                                     \
        *bytes = strlen(text) + 1;                                         \
        return OK;                                                         \
    }                                                                      \
    unsigned nvrtcGet##name(const Program *program, char *to) {            \
        (void)program;                                                     \
        memcpy(to, text, strlen(text) + 1);                                \
        return OK;                                                         \
    }
DEFINE_GETTERS(ProgramLog, "")
DEFINE_GETTERS(CUBIN, program->binary)
DEFINE_GETTERS(PTX, program->binary)

unsigned nvrtcDestroyProgram(Program **program) {
    free(*program);
    return OK;
}
