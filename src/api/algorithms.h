/* Recording scans and sorts, in the manner of build.h. */
#pragma once

#include "api/build.h"

#include "beck/ordering.h"

Node *build_scan(Call *call, bk_reduction reduction, Node *x, int axis, bool exclusive);
Node *build_sort(Call *call, Node *x, int axis, bk_direction direction);
Node *build_argsort(Call *call, Node *x, int axis, bk_direction direction);
Node *build_quantile(Call *call, Node *x, Term q, int axis);
