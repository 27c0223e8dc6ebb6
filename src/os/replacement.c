#include "os/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_ATTEMPTS = 100 };

#define OWN_DESCRIPTORS "/proc/self/fd"

/* Up to and including the last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

bool follow_links(char path[PATH_SIZE]) {
    for (int depth = 0; depth < MAX_LINKS; depth++) {
        char link[PATH_SIZE], next[PATH_SIZE];
        ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            return true;
        int kept = link[0] == '/' ? 0 : folder_length(path);
        if (!path_format(next, "%.*s%.*s", kept, path, (int)length, link))
            return false;
        memcpy(path, next, PATH_SIZE);
    }
    errno = ELOOP;
    return false;
}

static bool create_named(Replacement *file, mode_t mode) {
    file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file->descriptor >= 0;
}

static bool link_to(const Replacement *file, const char *name) {
    char source[PATH_SIZE];
    return path_format(source, OWN_DESCRIPTORS "/%d", file->descriptor) &&
           linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Finds a free name beside the target, for the open file or else for a new one. */
static bool take_temporary_name(Replacement *file, mode_t mode) {
    static atomic_uint serial;
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        if (path_format(file->temporary, "%.*s.beck-%d-%u.tmp", folder_length(file->target),
                        file->target, (int)getpid(), atomic_fetch_add(&serial, 1)) &&
            (file->descriptor >= 0 ? link_to(file, file->temporary) : create_named(file, mode)))
            return true;
        if (errno != EEXIST)
            break;
    }
    file->temporary[0] = '\0';
    return false;
}

/* A child, deaf to signals and in a group of its own, waits for this process to end, and then
 * removes the name. */
static void start_sweeper(Replacement *file) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        close(file->descriptor);
        if (read(ends[0], &(char){0}, 1) == 0)
            unlink(file->temporary);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[0]);
    if (child < 0) {
        close(ends[1]);
        return;
    }
    setpgid(child, child);
    file->sweeper = child;
    file->lifeline = ends[1];
}

static void stop_sweeper(const Replacement *file) {
    if (!file->sweeper)
        return;
    kill(file->sweeper, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(file->sweeper, NULL, 0));
    close(file->lifeline);
}

/* NFS and some other file systems have no files without names. */
static void create_new_file(Replacement *file, mode_t mode) {
    char folder[PATH_SIZE];
    if (access(OWN_DESCRIPTORS, X_OK) == 0 &&
        path_format(folder, "%.*s.", folder_length(file->target), file->target))
        file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (file->descriptor < 0 && take_temporary_name(file, mode))
        start_sweeper(file);
}

static int open_replacement(Replacement *file, const char *path) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return -1;
    if (!path_format(file->target, "%s", path) || !follow_links(file->target))
        return -1;
    create_new_file(file, exists ? 0600 : 0666);
    if (file->descriptor >= 0 && exists)
        fchmod(file->descriptor, old.st_mode & 0777);
    return file->descriptor;
}

static bool cannot_write(const Replacement *file, bk_error *error) {
    return FAIL(error, BK_ERROR_OUTPUT, "%s: cannot write: %s", file->name, strerror(errno));
}

bool replacement_begin(Replacement *file, const char *path, bk_error *error) {
    *file = (Replacement){.descriptor = -1, .name = path};
    file->descriptor = open_replacement(file, path);
    return file->descriptor >= 0 || cannot_write(file, error);
}

bool replacement_write(Replacement *file, const void *data, size_t bytes, bk_error *error) {
    return file_write_all(file->descriptor, data, bytes) || cannot_write(file, error);
}

/* A link cannot take an old file's place, so then the new one has a second name for an instant. */
static bool put_in_place(Replacement *file) {
    if (file->target[0] && !file->temporary[0] && !link_to(file, file->target) &&
        !take_temporary_name(file, 0))
        return false;
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return close(descriptor) == 0 &&
           (!file->temporary[0] || rename(file->temporary, file->target) == 0);
}

bool replacement_commit(Replacement *file, bk_error *error) {
    /* EINVAL comes from pipes, devices and file systems that have nothing to wait for. */
    if ((fsync(file->descriptor) == 0 || errno == EINVAL) && put_in_place(file)) {
        stop_sweeper(file);
        return true;
    }
    cannot_write(file, error);
    replacement_abandon(file);
    return false;
}

void replacement_abandon(Replacement *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary[0])
        unlink(file->temporary);
    stop_sweeper(file);
}

bool path_is_writable(const char *path, bk_error *error) {
    /* Opening and closing a pipe would tell its reader that the data had ended. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    Replacement file;
    if (!replacement_begin(&file, path, error))
        return false;
    replacement_abandon(&file);
    return true;
}
