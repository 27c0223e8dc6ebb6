/*
 * One call of a public function: it resolves handles, collects an error and publishes the result.
 *
 *     bk_array bk_rms_at(const char *site, bk_array array) {
 *         Call call;
 *         call_begin(&call, site, "rms");
 *         Node *x = call_array(&call, array);
 *         Node *mean_square = build_reduction(&call, BK_MEAN, APPLY(&call, mul, x, x), EVERY_AXIS);
 *         return call_finish(&call, APPLY(&call, sqrt, mean_square));
 *     }
 *
 * Once a call has failed, every function here and in build.h does nothing and yields NULL or false,
 * and a node is NULL for no other reason. So code checks a node only before looking into it. The
 * call owns every node made in it: there is nothing to release.
 */
#pragma once

#include "base/error.h"
#include "transform/tape.h"

typedef struct Context Context;

typedef struct Allocation Allocation;

enum { NAMED_OPERANDS = 4, SCRATCH_WORDS = 32 };

typedef struct {
    const char *site, *name;
    Context *context; /* that of the first handle resolved */
    int first_temporary;
    int operand_count;
    const Node *operands[NAMED_OPERANDS]; /* whose types and shapes a message gives */
    bool is_reported;                     /* the failure is an earlier one, passed along */
    const Memo *memo;                     /* or NULL: see memos.h */
    Allocation *allocations;
    size_t scratch_used;
    uint64_t scratch[SCRATCH_WORDS]; /* for small allocations */
    /* Pass this to functions that take a `bk_error *`, unless the call has failed already. */
    bk_error error;
} Call;

static inline void call_begin(Call *call, const char *site, const char *name) {
    call->site = site;
    call->name = name;
    call->context = NULL;
    call->first_temporary = 0;
    call->operand_count = 0;
    call->is_reported = false;
    call->memo = NULL;
    call->allocations = NULL;
    call->scratch_used = 0;
    call->error.status = BK_OK;
}

static inline bool call_failed(const Call *call) {
    return call->error.status != BK_OK;
}

/* Fails the call, unless it has failed already. Give the cause alone: the site, the call's name
 * and its operands' types and shapes go in front. Returns NULL. */
Node *call_fail(Call *call, bk_status status, const char *format, ...) PRINTF_LIKE(3);

/* An array or a C scalar. */
typedef struct {
    Node *node;
    bk_operand scalar; /* of kind BK_OPERAND_ARRAY if the term is `node` */
} Term;

static inline Term term_of_node(Node *node) {
    return (Term){.node = node, .scalar.kind = BK_OPERAND_ARRAY};
}

static inline Term term_of_scalar(bk_operand scalar) {
    return (Term){.scalar = scalar};
}

static inline bool term_is_scalar(const Term *term) {
    return term->scalar.kind != BK_OPERAND_ARRAY;
}

/* Each of these binds the call to a context, and fails it if that holds an error. Resolve every
 * argument before checking any, so that an error finds a context to stick to. */
bool call_context(Call *call, bk_context cx);
/* Refuses a sparse matrix. */
Node *call_array(Call *call, bk_array array);
Node *call_array_or_sparse(Call *call, bk_array array);
Node **call_arrays(Call *call, int count, const bk_array *arrays);
Term call_operand(Call *call, const bk_operand *operand);
/* The same into a zeroed term. Copying a fresh one stalls the processor for a tenth of an op. */
void call_take_operand(Call *call, const bk_operand *operand, Term *term);
_Static_assert(BK_OPERAND_ARRAY == 0, "a zeroed term is a failed one");

/* The steps of those, for functions that work in spite of an error. These two do their job in a
 * call that has failed too. `what` is the kind of handle. */
bool call_bind(Call *call, uint64_t id, const char *what);
Node *call_resolve(Call *call, bk_array array);
void call_inherit_error(Call *call);

/* Ends an iteration that keeps those of these arrays that are live. Their handles, and others of
 * the same nodes, may then stand for other nodes. */
bool call_end_iteration(Call *call, const char *site, int count, const bk_array *arrays);

/* Checks of arguments. */
/* A count and a pointer. `what` is a plural. */
bool call_check_list(Call *call, int count, const void *items, const char *what);
bool call_check_dtype(Call *call, bk_dtype dtype);
bool call_check_shape(Call *call, const bk_shape *shape);
/* `what` completes "... is NULL". */
bool call_check_pointer(Call *call, const void *pointer, const char *what);
/* Also turns a negative axis into its number from the first. */
bool call_check_axis(Call *call, int *axis, int rank);

/* Zeroed memory that lasts until the call ends. */
void *call_allocate(Call *call, int64_t count, size_t item_bytes);

/* Takes over a reference, or with NULL, fails for lack of memory. */
Node *call_own(Call *call, Node *node);

/* Computes a node and waits for it. Its elements stay in place until the next node is built. */
const void *call_fetch(Call *call, Node *node);
bool call_fetch_many(Call *call, int count, Node *const *nodes, const void **elements);

/* Ends the call with a handle to `result`, or reports its error and returns poison. */
bk_array call_finish(Call *call, Node *result);
/* Ends a call that has several results. All are poison if it failed. */
bk_status call_finish_many(Call *call, int count, Node *const *results, bk_array *arrays);
/* Ends a call that has no array for a result. */
bk_status call_end(Call *call);
