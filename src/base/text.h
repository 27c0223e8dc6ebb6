/* Text that grows in an arena. */
#pragma once

#include <stdarg.h>

#include "base/arena.h"

typedef struct {
    Arena *arena;
    char *data; /* always terminated */
    size_t length, capacity;
    int indent; /* of text_line, in levels */
} Text;

Text text_new(Arena *arena);
void text_append(Text *text, const char *data, size_t length);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
__attribute__((format(printf, 2, 0))) void text_format_list(Text *text, const char *format,
                                                            va_list arguments);
/* One line of code. A closing brace at its start and an opening one at its end set the indent. */
void text_line(Text *text, const char *format, ...) PRINTF_LIKE(2);
