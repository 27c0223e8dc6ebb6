#include "os/shared_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/fp_mode.h"

SharedLibrary *shared_library_open(const char *name, bk_error *error) {
    /* A library linked with -ffast-math turns subnormals off as it loads. */
    FpMode mode = fp_mode_enter();
    void *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    fp_mode_enter();
    fp_mode_leave(mode);
    if (!handle)
        error_set(error, BK_ERROR_DEVICE, "%s", dlerror());
    return handle;
}

void shared_library_close(SharedLibrary *library) {
    dlclose(library);
}

/*
 * dlopen returns an earlier library of the same name, and descriptors are reused. So the name
 * spells out a hash of the content, in path components that lead nowhere. It has the process's
 * number because a debugger would take "self" for its own.
 */
static bool name_descriptor(int descriptor, uint64_t content, char path[PATH_SIZE]) {
    char process[32] = "", spelling[2 * 64 + 1] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        return false;
    char *end = spelling;
    for (int bit = 0; bit < 64; bit++)
        end = stpcpy(end, content >> bit & 1 ? "./" : "/");
    return path_format(path, "/proc/%s/fd/%s%d", process, spelling, descriptor);
}

static SharedLibrary *load_from_memory(const void *image, size_t bytes, bk_error *error) {
    int descriptor = memfd_create("beck-kernel", MFD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char path[PATH_SIZE];
    SharedLibrary *library = NULL;
    if (file_write_all(descriptor, image, bytes) &&
        name_descriptor(descriptor, hash_bytes(image, bytes).low, path))
        library = shared_library_open(path, error);
    close(descriptor);
    return library;
}

static SharedLibrary *load_from_scratch_file(const void *image, size_t bytes, bk_error *error) {
    char folder[PATH_SIZE], path[PATH_SIZE];
    if (!scratch_folder_make(folder, error))
        return NULL;
    SharedLibrary *library = NULL;
    if (path_format(path, "%s/kernel.so", folder) && file_create(path, image, bytes))
        library = shared_library_open(path, error);
    else
        error_set(error, BK_ERROR_DEVICE, "cannot write to %s: %s", folder, strerror(errno));
    scratch_folder_remove(folder);
    return library;
}

SharedLibrary *shared_library_load(const void *image, size_t bytes, bk_error *error) {
    /* Some systems have no /proc, or forbid executable memory files. */
    SharedLibrary *library = load_from_memory(image, bytes, error);
    return library ? library : load_from_scratch_file(image, bytes, error);
}

bool shared_library_bind(SharedLibrary *library, const Symbol *symbols, int count, void *functions,
                         bk_error *error) {
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FAIL(error, BK_ERROR_DEVICE, "it has no function %s", symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, (const void *)&address, sizeof address);
    }
    return true;
}

/* The path is absolute, since the library may be opened after a change of folder. */
static bool is_in_folder(const char *name, const char *folder, size_t length,
                         char path[PATH_SIZE]) {
    char here[PATH_SIZE] = "";
    bool is_relative = folder[0] != '/';
    return length && (!is_relative || getcwd(here, sizeof here)) &&
           path_format(path, "%s%s%.*s/%s", here, is_relative ? "/" : "", (int)length, folder,
                       name) &&
           access(path, R_OK) == 0;
}

bool shared_library_find(const char *name, const char *const *folders, int count,
                         char path[PATH_SIZE]) {
    for (const char *folder = secure_getenv("LD_LIBRARY_PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        if (is_in_folder(name, folder, length, path))
            return true;
        folder += length + (folder[length] == ':');
    }
    for (int i = 0; i < count; i++)
        if (folders[i] && is_in_folder(name, folders[i], strlen(folders[i]), path))
            return true;
    return false;
}

const char *shared_library_path(SharedLibrary *library) {
    struct link_map *map = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0 ? map->l_name : "";
}

const char *shared_library_holding(const void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : NULL;
}

typedef struct {
    void (*visit)(const char *path, void *user);
    void *user;
} Visitor;

static int visit_library(struct dl_phdr_info *library, size_t size, void *state) {
    (void)size;
    const Visitor *visitor = state;
    if (strchr(library->dlpi_name, '/'))
        visitor->visit(library->dlpi_name, visitor->user);
    return 0;
}

void shared_libraries_visit(void (*visit)(const char *path, void *user), void *user) {
    dl_iterate_phdr(visit_library, &(Visitor){visit, user});
}
