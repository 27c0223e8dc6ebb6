/* Files. Functions without a bk_error leave the cause of a failure in errno. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

enum { PATH_SIZE = 4096 };

/* Formats a path. False if it does not fit. */
bool path_format(char path[PATH_SIZE], const char *format, ...) PRINTF_LIKE(2);

/* Reads as much of a file as fits into a terminated string. */
bool file_read_start(const char *path, char *text, size_t size);
/* A regular file of at most `limit` bytes, from malloc and followed by a zero byte, or NULL. */
void *file_read(const char *path, size_t limit, size_t *bytes);
/* The same for an open file, from its start. */
void *file_read_open(int descriptor, size_t limit, size_t *bytes);
/* Writes everything, through interruptions. */
bool file_write_all(int descriptor, const void *data, size_t bytes);
/* Creates a file that only its owner may use. */
bool file_create(const char *path, const void *data, size_t bytes);

/* Extends a hash by what changes when a file is replaced: its real path, size, times and inode. */
Hash file_identity(Hash hash, const char *path);
/* The same for every file that matches a pattern of wildcards and braces below a folder. */
Hash files_identity(Hash hash, const char *folder, const char *pattern);
/* Finds one such file. */
bool file_find(const char *folder, const char *pattern, char path[PATH_SIZE]);

/* Makes a private folder for temporary files. */
bool scratch_folder_make(char path[PATH_SIZE], bk_error *error);
/* Removes it with the files in it. */
void scratch_folder_remove(const char *path);
