#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_set_list(bk_error *error, bk_status status, const char *format, va_list arguments) {
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

void error_set(bk_error *error, bk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, status, format, arguments);
    va_end(arguments);
}

void error_prefix(bk_error *error, const char *format, ...) {
    bk_error prefix;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&prefix, error->status, format, arguments);
    va_end(arguments);
    strncat(prefix.message, error->message, sizeof prefix.message - 1 - strlen(prefix.message));
    *error = prefix;
}
