#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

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
    const char *folders = secure_getenv("PATH");
    for (const char *folder = folders ? folders : "/usr/bin:/bin"; *folder;) {
        size_t length = strcspn(folder, ":");
        if (folder[0] == '/' && path_format(path, "%.*s/%s", (int)length, folder, name) &&
            is_executable(path) && !(other_than && is_same_file(path, other_than)))
            return true;
        folder += length + (folder[length] == ':');
    }
    errno = ENOENT;
    return false;
}

static bool has_same_name(const char *variable, const char *assignment) {
    return strncmp(variable, assignment, strcspn(assignment, "=") + 1) == 0;
}

/* The array is from malloc; its strings are borrowed. */
static const char **child_environment(const char *assignment) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char **variables = (const char **)calloc(count + 3, sizeof *variables);
    if (!variables)
        return NULL;
    size_t kept = 0;
    variables[kept++] = "LC_ALL=C";
    variables[kept++] = assignment;
    for (size_t i = 0; i < count; i++)
        if (!has_same_name(environ[i], variables[0]) && !has_same_name(environ[i], assignment))
            variables[kept++] = environ[i];
    return variables;
}

/* These return an errno, or 0. */
static int redirect_streams(posix_spawn_file_actions_t *actions, const char *log_path) {
    int failure = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log_path,
                                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return failure ? failure
                   : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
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

int process_spawn(const char *const *arguments, const posix_spawn_file_actions_t *actions,
                  const char *assignment, pid_t *child) {
    const char **environment = child_environment(assignment);
    int failure = environment ? spawn_in_own_group(arguments, actions, environment, child) : ENOMEM;
    free((void *)environment);
    return failure;
}

static int spawn(const Command *command, pid_t *child) {
    char tmpdir[PATH_SIZE];
    if (!path_format(tmpdir, "TMPDIR=%s", command->scratch_folder))
        return ENAMETOOLONG;
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = redirect_streams(&actions, command->log_path);
    if (!failure)
        failure = process_spawn(command->arguments, &actions, tmpdir, child);
    posix_spawn_file_actions_destroy(&actions);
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
        if (!killed && watchdog_seconds > 0 && clock_seconds() > deadline) {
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
