/* Scans, sorts, compaction and scatters for the interpreter. Arguments are as for ref_compute. */
#pragma once

#include "base/error.h"
#include "graph/node.h"

void ref_scan(const Node *node, const void *const *inputs, void *result);
bool ref_sort(const Node *node, const void *const *inputs, void *result, bk_error *error);
void ref_compact(const Node *node, const void *const *inputs, void *result);
bool ref_scatter(const Node *node, const void *const *inputs, void *result, bk_error *error);
