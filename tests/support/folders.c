#include "support/folders.h"

#include "support/framework.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static TestPath join(const char *folder, const char *name) {
    TestPath path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        fail_with("the path of %s in %s is too long", name, folder);
    return path;
}

static const char *variable_or(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

TestPath path_in(const TestPath *folder, const char *name) {
    return join(folder->text, name);
}

TestPath outside_data(const char *name) {
    TestPath path = join(variable_or("BECK_TEST_DATA", "../shared/data"), name);
    if (access(path.text, R_OK) != 0)
        skip_because("there is no %s; set BECK_TEST_DATA", path.text);
    return path;
}

TestPath temporary_folder(void) {
    TestPath path = join(variable_or("TMPDIR", "/tmp"), "beck-test-XXXXXX");
    if (!mkdtemp(path.text))
        fail_with("cannot make %s: %s", path.text, strerror(errno));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void remove_folder(const TestPath *folder) {
    enum { MOST_OPEN_FOLDERS = 16 };
    if (nftw(folder->text, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        fail_with("cannot remove %s: %s", folder->text, strerror(errno));
}

TestPath write_test_file(const TestPath *folder, const char *name, const void *data, size_t bytes) {
    TestPath path = path_in(folder, name);
    FILE *file = fopen(path.text, "wb");
    if (!file)
        fail_with("cannot open %s: %s", path.text, strerror(errno));
    size_t written = fwrite(data, 1, bytes, file);
    if (fclose(file) != 0 || written != bytes)
        fail_with("cannot write %s: %s", path.text, strerror(errno));
    return path;
}
