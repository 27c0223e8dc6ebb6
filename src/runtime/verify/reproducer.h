/* A failure as one C file that needs nothing of Beck. */
#pragma once

#include "runtime/verify/shrink.h"

/* Of the inputs that it holds. */
enum { MAX_REPRODUCER_BYTES = 16 << 20 };

/* Writes it in a new temporary folder and returns its path, or NULL. The problem has its inputs. */
const char *write_reproducer(const Failure *failure, const char *summary, Device *device,
                             bool is_cautious, bk_error *error);
