#include "os/private_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { RENEWAL_SECONDS = 3600, FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC };

static bool has_trusted_owner(const struct stat *status) {
    return status->st_uid == geteuid() || status->st_uid == 0;
}

static bool is_private(const struct stat *status) {
    return has_trusted_owner(status) && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool make_folders(const char *path) {
    char partial[PATH_SIZE];
    if (!path_format(partial, "%s", path))
        return false;
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

FolderState private_folder_open(PrivateFolder *folder, const char *path, bool create,
                                bk_error *error) {
    folder->descriptor = open(path, FOLDER_FLAGS);
    if (folder->descriptor < 0 && errno == ENOENT && create && make_folders(path))
        folder->descriptor = open(path, FOLDER_FLAGS);
    if (folder->descriptor < 0) {
        int cause = errno;
        error_set(error, BK_ERROR_OUTPUT, "%s: %s", path, strerror(cause));
        return cause == ENOENT ? FOLDER_MISSING : FOLDER_UNREACHABLE;
    }
    struct stat status = {0};
    if (fstat(folder->descriptor, &status) == 0 && is_private(&status))
        return FOLDER_OPEN;
    private_folder_close(*folder);
    error_set(error, BK_ERROR_OUTPUT, "%s: %s", path,
              has_trusted_owner(&status) ? "other users can write to it (chmod go-w stops that)"
                                         : "it belongs to another user");
    return FOLDER_UNSAFE;
}

void private_folder_close(PrivateFolder folder) {
    close(folder.descriptor);
}

bool private_folder_is_writable(PrivateFolder folder) {
    return faccessat(folder.descriptor, ".", W_OK, AT_EACCESS) == 0;
}

void *private_folder_read(PrivateFolder folder, const char *name, size_t limit, size_t *bytes) {
    int file = openat(folder.descriptor, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return NULL;
    struct stat status;
    void *data = NULL;
    if (fstat(file, &status) == 0 && is_private(&status))
        data = file_read_open(file, limit, bytes);
    else
        errno = EPERM;
    if (data && time(NULL) - status.st_mtime > RENEWAL_SECONDS)
        futimens(file, NULL);
    close(file);
    return data;
}

/* There is no fsync, which would cost more than a compile: readers check what they get. */
bool private_folder_publish(PrivateFolder folder, const char *name, const void *data,
                            size_t bytes) {
    /* Containers that share a folder have the same thread ids, so the time is in the name too. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char draft[PATH_SIZE];
    if (!path_format(draft, "%s.%x-%lx", name, (unsigned)gettid(), (unsigned long)now.tv_nsec))
        return false;
    int file = openat(folder.descriptor, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0)
        return false;
    bool written = file_write_all(file, data, bytes);
    if (close(file) == 0 && written &&
        renameat(folder.descriptor, draft, folder.descriptor, name) == 0)
        return true;
    int cause = errno;
    unlinkat(folder.descriptor, draft, 0);
    errno = cause;
    return false;
}

static bool append_lines(int file, const char *heading, const char *lines) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || !is_private(&status)) {
        errno = EPERM;
        return false;
    }
    char last = '\n', *text;
    if (status.st_size > 0 && pread(file, &last, 1, status.st_size - 1) < 0)
        return false;
    int length = asprintf(&text, "%s%s",
                          !status.st_size ? heading
                          : last == '\n'  ? ""
                                          : "\n",
                          lines);
    if (length < 0)
        return false;
    bool written = file_write_all(file, text, (size_t)length);
    free(text);
    return written;
}

bool private_folder_append(PrivateFolder folder, const char *name, const char *heading,
                           const char *lines, bool waits) {
    int file = openat(folder.descriptor, name,
                      O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0644);
    if (file < 0)
        return false;
    bool written = append_lines(file, heading, lines) && (!waits || fdatasync(file) == 0);
    int cause = errno;
    close(file);
    errno = cause;
    return written;
}

bool private_folder_remove(PrivateFolder folder, const char *name) {
    return unlinkat(folder.descriptor, name, 0) == 0 || errno == ENOENT;
}

static bool add_file(FolderListing *listing, const char *name, const struct stat *status) {
    size_t count = listing->count;
    if ((count & (count - 1)) == 0) { /* full at each power of two */
        FolderFile *files = realloc(listing->files, (count ? 2 * count : 1) * sizeof *files);
        if (!files)
            return false;
        listing->files = files;
    }
    FolderFile *file = &listing->files[listing->count++];
    memcpy(file->name, name, strlen(name) + 1);
    file->bytes = (uint64_t)status->st_size;
    file->time = (double)status->st_mtim.tv_sec + 1e-9 * (double)status->st_mtim.tv_nsec;
    listing->bytes += file->bytes;
    return true;
}

static int compare_times(const void *a, const void *b) {
    const FolderFile *first = a, *second = b;
    return (first->time > second->time) - (first->time < second->time);
}

bool private_folder_list(PrivateFolder folder, const char *prefix, bool (*wanted)(const char *name),
                         FolderListing *listing) {
    *listing = (FolderListing){0};
    int descriptor = openat(folder.descriptor, ".", FOLDER_FLAGS);
    if (descriptor < 0)
        return false;
    DIR *stream = fdopendir(descriptor);
    if (!stream) {
        close(descriptor);
        return false;
    }
    bool complete = true;
    for (const struct dirent *entry; complete && (entry = readdir(stream));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strncmp(name, prefix, strlen(prefix)) == 0 && strlen(name) < FOLDER_NAME_SIZE &&
            wanted(name) && fstatat(descriptor, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            !S_ISDIR(status.st_mode))
            complete = add_file(listing, name, &status);
    }
    closedir(stream);
    if (!complete) {
        free(listing->files);
        *listing = (FolderListing){0};
    } else if (listing->count) {
        qsort(listing->files, listing->count, sizeof *listing->files, compare_times);
    }
    return complete;
}
