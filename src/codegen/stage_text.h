/* A fused kernel's text, made fit to stand beside others in a language without namespaces. */
#pragma once

#include "codegen/schedule.h"

/* Appends all but the launch's entry. Its functions and types get `_number` after their names, and
 * its macros end with it. */
void append_stage_text(Text *out, const Launch *launch, int number);
