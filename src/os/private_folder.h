/*
 * A folder whose files can be trusted, because only this user and root can write them. It is held
 * open, so renaming a folder above it cannot put another in its place after the check.
 */
#pragma once

#include "os/files.h"

typedef struct {
    int descriptor;
} PrivateFolder;

typedef enum {
    FOLDER_OPEN,
    FOLDER_MISSING,
    FOLDER_UNREACHABLE,
    FOLDER_UNSAFE /* others can write to it */
} FolderState;

/* With `create`, makes it and the folders above it. Any state but the first sets the error. */
FolderState private_folder_open(PrivateFolder *folder, const char *path, bool create,
                                bk_error *error);
void private_folder_close(PrivateFolder folder);

/* The functions below leave the cause of a failure in errno. */
bool private_folder_is_writable(PrivateFolder folder);
/* As file_read, for a file that others cannot write. Renews its time if that is long past. */
void *private_folder_read(PrivateFolder folder, const char *name, size_t limit, size_t *bytes);
/* The file appears whole or not at all. Until then its name has a further suffix. */
bool private_folder_publish(PrivateFolder folder, const char *name, const void *data, size_t bytes);
/* Adds lines to a file in one write, so that processes can share it. A new file starts with
 * `heading`, and a last line that was cut short is ended first. Waits for the disk if asked to. */
bool private_folder_append(PrivateFolder folder, const char *name, const char *heading,
                           const char *lines, bool waits);
/* Succeeds too if the file has gone already. */
bool private_folder_remove(PrivateFolder folder, const char *name);

enum { FOLDER_NAME_SIZE = 80 };

typedef struct {
    char name[FOLDER_NAME_SIZE];
    uint64_t bytes;
    double time; /* of its last use, roughly, in seconds */
} FolderFile;

/* From malloc, and oldest first. */
typedef struct {
    FolderFile *files;
    size_t count;
    uint64_t bytes;
} FolderListing;

/* Lists the files whose names start with `prefix` and pass the test. */
bool private_folder_list(PrivateFolder folder, const char *prefix, bool (*wanted)(const char *name),
                         FolderListing *listing);
