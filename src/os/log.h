/* Messages to standard error, by the `log` setting. */
#pragma once

#include "base/error.h"

typedef enum {
    LOG_OFF,
    LOG_WARNINGS, /* the default */
    LOG_PLANS,    /* also plans, placements and compiles */
    LOG_COPIES,   /* also every copy and launch */
    LOG_SOURCE    /* also kernel source */
} LogLevel;

bool log_enabled(LogLevel level);
/* Writes "beck: " and one line, if `level` is enabled. */
void log_line(LogLevel level, const char *format, ...) PRINTF_LIKE(2);

/* For the settings, which keep the level current. */
void log_set_level(LogLevel level);
