/* A failure as one C file that needs nothing of Beck. */
#pragma once

#include "verify/shrink.h"

/* Of the inputs that it holds. */
enum { MAX_REPRODUCER_BYTES = 16 << 20 };

/*
 * Writes it in a new temporary folder and returns its path, or NULL. The problem has its inputs.
 * With no expectation, the file has the kernels and their sizes, but no element and no scalar.
 */
const char *write_reproducer(const Trial *trial, const Expectation *expectation,
                             const char *summary, const Bench *bench, bk_error *error);
