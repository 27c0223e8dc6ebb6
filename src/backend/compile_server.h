/*
 * A driver's compiler may abort, crash or hang, so it runs in a subprocess: a compile server. One
 * starts for the first job, takes jobs one at a time, and is stopped when it fails or has been idle
 * for some seconds. Any thread may compile at any time.
 */
#pragma once

#include "backend/backend.h"
#include "os/subprocess.h"

typedef struct {
    const char *role;    /* names its servers' processes, in at most 15 characters */
    const char *name;    /* for messages */
    size_t setup_bytes;  /* of the plain data that tells a server what to compile for */
    int most_servers;    /* at a time */
    double wait_seconds; /* that a job spends on each busy server before it starts another */

    /* These run in the server. What `open` gives lasts as long as that does. */
    void *(*open)(const void *setup, bk_error *error);
    bool (*compile)(void *state, const CompileJob *job, Binary *binary, bk_error *error);
} DriverCompiler;

/* For a SUBPROCESS_ENTRY to call. It does not return in a server of this compiler. */
void compile_server_main(const DriverCompiler *compiler);

typedef enum {
    SERVED_WELL,
    SERVED_ERROR, /* a crash or a hang is BK_ERROR_COMPILE */
    SERVED_NOT    /* no server can be had, so it falls to the caller to compile */
} Served;

/* Equal setups, as bytes, share servers. */
Served compile_on_server(const DriverCompiler *compiler, const void *setup, const CompileJob *job,
                         Binary *binary, bk_error *error);

/* Frees what idle servers hold, such as their contexts on a GPU. */
void compile_servers_stop_idle(void);

/* Calls `visit` with the number of each server's process. */
void compile_servers_visit(void (*visit)(int process, void *user), void *user);
