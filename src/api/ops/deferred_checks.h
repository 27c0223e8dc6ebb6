/* Errors that depend on an array's elements, and so come with a later read. */
#pragma once

#include "api/call.h"

/* `x`, unless one of `faults`, which are integers that broadcast against it, is not 0. The
 * complaint must outlive the context. A -0 in `x` becomes +0. */
Node *build_checked(Call *call, Node *x, Node *faults, const char *complaint);
bk_array checked_array(const char *site, bk_array x, bk_array faults, const char *complaint);
