/* The system's C compiler, as a way from kernel source to a shared object. */
#pragma once

#include "backend/backend.h"
#include "os/files.h"
#include "os/host.h"

typedef struct {
    char path[PATH_SIZE];
    Processor processor; /* what it compiles for */
} Compiler;

/* Neither of these starts a process. The error says what to install or set. */
bool compiler_find(Compiler *compiler, bk_error *error);
Hash compiler_identity(const Compiler *compiler);

bool compiler_run(const Compiler *compiler, const CompileJob *job, Binary *binary, bk_error *error);
/* The command that makes kernel.so of kernel.c, a word to a line. */
void compiler_describe(const Compiler *compiler, const CompileJob *job, Text *lines);
