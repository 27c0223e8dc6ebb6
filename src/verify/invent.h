/* Synthetic data for a resized problem. */
#pragma once

#include "verify/resize.h"

typedef enum {
    DATA_POSITIVE, /* inside every function's domain, and integers that are good indices */
    DATA_SIGNED,   /* of both signs and several magnitudes */
    DATA_WILD,     /* any bits, with zeros, infinities and NaNs among them */
    DATA_KINDS
} DataKind;

typedef struct {
    Problem *problem;
    DataKind kind;
    Rng *rng;
    int64_t index_limit;
} Inventor;

/* Gives elements to all data nodes, and new values to floating-point constants. */
void problem_invent(Problem *problem, DataKind kind, Rng *rng);
/* Gives new values to all constants, integers and keys among them. */
void problem_invent_constants(Problem *problem, DataKind kind, Rng *rng);
