/* Files: reading small ones, and replacing one so that readers see the old or the new, whole. */
#pragma once

#include "base/error.h"

enum { PATH_SIZE = 4096 };

/* Formats a path. False if it does not fit. */
bool path_format(char path[PATH_SIZE], const char *format, ...) PRINTF_LIKE(2);

/* Reads as much of a file as fits into a terminated string. */
bool file_read_start(const char *path, char *text, size_t size);
/* Writes everything, through interruptions. Sets errno on failure. */
bool file_write_all(int descriptor, const void *data, size_t bytes);

/*
 * New content goes to a file beside the target, which a commit renames over it. The target keeps
 * its permissions, a symbolic link is followed, and a pipe or device is simply written to.
 * Errors are BK_ERROR_OUTPUT and name the path.
 */
typedef struct {
    int descriptor;
    const char *name; /* the caller's string, for messages */
    char target[PATH_SIZE];
    char temporary[PATH_SIZE]; /* empty when writing to the target itself */
} Replacement;

/* After success, exactly one of commit and abandon must follow. */
bool replacement_begin(Replacement *file, const char *path, bk_error *error);
/* Not buffered. */
bool replacement_write(Replacement *file, const void *data, size_t bytes, bk_error *error);
/* Waits for the disk first, so that a crash cannot lose both versions. Cleans up if it fails. */
bool replacement_commit(Replacement *file, bk_error *error);
void replacement_abandon(Replacement *file);
