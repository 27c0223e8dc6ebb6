#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/decimal.h"
#include "base/json_escape.h"

static struct {
    int depth;
    bool started;
    bool after_value; /* so the next needs a comma */
} output;

static void write_string(const char *string) {
    putchar('"');
    while (*string)
        fputs(json_escape_next(&string).text, stdout);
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
    char text[DECIMAL_TEXT_SIZE] = "null";
    if (isfinite(value))
        decimal_format(value, text);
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
