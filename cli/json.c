#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    int depth;
    bool started;
    bool after_value; /* so the next needs a comma */
} output;

/* The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0. */
static int sequence_length(const unsigned char *text) {
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xC0 || text[0] >= 0xF8)
        return 0;
    int length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

static void write_string(const char *string) {
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        int length = sequence_length(at);
        if (length) {
            fwrite(at, 1, (size_t)length, stdout);
            at += length - 1;
        } else if (*at == '"' || *at == '\\') {
            printf("\\%c", *at);
        } else if (*at < 0x20 || *at >= 0x7F) {
            printf("\\u%04x", *at >= 0x80 ? 0xFFFDU : *at);
        } else {
            putchar(*at);
        }
    }
    putchar('"');
}

static void begin_value(const char *key) {
    if (output.after_value)
        fputs(", ", stdout);
    if (key) {
        write_string(key);
        fputs(": ", stdout);
    }
    output.started = true;
    output.after_value = true;
}

static void begin_container(const char *key, char bracket) {
    begin_value(key);
    putchar(bracket);
    output.depth++;
    output.after_value = false;
}

static void end_container(char bracket) {
    putchar(bracket);
    output.after_value = true;
    if (--output.depth == 0)
        putchar('\n');
}

void json_begin_object(const char *key) {
    begin_container(key, '{');
}

void json_end_object(void) {
    end_container('}');
}

void json_begin_list(const char *key) {
    begin_container(key, '[');
}

void json_end_list(void) {
    end_container(']');
}

void json_string(const char *key, const char *value) {
    begin_value(key);
    if (value)
        write_string(value);
    else
        fputs("null", stdout);
}

void json_number(const char *key, double value) {
    begin_value(key);
    char text[32] = "null";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    fputs(text, stdout);
}

void json_integer(const char *key, int64_t value) {
    begin_value(key);
    printf("%" PRId64, value);
}

void json_bool(const char *key, bool value) {
    begin_value(key);
    fputs(value ? "true" : "false", stdout);
}

bool json_started(void) {
    return output.started;
}
