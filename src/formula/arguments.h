/* Between a formula's values and the registry's data. */
#pragma once

#include "formula/value.h"
#include "functions/registry.h"

/* Converts a value for each parameter, calls the function, and converts its result. */
Value arguments_apply(Evaluation *run, const ArrayFunction *function, const Value *arguments);
