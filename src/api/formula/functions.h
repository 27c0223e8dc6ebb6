/* Finding a formula's functions by name, and calling them. */
#pragma once

#include "api/formula/program.h"
#include "api/formula/value.h"

enum { MAX_PARAMETERS = 5 };

struct Function {
    const char *name;
    /* Takes one value for each parameter, which is None where an optional one is left out. */
    Value (*call)(Evaluation *run, int variant, const Value *arguments);
    int variant;
    int required;
    /* After a '+', a parameter that takes a list also takes its items as separate arguments. After
     * a '#', its fractions could not reach the result, so a quotient may truncate. '*' is both. */
    const char *parameters[MAX_PARAMETERS];
};

/* Each ends with a function that has no name. */
extern const Function making_functions[], shaping_functions[], elementwise_functions[],
    reducing_functions[], computing_functions[];
/* All of those, and then NULL. */
extern const Function *const function_tables[];

/* These fill in the instruction's action and operand, or blame its place in the text. */
bool function_find(Span name, const Definition *definitions, Instruction *instruction,
                   Fault *fault);
bool function_find_attribute(Span name, Instruction *instruction, Fault *fault);
/* `function` is NULL for an op or a definition. */
bool function_find_parameter(const Function *function, Span name, Instruction *instruction,
                             Fault *fault);
bool function_exists(Span name, const Definition *definitions);

Value function_call(Evaluation *run, const Function *function, const Value *arguments, int count);

/* NumPy's axis=None, which flattens `*x` and gives 0. */
int axis_or_flatten(Evaluation *run, const Value *axis, bk_array *x);
