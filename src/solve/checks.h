/* What conjugate gradient demands of a system. Each check reports its refusal to the context. */
#pragma once

#include "beck/beck.h"

/* Whether the matrix has two axes of one extent. */
bool check_square(bk_array matrix);
/* Whether `x` is a vector, a column or a row; of `length` elements unless that is negative. */
bool check_vector(bk_array x, const char *name, int64_t length);
/* Whether a dense vector or matrix holds no NaN and no infinity. */
bool check_finite(bk_array x, const char *name);
/* Whether a vector could be the diagonal of a positive definite matrix. */
bool check_diagonal(bk_array diagonal);
/* Whether a square float matrix is finite, symmetric to within rounding, and positive on its
 * diagonal. */
bool check_entries(bk_array matrix);

/* The distance from 1 to the next number of a float type. */
double epsilon_of(bk_dtype dtype);
