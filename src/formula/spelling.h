/* What the spelling of a call's arguments says about the names that they are meant for. */
#pragma once

#include "formula/program.h"

/*
 * Only within arena_run. `spelling` is the arguments of a C call, as the preprocessor quotes them.
 * Puts the program's parameters in their order if they spell its names, and fails if they leave
 * that in doubt.
 */
bool spelling_order_parameters(Arena *arena, Program *program, const char *spelling, Fault *fault);

/* `names` has what each argument of a definition spells, or "". Fails if one is the name of another
 * parameter, unless the definition lists their order. */
bool spelling_check_call(const Program *callee, const Span *names, int at, Fault *fault);
