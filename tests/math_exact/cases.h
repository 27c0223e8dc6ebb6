/* Operands for testing an op or a cast: every combination of edge values, then random ones. */
#pragma once

#include "graph/ops.h"
#include "support/host_array.h"

/* Holds any integer element, and the sum of two. */
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

/* The exact ops are the first rows of the op table. */
enum { EXACT_OP_COUNT = OP_isunordered + 1 };

typedef struct {
    int arity;
    int64_t count;
    HostArray operands[MAX_ARITY];
    const void *data[MAX_ARITY];
} Cases;

Cases cases_for_op(Op op, bk_dtype type);
Cases cases_for_cast(bk_dtype from);
void cases_free(Cases *cases);

/* A zeroed array with one element for each case. */
HostArray results_for(const Cases *cases, bk_dtype type);
/* Fails the test, showing the operands of the first case that differs. Frees both results. */
void expect_same_results(const char *what, const Cases *cases, HostArray *actual,
                         HostArray *expected);

Wide integer_at(const HostArray *array, int64_t i);
double float_at(const HostArray *array, int64_t i);
/* These wrap or round the value to the array's type. */
void set_integer(HostArray *array, int64_t i, Wide value);
void set_float(HostArray *array, int64_t i, double value);
