/*
 * The kinds of node, one row each. The includer defines NODE, and node_kinds.h explains the
 * columns. The order of the rows means nothing.
 *
 * A comment lists a kind's inputs in order. "Broadcast" means against the node's own shape, unless
 * it says.
 */
/* clang-format off */
/*   kind           name             cost             traits */

/* No inputs. The elements are in `buffer`. */
NODE(DATA,          "array",         1,               0)
/* No inputs. Computing it met the error in `failure`. */
NODE(FAILED,        "array",         1,               0)
/* No inputs, and rank 0. `bits` reaches kernels as an argument. */
NODE(CONSTANT,      "scalar",        1,               0)

/* No inputs, and rank 1. Element i is i, cast from i64. */
NODE(IOTA,          "iota",          1,               IS_PENDING | FUSES)
/* u64 of rank 0: seed, stream, first group. */
NODE(RANDOM,        "random",        1,               IS_PENDING | FUSES)
/* Operands, broadcast, already of the types that the op takes. */
NODE(ELEMENTWISE,   "elementwise",   1,               IS_PENDING | FUSES | IS_POINTWISE)
/* Source. */
NODE(CAST,          "cast",          1,               IS_PENDING | FUSES | IS_POINTWISE)
/* Source. Neither type is bool. */
NODE(BITCAST,       "bitcast",       1,               IS_PENDING | FUSES | IS_POINTWISE)
/* Source. */
NODE(RESHAPE,       "reshape",       0,               IS_PENDING | FUSES)
/* Source; with EDGE_FILL the fill, broadcast; index arrays, broadcast; starts. */
NODE(VIEW,          "view",          0,               IS_PENDING | FUSES | HAS_VIEW)
/* One operand, or two broadcast together, of the node's type. */
NODE(REDUCE,        "reduce",        1,               IS_PENDING | FUSES)
/* See SparseInput. */
NODE(SPARSE_ROWS,   "sparse_matmul", SPARSE_ROW_COST, IS_PENDING | FUSES | READS_STORED)

/* Base; values; starts. Each value replaces the element that `view` maps it to. */
NODE(UPDATE,        "set_slice",     1,               IS_PENDING | HAS_VIEW)

/* See primitive_table.h. */
NODE(PRIMITIVE,     "primitive",     1,               IS_PENDING | READS_STORED | IS_OWN_STEP)

/* These four make a loop: see loop.h. An i32 constant, the number of the first trip. */
NODE(TRIP,          "trip",          0,               IS_PENDING | IS_PARAMETER)
/* The trip; the array's value before the first. */
NODE(CARRIED,       "carried",       0,               IS_PENDING | IS_PARAMETER)
/* See LoopInput. Only its finals refer to it, and it never becomes data. */
NODE(LOOP,          "loop",          0,               IS_PENDING | READS_STORED | IS_OWN_STEP)
/* A loop, of whose carried arrays this is one, after the last trip. */
NODE(FINAL,         "final",         1,               IS_PENDING | READS_STORED | IS_OWN_STEP)

/* What `call` reads. It is a user's kernel, with an element for each thread. Only its results refer
 * to it, and it never becomes data. */
NODE(KERNEL,        "kernel",        64,              IS_PENDING | READS_STORED | IS_OWN_STEP | IS_OPAQUE)
/* A user's kernel, of whose written arrays this is one. */
NODE(RESULT,        "result",        1,               IS_PENDING | READS_STORED | IS_OWN_STEP | IS_OPAQUE)
/* This rank's piece of a sharded array. Only src/shard looks into it. */
NODE(SHARD,         "array",         1,               IS_PENDING | IS_OPAQUE)
/* The data of a sparse matrix. Only the API looks into it. */
NODE(SPARSE_MATRIX, "array",         1,               IS_PENDING | IS_OPAQUE)
/* clang-format on */
