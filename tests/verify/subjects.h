/* Small programs for the verifier to check, each with one kind of kernel and `n` elements or so. */
#pragma once

#include "beck/beck.h"

typedef struct {
    const char *name;
    bk_array (*compute)(bk_context cx, int64_t n);
} Subject;

extern const Subject subjects[];
extern const int subject_count;

/* Or NULL. */
const Subject *subject_named(const char *name);
