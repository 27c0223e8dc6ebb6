/* Kernel text that applies the elementary functions, for compilers to work on. */
#pragma once

#include "base/target.h"
#include "base/text.h"
#include "math_elementary/functions.h"

/*
 * Prints code that reads `count` operands from the untyped pointers a and b, and writes to `out`.
 * With `use_strip` it calls the strip form, if the function has one.
 */
void print_loop(Text *text, Op op, bk_dtype type, bool use_strip);
bool has_strip(Op op);

/* A whole program in C or CUDA, whose entry point `apply(a, b, out, count)` runs the loops. */
const char *program_around(const Text *loops, Dialect dialect, bool fast_math);

/* Runs `work` with an arena for its text. */
void with_arena(void (*work)(Arena *arena, const void *state), const void *state);
