#include "support/framework.h"

#include <stdio.h>
#include <stdlib.h>

/* Counters must not depend on how fast a compiler is. The tests of that ask for the default. */
__attribute__((constructor)) static void wait_for_compilers(void) {
    setenv("BECK_COMPILE", "wait", 0);
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void skip_because(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("skipped: ", stdout);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    skip();
    abort();
}

void *must_allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size > 0 ? size : 1);
    if (!memory)
        fail_with("no memory for %zu items of %zu bytes", count, size);
    return memory;
}
