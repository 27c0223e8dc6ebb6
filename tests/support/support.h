/* What the cmocka programs share. docs/internals/testing.md has an example. */
#pragma once

#include "beck/beck.h"
#include "support/checks.h"
#include "support/configs.h"
#include "support/device_tests.h"
#include "support/folders.h"
#include "support/samples.h"
