/* Which drivers and compilers are really at work, whatever the settings and version strings say. */
#pragma once

#include "beck/doctor.h"

/* Adds the shared libraries now in the process and its compile servers, other than kernels. */
void note_libraries(bk_examination *examination);
/* Adds the C compiler, and the programs that it says it would run. */
void note_compiler_programs(bk_examination *examination);
