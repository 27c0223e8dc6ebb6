/* The elementary functions, each with its oracle and its documented bound. */
#pragma once

#include <mpfr.h>

#include "graph/ops.h"

typedef int UnaryOracle(mpfr_ptr result, mpfr_srcptr a, mpfr_rnd_t rounding);
typedef int BinaryOracle(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);

typedef struct {
    Op op;
    UnaryOracle *unary;
    BinaryOracle *binary;
    double bound;     /* in ulp, for both types */
    double low, high; /* where the first operand is sampled most densely */
} Function;

extern const Function functions[];
extern const int function_count;

/* The least size that errors are measured against. Only lgamma of a negative number has one. */
static inline double error_floor(Op op, double a) {
    return op == OP_lgamma && a < 0 ? 1 : 0;
}

/* Runs a test with each Function as its state, under its name, and returns an exit status. */
int test_each_function(const char *group, void (*test)(void **state), int most_operands);
