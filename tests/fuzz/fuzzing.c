#include "fuzzing.h"

#include <stdio.h>
#include <stdlib.h>

/* The library sees a tiny machine, so that no input can spend long on a large array. */
enum { MACHINE_BYTES = 1 << 20, LARGEST_ARRAY_BYTES = 64 << 10 };

uint64_t small_memory_bytes(void) __asm__("__wrap_host_memory_bytes");
void *allocate_few_pages(size_t bytes) __asm__("__wrap_pages_allocate");
void *allocate_any_pages(size_t bytes) __asm__("__real_pages_allocate");

uint64_t small_memory_bytes(void) {
    return MACHINE_BYTES;
}

void *allocate_few_pages(size_t bytes) {
    return bytes <= LARGEST_ARRAY_BYTES ? allocate_any_pages(bytes) : NULL;
}

void report_violation(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

bk_context open_quietly(void) {
    bk_context cx = bk_open("ref");
    REQUIRE(bk_check(cx) == BK_OK);
    bk_on_error(cx, NULL, NULL);
    return cx;
}

static TestPath scratch;

static void remove_scratch(void) {
    remove_folder(&scratch);
}

const TestPath *scratch_folder(void) {
    if (!scratch.text[0]) {
        scratch = temporary_folder();
        atexit(remove_scratch);
    }
    return &scratch;
}
