/* Asking whether a file could be replaced, without touching it. */
#pragma once

#include "base/error.h"

/* Fails as replacement_begin would. */
bool path_is_writable(const char *path, bk_error *error);
