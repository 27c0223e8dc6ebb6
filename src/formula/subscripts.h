/* Subscripts with NumPy's meaning, as slices, gathers and scatters. */
#pragma once

#include "formula/value.h"

/* From a start, a stop and a step, any of which may be None. */
Value subscripts_range(Evaluation *run, const Value *bounds);

/* base[subscripts] */
Value subscripts_get(Evaluation *run, const Value *base, const Value *subscripts, int count);
/* What `base` is after base[subscripts] = values. */
Value subscripts_set(Evaluation *run, const Value *base, const Value *subscripts, int count,
                     const Value *values);
