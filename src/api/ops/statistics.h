/* Reductions that guard against overflow and underflow on the way. `x` is not a failure. */
#pragma once

#include "api/ops/build.h"

Node *build_mean(Call *call, Node *x, AxisSet axes);
Node *build_variance(Call *call, Node *x, AxisSet axes);
Node *build_std(Call *call, Node *x, AxisSet axes);
Node *build_norm(Call *call, Node *x, AxisSet axes);
/* In the type of `x`. */
Node *build_product(Call *call, Node *x, AxisSet axes);

/* How many elements a reduction over `axes` folds into one. */
int64_t count_terms(const bk_shape *shape, AxisSet axes);
/* Gives a reduction of `x` its axes back, at extent 1. */
Node *restore_axes(Call *call, Node *reduced, const Node *x, AxisSet axes);
