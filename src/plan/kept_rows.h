/* What one pass over rows leaves in its group's memory, so that the next need not load or compute
 * it again. */
#pragma once

#include "base/arena.h"
#include "codegen/fusion.h"

/* Sets `kept` and `is_in_group` in each fusion, and has the later ones load what is kept. False if
 * nothing is. */
bool keep_rows(Fusion *fusions, int count, Arena *arena);
