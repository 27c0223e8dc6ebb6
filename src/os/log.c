#include "os/log.h"

#include <stdatomic.h>
#include <stdio.h>

#include "os/settings.h"

enum { LEVEL_UNKNOWN = -1 };

static atomic_int current_level = LEVEL_UNKNOWN;

void log_set_level(LogLevel level) {
    atomic_store_explicit(&current_level, (int)level, memory_order_relaxed);
}

/* Not inlined, so that log_enabled needs no stack frame. */
static __attribute__((noinline)) int level_from_settings(void) {
    Settings settings;
    bk_error reported_by_bk_open;
    settings_get(&settings, &reported_by_bk_open);
    return (int)settings.log;
}

bool log_enabled(LogLevel level) {
    int current = atomic_load_explicit(&current_level, memory_order_relaxed);
    return (int)level <= (current == LEVEL_UNKNOWN ? level_from_settings() : current);
}

void log_line(LogLevel level, const char *format, ...) {
    if (!log_enabled(level))
        return;
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("beck: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}
