#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"

enum { MAX_LINKS = 40, MAX_NAME_ATTEMPTS = 100 };

bool path_format(char path[PATH_SIZE], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_SIZE, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_SIZE)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Returns the count read, which is less only at the end of the file or after an error. */
static size_t read_up_to(int descriptor, void *data, size_t bytes) {
    size_t done = 0;
    while (done < bytes) {
        ssize_t count = read(descriptor, (char *)data + done, bytes - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            break;
    }
    return done;
}

bool file_read_start(const char *path, char *text, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    text[read_up_to(descriptor, text, size - 1)] = '\0';
    close(descriptor);
    return true;
}

void *file_read_open(int descriptor, size_t limit, size_t *bytes) {
    struct stat status;
    char *data = NULL;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        errno = EINVAL;
    else if ((size_t)status.st_size > limit)
        errno = EFBIG;
    else
        data = malloc((size_t)status.st_size + 1);
    if (data) {
        *bytes = read_up_to(descriptor, data, (size_t)status.st_size);
        data[*bytes] = '\0';
    }
    return data;
}

void *file_read(const char *path, size_t limit, size_t *bytes) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    void *data = file_read_open(descriptor, limit, bytes);
    close(descriptor);
    return data;
}

bool file_write_all(int descriptor, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t count = write(descriptor, (const char *)data + done, bytes - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool file_create(const char *path, const void *data, size_t bytes) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    bool written = file_write_all(descriptor, data, bytes);
    return close(descriptor) == 0 && written;
}

Hash file_identity(Hash hash, const char *path) {
    char real[PATH_SIZE];
    struct stat status;
    if (!realpath(path, real) || stat(real, &status) != 0)
        return hash;
    int64_t facts[] = {status.st_size,         (int64_t)status.st_ino, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec,  status.st_ctim.tv_nsec};
    return hash_extend(hash_extend_string(hash, real), facts, sizeof facts);
}

/* Wildcards in the folder's own name stand for themselves. */
static bool match_below(const char *folder, const char *pattern, glob_t *found) {
    char escaped[PATH_SIZE], full[PATH_SIZE];
    size_t length = 0;
    for (; *folder && length < PATH_SIZE - 2; folder++) {
        if (strchr("*?[{}\\", *folder))
            escaped[length++] = '\\';
        escaped[length++] = *folder;
    }
    escaped[length] = '\0';
    return path_format(full, "%s/%s", escaped, pattern) &&
           glob(full, GLOB_BRACE | GLOB_NOSORT, NULL, found) == 0;
}

bool file_find(const char *folder, const char *pattern, char path[PATH_SIZE]) {
    glob_t found;
    if (!match_below(folder, pattern, &found))
        return false;
    bool fits = path_format(path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return fits;
}

Hash files_identity(Hash hash, const char *folder, const char *pattern) {
    glob_t found;
    if (!match_below(folder, pattern, &found))
        return hash;
    Hash sum = {0, 0}; /* needs no sorting, which would depend on the locale */
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Hash one = file_identity(hash, found.gl_pathv[i]);
        sum = (Hash){sum.low + one.low, sum.high + one.high};
    }
    globfree(&found);
    return sum;
}

bool scratch_folder_make(char path[PATH_SIZE], bk_error *error) {
    const char *places[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (int i = 0; i < COUNT_OF(places); i++)
        if (places[i] && places[i][0] == '/' && path_format(path, "%s/beck-XXXXXX", places[i]) &&
            mkdtemp(path))
            return true;
    return FAIL(error, BK_ERROR_OUTPUT,
                "cannot make a temporary folder (%s): set TMPDIR to a writable one",
                strerror(errno));
}

void scratch_folder_remove(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

/* Up to and including the last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this reaches the place of a file that does not exist yet. */
static bool follow_links(char path[PATH_SIZE]) {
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

static int create_temporary(Replacement *file, mode_t mode) {
    static atomic_uint serial;
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        if (!path_format(file->temporary, "%.*s.beck-%d-%u.tmp", folder_length(file->target),
                         file->target, (int)getpid(), atomic_fetch_add(&serial, 1)))
            return -1;
        int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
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
    int descriptor = create_temporary(file, exists ? 0600 : 0666);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

static bool cannot_write(const Replacement *file, bk_error *error) {
    return FAIL(error, BK_ERROR_OUTPUT, "%s: cannot write: %s", file->name, strerror(errno));
}

bool replacement_begin(Replacement *file, const char *path, bk_error *error) {
    file->name = path;
    file->temporary[0] = '\0';
    file->descriptor = open_replacement(file, path);
    return file->descriptor >= 0 || cannot_write(file, error);
}

bool replacement_write(Replacement *file, const void *data, size_t bytes, bk_error *error) {
    return file_write_all(file->descriptor, data, bytes) || cannot_write(file, error);
}

static bool close_and_rename(Replacement *file) {
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return close(descriptor) == 0 &&
           (!file->temporary[0] || rename(file->temporary, file->target) == 0);
}

bool replacement_commit(Replacement *file, bk_error *error) {
    /* EINVAL comes from pipes, devices and file systems that have nothing to wait for. */
    if ((fsync(file->descriptor) == 0 || errno == EINVAL) && close_and_rename(file))
        return true;
    cannot_write(file, error);
    replacement_abandon(file);
    return false;
}

void replacement_abandon(Replacement *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary[0])
        unlink(file->temporary);
}
