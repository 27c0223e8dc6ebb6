/* Shared libraries, loaded at run time. Loading leaves the floating-point mode as it was. */
#pragma once

#include "os/files.h"

typedef struct SharedLibrary SharedLibrary;

/* Takes a path, or a name for the system to search for. Errors are BK_ERROR_DEVICE. */
SharedLibrary *shared_library_open(const char *name, bk_error *error);
/* Loads the content of a library's file. */
SharedLibrary *shared_library_load(const void *image, size_t bytes, bk_error *error);
void shared_library_close(SharedLibrary *library);

/* A function, and where in a struct its pointer goes. */
typedef struct {
    const char *name;
    size_t offset;
} Symbol;

/* Fills in the struct. A missing function is an error that names it. */
bool shared_library_bind(SharedLibrary *library, const Symbol *symbols, int count, void *functions,
                         bk_error *error);

/* Finds a library's file without loading it: in LD_LIBRARY_PATH, then in the listed folders, of
 * which any may be NULL. */
bool shared_library_find(const char *name, const char *const *folders, int count,
                         char path[PATH_SIZE]);
/* The file that a loaded library came from. */
const char *shared_library_path(SharedLibrary *library);
/* The file of the loaded library that holds an address, or NULL. */
const char *shared_library_holding(const void *address);
/* Calls `visit` with the file of each loaded library. It must not load or unload any. */
void shared_libraries_visit(void (*visit)(const char *path, void *user), void *user);
