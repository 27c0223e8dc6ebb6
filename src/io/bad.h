#pragma once

#include "base/error.h"

/* For `return BAD(error, ...)`, when the fault is the file's. */
#define BAD(error, ...) FAIL(error, BK_ERROR_INPUT, __VA_ARGS__)
