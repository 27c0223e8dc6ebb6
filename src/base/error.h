/* How the library's internals fail: fill in a bk_error and return false or NULL. */
#pragma once

#include <stdarg.h>

#include "beck/types.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void error_set(bk_error *error, bk_status status, const char *format, ...) PRINTF_LIKE(3);
void error_set_list(bk_error *error, bk_status status, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
/* Puts context in front of the message. */
void error_prefix(bk_error *error, const char *format, ...) PRINTF_LIKE(2);

static inline bool failed(void) {
    return false;
}

/* For `return FAIL(error, ...)`. A macro, so that analysers see that it is always false. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), failed())
#define FAIL_NO_MEMORY(error) FAIL(error, BK_ERROR_MEMORY, "out of host memory")
