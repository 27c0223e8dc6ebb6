/* What the spelling of a call's arguments says about the names that they are meant for. */
#pragma once

#include "api/formula/program.h"

/*
 * Only within arena_run. `spelling` is the arguments of a C call, as the preprocessor quotes them.
 * Puts the program's parameters in their order if they spell its names, and fails if they leave
 * that in doubt.
 */
bool spelling_order_parameters(Arena *arena, Program *program, const char *spelling, Fault *fault);

/* Whether there is one name for each unlisted parameter, and they are those in another order. */
bool spelling_is_shuffled(Arena *arena, const Program *program, const Span *names);
