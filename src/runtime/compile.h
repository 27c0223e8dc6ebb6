/* From source to a loaded program, by way of the disk cache or a compiler. */
#pragma once

#include "runtime/device.h"

typedef struct {
    CompileJob job;
    Program *program; /* NULL if it failed, or was given up because another did */
    bool was_compiled;
} Compilation;

/* Compilers run side by side. The error is that of the first to fail. */
bool compile_all(Device *device, int count, Compilation *compilations, bk_error *error);
