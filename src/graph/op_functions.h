/*
 * The op table as functions, which the interpreter and all kernels call: <op>_<type> for each type
 * of the op's domain, such as add_f32 and logical_and_flag. Casts are in math/casts.h.
 */
#pragma once

#include "math/all.h"

#define PARAMETERS_1(signature) FIRST_TYPE(signature) a
#define PARAMETERS_2(signature) PARAMETERS_1(signature), SECOND_TYPE(signature) b
#define PARAMETERS_3(signature) PARAMETERS_2(signature), T c

#define TYPED_OP(name, arity, signature, expression)                             \
    FN RESULT_TYPE(signature) OP_FUNCTION(name)(PARAMETERS_##arity(signature)) { \
        return expression;                                                       \
    }
#include "graph/typed_ops.h"
