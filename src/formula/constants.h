/* The names that mean something unless they are bound: pi, None, f32 and so on. */
#pragma once

#include "formula/value.h"

/* A number that stands for the constant, or -1. */
int constant_named(Span name);
Value constant_value(int constant);
void constants_offer(Suggestion *suggestion);
