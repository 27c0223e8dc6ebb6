/* Writes the run's one JSON value to standard output. `key` is NULL outside an object. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void json_begin_object(const char *key);
void json_end_object(void);
void json_begin_list(const char *key);
void json_end_list(void);

/* Bytes that are not UTF-8 become U+FFFD, and a NULL string becomes null. */
void json_string(const char *key, const char *value);
/* With the digits that read back the same; null for NaN and the infinities. */
void json_number(const char *key, double value);
void json_integer(const char *key, int64_t value);
void json_bool(const char *key, bool value);

/* Whether anything has been written. */
bool json_started(void);
