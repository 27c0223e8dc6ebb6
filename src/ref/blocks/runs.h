/* Views and updates, by runs of elements that lie evenly in the source. Inputs are as for
 * ref_compute. */
#pragma once

#include "ref/strided.h"

/* `count` elements from number `first` on. False if an index is out of range. */
bool view_by_runs(const Node *node, const void *const *inputs, int64_t first, int64_t count,
                  void *result);
void update_by_runs(const Node *node, const void *const *inputs, void *result);
