/* Stands in for libFuzzer in the ordinary tests: runs a target on each file of a folder. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzing.h"
#include "os/files.h"
#include "support/framework.h"

enum { MOST_CASE_BYTES = 1 << 20 };

static void replay(void **state) {
    size_t size = 0;
    uint8_t *data = file_read(*state, MOST_CASE_BYTES, &size);
    assert_non_null(data);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv) {
    char pattern[PATH_SIZE];
    glob_t cases;
    if (argc != 2 || !path_format(pattern, "%s/*", argv[1]) ||
        glob(pattern, 0, NULL, &cases) != 0) {
        fprintf(stderr, "usage: %s FOLDER, which holds at least one case\n", argv[0]);
        return 2;
    }
    struct CMUnitTest *tests = must_allocate(cases.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = strrchr(cases.gl_pathv[i], '/') + 1,
                                       .test_func = replay,
                                       .initial_state = cases.gl_pathv[i]};
    int failures = _cmocka_run_group_tests("cases", tests, cases.gl_pathc, NULL, NULL);
    free(tests);
    globfree(&cases);
    return failures != 0;
}
