/*
 * The watchdog for compilers that run inside the process. A call that outlasts the job's
 * watchdog_seconds is a BK_ERROR_COMPILE. It is left running, so while errands_remain() a driver
 * must not be freed.
 */
#pragma once

#include "backend/backend.h"
#include "base/errand.h"

/* As in Backend, but they may hang. Loading counts too, since drivers finish compiling then. */
typedef struct {
    const char *name; /* of the compiler, for messages */
    bool (*compile)(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error);
    Program *(*load)(Driver *driver, const CompileJob *job, const Binary *binary, bk_error *error);
    void (*unload)(Driver *driver, Program *program);
} CompilerCalls;

bool watched_compile(const CompilerCalls *calls, Driver *driver, const CompileJob *job,
                     Binary *binary, bk_error *error);
Program *watched_load(const CompilerCalls *calls, Driver *driver, const CompileJob *job,
                      const Binary *binary, bk_error *error);
