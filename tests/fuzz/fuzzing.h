/* What the fuzz targets share. Each runs under libFuzzer, or under replay.c as an ordinary test. */
#pragma once

#include "beck/beck.h"
#include "support/folders.h"

/* A target's entry point. It returns 0, or aborts on finding a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) \
    ((condition) ? (void)0 : report_violation(__FILE__, __LINE__, #condition))
_Noreturn void report_violation(const char *file, int line, const char *condition);

/* A context of the interpreter that prints no errors. */
bk_context open_quietly(void);
/* A private folder that lasts until the process ends. */
const TestPath *scratch_folder(void);

/* Loads the bytes as a file. What loads must survive saving under `saved_name` and
 * loading again. */
void check_array_file(const uint8_t *data, size_t size, const char *saved_name);
