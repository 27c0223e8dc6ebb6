/* Outside data and temporary folders. */
#pragma once

#include <stddef.h>

typedef struct {
    char text[1024];
} TestPath;

TestPath path_in(const TestPath *folder, const char *name);

/* A file or folder under BECK_TEST_DATA, by default ../shared/data. Skips the test without it. */
TestPath outside_data(const char *name);

/* A new, empty folder under TMPDIR. */
TestPath temporary_folder(void);
/* Removes a folder with all that it holds. */
void remove_folder(const TestPath *folder);

/* Writes a file in a folder and returns its path. */
TestPath write_test_file(const TestPath *folder, const char *name, const void *data, size_t bytes);
