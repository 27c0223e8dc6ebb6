/* A convergence plot in SVG. */
#pragma once

#include <stdio.h>

#include "beck/solve.h"

/* On a logarithmic scale, where a residual of 0 lies on the axis. A tolerance of 0 is not drawn. */
void plot_residuals(FILE *file, size_t count, const bk_cg_progress *points, double tolerance);
