/* The C versions of the programs in twins.hpp. */
#pragma once

#include "beck/beck.h"

float pi_in_c(bk_context cx, int64_t points);
/* Returns the number of iterations. The matrix is f32. */
int cg_in_c(bk_context cx, bk_array A, bk_array b, float tolerance, int limit, float *solution);
