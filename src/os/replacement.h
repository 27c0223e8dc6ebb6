/*
 * Replacing a file all at once. New content goes to a file without a name, which a commit puts in
 * the target's place, so a process that is killed leaves nothing behind. The target keeps its
 * permissions, a symbolic link is followed, and a pipe or device is simply written to.
 * Errors are BK_ERROR_OUTPUT and name the path.
 */
#pragma once

#include <sys/types.h>

#include "os/files.h"

typedef struct {
    int descriptor;
    const char *name;          /* the caller's string, for messages */
    char target[PATH_SIZE];    /* empty when writing to the file itself */
    char temporary[PATH_SIZE]; /* the new content's name, if it has one */
    pid_t sweeper;             /* removes that name should this process die, or 0 */
    int lifeline;              /* the pipe whose closing tells it so */
} Replacement;

/* After success, exactly one of commit and abandon must follow. */
bool replacement_begin(Replacement *file, const char *path, bk_error *error);
/* Not buffered. */
bool replacement_write(Replacement *file, const void *data, size_t bytes, bk_error *error);
/* Waits for the disk first, so that a crash cannot lose both versions. Cleans up if it fails. */
bool replacement_commit(Replacement *file, bk_error *error);
void replacement_abandon(Replacement *file);

/* Fails as replacement_begin would, without touching the file. */
bool path_is_writable(const char *path, bk_error *error);

/* Where a file written to `path` would be. Unlike realpath, this needs no file to be there yet. */
bool follow_links(char path[PATH_SIZE]);
