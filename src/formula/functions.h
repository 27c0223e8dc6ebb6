/* Finding a formula's functions by name, and calling them. */
#pragma once

#include "formula/program.h"
#include "formula/value.h"
#include "functions/registry.h"

/* These fill in the instruction's action and operand, or blame its place in the text. */
bool function_find(Span name, const Definition *definitions, Instruction *instruction,
                   Fault *fault);
bool function_find_attribute(Span name, Instruction *instruction, Fault *fault);
/* `function` is NULL for an op or a definition. */
bool function_find_parameter(const ArrayFunction *function, Span name, Instruction *instruction,
                             Fault *fault);
bool function_exists(Span name, const Definition *definitions);

Value function_call(Evaluation *run, const Callee *callee, const Value *arguments, int count);
