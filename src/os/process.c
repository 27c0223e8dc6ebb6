#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/numbers.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/threads.h"

#define SYSTEM_FOLDERS "/usr/bin:/bin"

static bool is_executable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Links stay unresolved, because compilers and their wrappers act on the name they are given. */
static bool make_absolute(const char *name, char path[PATH_SIZE]) {
    char here[PATH_SIZE];
    if (name[0] == '/')
        return path_format(path, "%s", name);
    return getcwd(here, sizeof here) && path_format(path, "%s/%s", here, name);
}

bool program_find(const char *name, const char *other_than, char path[PATH_SIZE]) {
    if (strchr(name, '/'))
        return make_absolute(name, path) && is_executable(path);
    const char *folders = environment_value("PATH");
    for (const char *folder = folders ? folders : SYSTEM_FOLDERS; *folder;) {
        size_t length = strcspn(folder, ":");
        if (folder[0] == '/' && path_format(path, "%.*s/%s", (int)length, folder, name) &&
            is_executable(path) && !(other_than && is_same_file(path, other_than)))
            return true;
        folder += length + (folder[length] == ':');
    }
    errno = ENOENT;
    return false;
}

char *tool_path_assignment(void) {
    const char *folders = environment_value("PATH");
    bool has_folders = folders && *folders;
    char *assignment;
    return asprintf(&assignment, "PATH=%s%s" SYSTEM_FOLDERS, has_folders ? folders : "",
                    has_folders ? ":" : "") < 0
               ? NULL
               : assignment;
}

static size_t count_strings(const char *const *strings) {
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

static bool is_assigned(const char *variable, const char *const *assignments, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(variable, assignments[i], strcspn(assignments[i], "=") + 1) == 0)
            return true;
    return false;
}

/* The array is from malloc; its strings are borrowed. */
static const char **child_environment(const char *const *assignments) {
    const char *const *own = environment_variables();
    size_t inherited = count_strings(own), assigned = count_strings(assignments);
    const char **variables = (const char **)calloc(inherited + assigned + 2, sizeof *variables);
    if (!variables)
        return NULL;
    memcpy((void *)variables, (const void *)assignments, assigned * sizeof *variables);
    variables[assigned++] = "LC_ALL=C";
    for (size_t i = 0, kept = assigned; i < inherited; i++)
        if (!is_assigned(own[i], variables, assigned))
            variables[kept++] = own[i];
    return variables;
}

/* These return an errno, or 0. */
static int hand_down(posix_spawn_file_actions_t *actions, const int *descriptors, int count) {
    int failure = 0;
    for (int i = 0; i < count && !failure; i++) {
        if (descriptors[i] < 0)
            failure = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
        else if (descriptors[i] != i)
            failure = posix_spawn_file_actions_adddup2(actions, descriptors[i], i);
    }
#if __GLIBC_PREREQ(2, 34)
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(actions, count);
#endif
    return failure;
}

static int spawn_in_own_group(const char *const *arguments,
                              const posix_spawn_file_actions_t *actions, const char **environment,
                              pid_t *child) {
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);
    failure = posix_spawn(child, arguments[0], actions, &attributes, (char *const *)arguments,
                          (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

int process_spawn(const char *const *arguments, const char *const *assignments,
                  const int *descriptors, int descriptor_count, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    const char **environment = child_environment(assignments);
    failure = environment ? hand_down(&actions, descriptors, descriptor_count) : ENOMEM;
    if (!failure)
        failure = spawn_in_own_group(arguments, &actions, environment, child);
    free((void *)environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int descriptor_set_aside(int descriptor) {
    if (descriptor < 0 || descriptor >= MAX_HANDED_DOWN)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, MAX_HANDED_DOWN);
    close(descriptor);
    return moved;
}

static int spawn(const Command *command, pid_t *child) {
    char tmpdir[PATH_SIZE];
    if (!path_format(tmpdir, "TMPDIR=%s", command->scratch_folder))
        return ENAMETOOLONG;
    int log = descriptor_set_aside(
        open(command->log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (log < 0)
        return errno;
    char *path = tool_path_assignment();
    const int streams[] = {-1, log, log};
    int failure = path ? process_spawn(command->arguments, (const char *[]){tmpdir, path, NULL},
                                       streams, COUNT_OF(streams), child)
                       : ENOMEM;
    free(path);
    close(log);
    return failure;
}

/* Polls, because SIGCHLD belongs to the host program, and a pipe stays open for as long as any
 * process that the host has forked meanwhile. */
static ProcessResult await_child(pid_t child, int watchdog_seconds) {
    const struct timespec interval = {.tv_nsec = 1000000};
    double deadline = clock_seconds() + watchdog_seconds;
    for (bool killed = false;;) {
        int status = 0;
        pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended != 0 && killed)
            return (ProcessResult){PROCESS_TIMED_OUT, 0};
        if (ended < 0)
            return (ProcessResult){PROCESS_VANISHED, 0};
        if (ended > 0)
            return WIFEXITED(status) ? (ProcessResult){PROCESS_EXITED, WEXITSTATUS(status)}
                                     : (ProcessResult){PROCESS_SIGNALLED, WTERMSIG(status)};
        if (!killed &&
            (thread_is_cancelled() || (watchdog_seconds > 0 && clock_seconds() > deadline))) {
            kill(-child, SIGKILL);
            killed = true;
        }
        nanosleep(&interval, NULL);
    }
}

ProcessResult process_run(const Command *command) {
    pid_t child = 0;
    int failure = spawn(command, &child);
    if (failure)
        return (ProcessResult){PROCESS_NOT_STARTED, failure};
    return await_child(child, command->watchdog_seconds);
}
