/* The computation that faults are injected into. */
#pragma once

#include "beck/beck.h"

/* The hash of a few iterations on a small sparse system, or 0 after an error. Leaves no array. */
uint64_t small_cg_hash(bk_context cx);
/* The same from the interpreter, which loads no driver. */
uint64_t small_cg_expected(void);
