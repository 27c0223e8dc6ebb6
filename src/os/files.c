#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "os/environment.h"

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
    const char *places[] = {environment_value("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (int i = 0; i < COUNT_OF(places); i++)
        if (places[i] && places[i][0] == '/' && path_format(path, "%s/beck-XXXXXX", places[i]) &&
            mkdtemp(path))
            return true;
    return FAIL(error, BK_ERROR_OUTPUT,
                "cannot make a temporary folder (%s): set TMPDIR to a writable one",
                strerror(errno));
}

/* A process that has just been killed may still be making one last file. */
void scratch_folder_remove(const char *path) {
    for (int attempts = 0; attempts < 3; attempts++) {
        DIR *folder = opendir(path);
        if (!folder)
            return;
        for (const struct dirent *entry; (entry = readdir(folder));)
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
        if (rmdir(path) == 0)
            return;
    }
}
