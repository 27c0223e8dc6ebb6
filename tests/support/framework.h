/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Fails the running test at the caller's line. Unlike fail_msg, it is known not to return. */
#define fail_with(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
__attribute__((noreturn)) void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Skips the running test and says why. */
__attribute__((noreturn)) void skip_because(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

/* Zeroed memory to be freed with `free`. A test cannot go on without it, so failure ends it. */
void *must_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
