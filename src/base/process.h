/* Other programs: finding and running them. No shell is involved. */
#pragma once

#include <spawn.h>

#include "base/files.h"

/*
 * Finds an executable file: `name` itself if it has a slash, else in the absolute folders of PATH,
 * passing over any that is the same file as `other_than`, which may be NULL. Sets errno on failure.
 */
bool program_find(const char *name, const char *other_than, char path[PATH_SIZE]);

typedef struct {
    const char *const *arguments; /* from the program's path to a NULL */
    const char *scratch_folder;   /* becomes its TMPDIR */
    const char *log_path;         /* receives all that it prints */
    int watchdog_seconds;         /* then it is killed, with all that it started; 0 for never */
} Command;

typedef enum {
    PROCESS_NOT_STARTED, /* the code is an errno */
    PROCESS_EXITED,      /* the code is its status */
    PROCESS_SIGNALLED,   /* the code is the signal */
    PROCESS_TIMED_OUT,
    PROCESS_VANISHED /* it ended, but the host program ignores SIGCHLD or took the status */
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int code;
} ProcessResult;

/* Starts a program in the C locale and in a process group of its own, with one more NAME=value in
 * its environment. Returns an errno, or 0. */
int process_spawn(const char *const *arguments, const posix_spawn_file_actions_t *actions,
                  const char *assignment, pid_t *child);
/* Runs the command in the C locale and waits for it. */
ProcessResult process_run(const Command *command);
