/*
 * Ops and casts on runs of `count` contiguous elements in their memory types. A result may be the
 * very memory of an operand of its size, and must not otherwise overlap one.
 */
#pragma once

#include "graph/ops.h"

/* `type` is the op's T, and in its domain. */
void ref_apply(Op op, bk_dtype type, const void *const *operands, void *result, int64_t count);
void ref_cast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count);
/* Between types of one size, neither of them bool. */
void ref_bitcast(bk_dtype from, bk_dtype to, const void *source, void *result, int64_t count);
