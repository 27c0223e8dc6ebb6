/* Which element type an operation works in. docs/api.md has the rules as a table. */
#pragma once

#include "graph/ops.h"

/* Bit t stands for the element type t. */
typedef uint32_t TypeSet;

static inline TypeSet type_set_of(bk_dtype dtype) {
    return 1U << dtype;
}

/* The type in which arrays of these types meet. The set is not empty. */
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
