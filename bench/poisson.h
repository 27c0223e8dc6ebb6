/* The five-point Laplacian on a square grid with a zero boundary. */
#pragma once

#include "beck/beck.h"

/* A sparse f64 matrix of side^2 rows, with 4 on its diagonal. Sharded if the context is. */
bk_array poisson_matrix(bk_context cx, int64_t side);
