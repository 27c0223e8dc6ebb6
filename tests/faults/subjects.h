/* The computations that faults are injected into. */
#pragma once

#include "beck/beck.h"

/* Gives the hash of its result, or 0 after an error, and leaves no array behind. */
typedef uint64_t Subject(bk_context cx);

/* A few iterations on a small sparse system. */
Subject small_cg;
/* What that leaves out: formulas, sorts, scatters, gathers, dense products and a fused loop. */
Subject medley;
