/* The whole text of a launch's kernel, as a driver's compiler gets it. */
#pragma once

#include "base/hash.h"
#include "codegen/schedule.h"

/* Tells one kernel from another within this build of the library, without making its text. */
Hash source_key(const Launch *launch, const Target *target);
const char *source_entry(Arena *arena, const Launch *launch);
const char *source_text(Arena *arena, const Launch *launch, const Target *target);
