/* What commands share: messages, the context and its errors and counters. */
#pragma once

#include "beck/beck.h"

#include "command.h"

/* Writes "beck: " and one line to standard error. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Drops all later output and complaints. */
bool fall_silent(void);
/* The latest such line, which is also the JSON value of a command that fails without one. */
const char *last_complaint(void);

/* Opens a context that keeps its errors for close_context. If the device cannot be used, complains
 * and returns false, for which the status is EXIT_USAGE. */
bool open_context(const char *device, bk_context *cx);
/* The same for a context that has just been opened. */
bool check_opened(bk_context cx, const char *device);
/* Whether open_context succeeds. */
bool can_open(const char *device);
/* Closes the context. If it held an error, complains of it and returns the status that fits. */
ExitStatus close_context(bk_context cx);

/* The path for bk_load, where "-" stands for standard input. */
const char *input_path(const char *operand);

/* A result of bk_hash as 16 hexadecimal digits. */
typedef struct {
    char text[17];
} HashText;

HashText hash_text(uint64_t hash);

/* Writes the context's counters as the "stats" member of the open JSON object. */
void json_stats(bk_context cx);
