/* Other programs: finding and running them. No shell is involved. */
#pragma once

#include <sys/types.h>

#include "os/files.h"

/*
 * Finds an executable file: `name` itself if it has a slash, else in the absolute folders of PATH,
 * passing over any that is the same file as `other_than`, which may be NULL. Sets errno on failure.
 */
bool program_find(const char *name, const char *other_than, char path[PATH_SIZE]);
/* "PATH=...", from malloc, or NULL. It ends with the system's folders, so that a compiler finds its
 * assembler and linker even if the program has no PATH. */
char *tool_path_assignment(void);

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
    PROCESS_TIMED_OUT,   /* or its thread was cancelled */
    PROCESS_VANISHED     /* it ended, but the host program ignores SIGCHLD or took the status */
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int code;
} ProcessResult;

enum { MAX_HANDED_DOWN = 5 };

/*
 * Starts a program in the C locale and in a process group of its own, with each NAME=value up to a
 * NULL in its environment. It gets the listed descriptors as its 0, 1, 2 and so on, with -1 for
 * /dev/null, and no others. Returns an errno, or 0.
 */
int process_spawn(const char *const *arguments, const char *const *assignments,
                  const int *descriptors, int descriptor_count, pid_t *child);
/* Moves a descriptor to where neither that nor a stream which the program has closed can get in its
 * way. Gives -1 on failure, or for -1. */
int descriptor_set_aside(int descriptor);
/* Runs the command in the C locale, with the PATH for tools, and waits for it. */
ProcessResult process_run(const Command *command);
