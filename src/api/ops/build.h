/*
 * Recording operations as nodes. Each function applies the rules and checks of the public function
 * of its name, and passes failure along as call.h describes. Axes may be negative.
 */
#pragma once

#include "api/call.h"

#include "beck/indexing.h"
#include "beck/reduce.h"
#include "beck/views.h"

/* A node with zeroed attributes, for the caller to fill in. Only the shape is checked. */
Node *build_node(Call *call, NodeKind kind, bk_dtype dtype, const bk_shape *shape, int input_count,
                 Node *const *inputs);
Node *build_primitive(Call *call, Primitive primitive, bk_dtype dtype, const bk_shape *shape,
                      int input_count, Node *const *inputs);
/* Data that the caller writes at `*elements`, before building anything else. */
Node *build_data(Call *call, bk_dtype dtype, const bk_shape *shape, void **elements);

/* A node, a Term, or a C scalar, as a Term. */
/* clang-format off */
#define TERM(value)                       \
    _Generic((value),                     \
        Node *: term_of_node,             \
        Term: term_of_term,               \
        bool: term_of_bool,               \
        float: term_of_float,             \
        double: term_of_float,            \
        uint64_t: term_of_unsigned,       \
        uint32_t: term_of_unsigned,       \
        default: term_of_signed)(value)
/* clang-format on */

static inline Term term_of_term(Term term) {
    return term;
}

static inline Term term_of_bool(bool value) {
    return term_of_scalar(bk_operand_of_bool(value));
}

static inline Term term_of_float(double value) {
    return term_of_scalar(bk_operand_of_float(value));
}

static inline Term term_of_unsigned(uint64_t value) {
    return term_of_scalar(bk_operand_of_unsigned(value));
}

static inline Term term_of_signed(int64_t value) {
    return term_of_scalar(bk_operand_of_signed(value));
}

/* Whether an integer or bool scalar is a value of a type that is not a float. */
bool integer_fits(bk_operand scalar, bk_dtype dtype);
/* A scalar as a rank-0 constant of the type, or an array cast to it. */
Node *build_term(Call *call, Term term, bk_dtype dtype);
Node *build_full(Call *call, bk_dtype dtype, const bk_shape *shape, Term value);
Node *build_iota(Call *call, bk_dtype dtype, int64_t count);
/* Each element's position along `axis` of `shape`, in a form that broadcasts against it. */
Node *build_positions(Call *call, bk_dtype dtype, const bk_shape *shape, int axis);
/* In a sharded context, `x` spread over the ranks. */
Node *build_sharded(Call *call, Node *x);
Node *build_cast(Call *call, Node *x, bk_dtype dtype);
Node *build_bitcast(Call *call, Node *x, bk_dtype dtype);

/* APPLY(call, select, mask, x, 0): an op of the table, on nodes, Terms and C scalars. Where only
 * scalars decide the type, it is bool, i64, u64 or f64. */
#define APPLY(call, op, ...) \
    build_apply(call, OP_##op, (const Term[]){BK_JOIN(TERMS_, BK_COUNT(__VA_ARGS__))(__VA_ARGS__)})
#define TERMS_1(a) TERM(a)
#define TERMS_2(a, b) TERM(a), TERM(b)
#define TERMS_3(a, b, c) TERM(a), TERM(b), TERM(c)
Node *build_apply(Call *call, Op op, const Term *terms);
/* The same, for operands as a program gives them: no integer is rounded or refused on the way to a
 * result that does not need it. */
Node *build_apply_exactly(Call *call, Op op, const Term *terms);
/* Wider integers as i32. They saturate, which scales as far as any can, but stay odd or even. */
Node *build_narrow_exponent(Call *call, Node *n);
/* The type in which terms meet. None of them is a failure. */
bk_dtype common_type(int count, const Term *terms);

/* That the operands were not all scalars. */
bool call_check_some_array(Call *call);
/* Broadcasts `other` into `shape`. */
bool call_broadcast(Call *call, bk_shape *shape, const bk_shape *other);
/* That `x` broadcasts to `shape`. */
bool call_check_broadcast(Call *call, const Node *x, const bk_shape *shape);
/* That a result may have this many axes. */
bool call_check_rank(Call *call, int rank);

/* A NODE_VIEW in the making. Starts zeroed. */
typedef struct {
    bk_shape shape;
    Coordinate coordinates[BK_MAX_RANK]; /* an indexed one's `from` is a place in `indices` */
    Edge edge;
    Node *fill; /* with EDGE_FILL, of the source's type */
    Node *indices[BK_MAX_RANK];
} ViewSpec;

static inline Coordinate linear_coordinate(int from, int64_t start, int64_t step) {
    return (Coordinate){
        .kind = COORDINATE_LINEAR, .from = (int16_t)from, .start = start, .step = step};
}

static inline Coordinate fixed_coordinate(int64_t position) {
    return (Coordinate){.kind = COORDINATE_FIXED, .start = position};
}

/* The view of `shape` that changes nothing, as a start for others. */
ViewSpec identity_view(const bk_shape *shape);
ViewSpec broadcast_view(const bk_shape *from, const bk_shape *to);
/* Deals with views that change nothing and with empty sources. */
Node *build_view(Call *call, Node *source, const ViewSpec *spec);
/* A NODE_UPDATE. `values` is not empty, and has the shape of `place`, a view of `base`. */
Node *build_update(Call *call, Node *base, Node *values, const ViewSpec *place);

Node *build_reshape(Call *call, Node *x, const bk_shape *shape);
Node *build_flatten(Call *call, Node *x);
/* `x`, or if the axis is BK_FLAT, `x` flattened, and then the axis becomes 0. */
Node *build_flatten_for(Call *call, Node *x, int *axis);
Node *build_expand_dims(Call *call, Node *x, int axis);
Node *build_broadcast(Call *call, Node *x, const bk_shape *shape);
Node *build_permute(Call *call, Node *x, int count, const int *axes);
/* Both axes have been checked. The others keep their order. */
Node *build_move_axis(Call *call, Node *x, int from, int to);
Node *build_slice(Call *call, Node *x, int count, const bk_range *ranges);
/* A slice with one subscript, for `axis`. */
Node *build_slice_axis(Call *call, Node *x, int axis, bk_range range);
Node *build_pad(Call *call, Node *x, bk_pad_mode mode, Term value, int count,
                const int64_t *widths);
Node *build_concatenate(Call *call, int axis, int count, Node *const *pieces);

Node *build_take(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds, Term fill);
Node *build_take_along_axis(Call *call, Node *x, Node *indices, int axis, bk_bounds bounds,
                            Term fill);
Node *build_gather(Call *call, Node *x, bk_bounds bounds, Term fill, int count,
                   Node *const *indices);

/* Stands for all the axes that an operand has. */
#define EVERY_AXIS (~(AxisSet)0)

/* The set of the listed axes of `x`, or of all of them if `axes` is NULL. */
AxisSet call_axes(Call *call, const Node *x, int count, const int *axes);
/* A NODE_REDUCE in the type of `x`. */
Node *build_fold(Call *call, Fold fold, Node *x, AxisSet axes);
/* FOLD_DOT or FOLD_CHAIN over two operands of one type, broadcast together. */
Node *build_fold_products(Call *call, Fold fold, Node *a, Node *b, AxisSet axes);
Node *build_reduction(Call *call, bk_reduction reduction, Node *x, AxisSet axes);

Node *build_random(Call *call, const bk_key *key, bk_distribution distribution, bk_dtype dtype,
                   const bk_shape *shape);
