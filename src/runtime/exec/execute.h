/* The one path by which kernels run: copy what is missing, allocate, launch, commit. */
#pragma once

#include "runtime/state.h"

/*
 * Runs a plan for the subgraph. With `for_reading`, each wanted node starts for the host
 * as soon as it is made. After a failure, the steps before it stand and the rest are pending.
 * A step that lacks its kernels is interpreted.
 */
bool execute_plan(Session *session, const Subgraph *subgraph, LoadedPlan *loaded, bool for_reading,
                  bk_error *error);
