#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

Text text_new(Arena *arena) {
    return (Text){arena, arena_allocate(arena, FIRST_CAPACITY), 0, FIRST_CAPACITY, 0};
}

static void reserve(Text *text, size_t more) {
    if (text->length + more < text->capacity)
        return;
    size_t capacity = 2 * (text->length + more);
    text->data = memcpy(arena_allocate(text->arena, capacity), text->data, text->length);
    text->capacity = capacity;
}

void text_append(Text *text, const char *data, size_t length) {
    reserve(text, length);
    memcpy(text->data + text->length, data, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
    if (length >= room) {
        reserve(text, length);
        vsnprintf(text->data + text->length, length + 1, format, again);
    }
    va_end(again);
    text->length += length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_line(Text *text, const char *format, ...) {
    if (format[0] == '}')
        text->indent--;
    for (int level = 0; level < text->indent; level++)
        text_add(text, "    ");
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
    if (text->length && text->data[text->length - 1] == '{')
        text->indent++;
    text_add(text, "\n");
}
