/* What the scheduler's tests share. */
#pragma once

#include "base/error.h"
#include "base/numbers.h"
#include "support/support.h"

/* Drivers stay loaded and devices stay lost, so each of these runs in a fork of a process that has
 * touched none. */
#define ISOLATED(test) ((struct CMUnitTest){#test, run_isolated, NULL, NULL, &(Isolated){test}})

typedef struct {
    void (*run)(void);
} Isolated;

void run_isolated(void **state);
/* Skips a test, isolated or not. */
_Noreturn void skip_for_lack_of(const char *what);

/* Puts a device file in force. */
void use_device_file(const char *format, ...) PRINTF_LIKE(1);
/* A context that opened well and prints no errors. */
bk_context open_quietly(const char *device);
/* Data on the host with every element `value`. */
bk_array host_floats(bk_context cx, int64_t count, float value);
/* Releases `x` and computes x * 1 + 1, in its memory if that is free. */
bk_array advance(bk_array x);
/* Every element of an f32 array is `value`. */
void assert_all(bk_array x, float value);

/* Collects standard error between the two calls. */
void capture_begin(void);
const char *capture_end(void);
int occurrences(const char *text, const char *words);
