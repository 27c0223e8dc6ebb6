/* Making a failing program small. */
#pragma once

#include "programs/program.h"

/* Runs the candidate, which notes its types and shapes, and says whether it still fails. */
typedef bool (*StillFails)(Program *candidate, void *user);

/* Simplifies `program`, which fails, for as long as it goes on failing. */
void program_shrink(Program *program, StillFails still_fails, void *user);
