/* How a kernel walks through memory, which decides its schedule. */
#pragma once

#include "codegen/ir/kernel.h"

/* Whether memory is best walked across the rows of a reduction, rather than along each. */
bool runs_across_rows(const Kernel *kernel);
/* Whether a reduction reads an array that has other elements for each row. */
bool reads_anew_for_each_row(const Kernel *kernel);
/* An axis along which a large map reads an array that it would otherwise cross, or NO_AXIS. */
int transposed_axis(const Kernel *kernel);
/* Whether a map reads an array on a line and on the next, as a stencil does. */
bool reads_neighbouring_lines(const Kernel *kernel);
/* Whether points that are next to each other along an axis walk lines that lie far apart. */
bool walks_across(const Kernel *kernel, int axis);
/* Whether it reads at an index that changes along an axis, but not in steps. */
bool is_gather(const Value *value, int axis);
bool gathers_along(const Kernel *kernel, int axis);
