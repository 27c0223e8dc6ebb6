#include "base/writable.h"

#include <sys/stat.h>

#include "base/files.h"

bool path_is_writable(const char *path, bk_error *error) {
    /* Opening and closing a pipe would tell its reader that the data had ended. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    Replacement file;
    if (!replacement_begin(&file, path, error))
        return false;
    replacement_abandon(&file);
    return true;
}
