/* Which element type an operation works in. docs/api.md has the rules as a table. */
#pragma once

#include "base/dtype.h"
#include "graph/ops.h"

/* The type in which arrays of these types meet: the narrowest that holds all the floats among them
 * or, without any, all the others. Where no integer type does, it is f64. The set is not empty. */
bk_dtype promote_types(TypeSet types);

static inline bk_dtype promote_pair(bk_dtype a, bk_dtype b) {
    return promote_types(type_set_of(a) | type_set_of(b));
}

/* The type of a scalar that meets no array. */
bk_dtype scalar_type(const bk_operand *scalar);
/* The same as promote_types, for arrays together with scalars. Either set may be empty. */
bk_dtype promote_with_scalars(TypeSet arrays, TypeSet scalars);

/* Turns `*type` into the type that an op of this domain works in. False if it is refused. */
bool promote_for_domain(OpDomain domain, bk_dtype *type);

/* The type of a sum or product of such elements. */
bk_dtype sum_type(bk_dtype dtype);
