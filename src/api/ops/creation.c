/* Nodes in general, and arrays made from data, scalars and casts. */
#include <inttypes.h>
#include <string.h>

#include "api/context.h"
#include "api/ops/build.h"
#include "base/dtype.h"
#include "base/fp_mode.h"
#include "graph/promotion.h"
#include "ref/elementwise.h"

#include "beck/array.h"

static const bk_shape scalar_shape = {0};

Node *build_node(Call *call, NodeKind kind, bk_dtype dtype, const bk_shape *shape, int input_count,
                 Node *const *inputs) {
    if (!call_check_shape(call, shape))
        return NULL;
    Node *node = node_new(call->context->graph, kind, dtype, shape, input_count, inputs);
    if (node)
        node->site = call->site;
    return call_own(call, node);
}

Node *build_primitive(Call *call, Primitive primitive, bk_dtype dtype, const bk_shape *shape,
                      int input_count, Node *const *inputs) {
    Node *node = build_node(call, NODE_PRIMITIVE, dtype, shape, input_count, inputs);
    if (node)
        node->attributes.primitive = primitive;
    return node;
}

Node *build_data(Call *call, bk_dtype dtype, const bk_shape *shape, void **elements) {
    if (!call_check_dtype(call, dtype) || !call_check_shape(call, shape))
        return NULL;
    /* If this fails, its own error comes first and stays. */
    return call_own(call,
                    session_new_data(call->context->session, dtype, shape, elements, &call->error));
}

bool integer_fits(bk_operand scalar, bk_dtype dtype) {
    if (scalar.kind == BK_OPERAND_SIGNED && scalar.as.i < 0)
        return dtype_is_signed(dtype) && ~scalar.as.u <= dtype_highest(dtype);
    return scalar.as.u <= dtype_highest(dtype);
}

static bool float_fits(double value, bk_dtype dtype) {
    if (value >= 0 && value < 0x1p64 && (double)(uint64_t)value == value)
        return integer_fits(bk_operand_of_unsigned((uint64_t)value), dtype);
    return value < 0 && value >= -0x1p63 && (double)(int64_t)value == value &&
           integer_fits(bk_operand_of_signed((int64_t)value), dtype);
}

static bool check_fit(Call *call, bk_operand scalar, bk_dtype dtype) {
    if (dtype_is_float(dtype))
        return true;
    const char *name = bk_dtype_name(dtype);
    if (scalar.kind == BK_OPERAND_FLOAT) {
        if (!float_fits(scalar.as.f, dtype))
            call_fail(call, BK_ERROR_TYPE, "the scalar is not a whole number that fits %s", name);
    } else if (!integer_fits(scalar, dtype)) {
        bool is_negative = scalar.kind == BK_OPERAND_SIGNED && scalar.as.i < 0;
        call_fail(call, BK_ERROR_TYPE, "the scalar %s%" PRIu64 " does not fit %s",
                  is_negative ? "-" : "", is_negative ? -scalar.as.u : scalar.as.u, name);
    }
    return !call_failed(call);
}

/* Whether the conversion is one that no floating-point mode affects. */
static bool converts_exactly(bk_operand scalar, bk_dtype dtype) {
    enum { EXACT_IN_F32 = 1 << 24 };
    if (scalar.kind == BK_OPERAND_FLOAT)
        return dtype == BK_F64;
    return !dtype_is_float(dtype) || (scalar.as.u > 0 && scalar.as.u <= EXACT_IN_F32);
}

static Node *convert_scalar(Call *call, bk_operand scalar, bk_dtype dtype) {
    if (!check_fit(call, scalar, dtype))
        return NULL;
    Node *node = build_node(call, NODE_CONSTANT, dtype, &scalar_shape, 0, NULL);
    if (node) {
        node->bits = 0;
        ref_cast(scalar_type(&scalar), dtype, &scalar.as, &node->bits, 1);
    }
    return node;
}

static Node *build_constant(Call *call, bk_operand scalar, bk_dtype dtype) {
    if (scalar.kind == BK_OPERAND_BOOL)
        scalar.as.u = scalar.as.u != 0;
    if (converts_exactly(scalar, dtype))
        return convert_scalar(call, scalar, dtype);
    FpMode mode = fp_mode_enter();
    Node *node = convert_scalar(call, scalar, dtype);
    fp_mode_leave(mode);
    return node;
}

Node *build_term(Call *call, Term term, bk_dtype dtype) {
    if (!call_check_dtype(call, dtype))
        return NULL;
    return term_is_scalar(&term) ? build_constant(call, term.scalar, dtype)
                                 : build_cast(call, term.node, dtype);
}

Node *build_full(Call *call, bk_dtype dtype, const bk_shape *shape, Term value) {
    return build_broadcast(call, build_term(call, value, dtype), shape);
}

Node *build_iota(Call *call, bk_dtype dtype, int64_t count) {
    call_check_dtype(call, dtype);
    return build_node(call, NODE_IOTA, dtype, &BK_SHAPE(count), 0, NULL);
}

Node *build_positions(Call *call, bk_dtype dtype, const bk_shape *shape, int axis) {
    if (call_failed(call) || !call_check_axis(call, &axis, shape->rank))
        return NULL;
    bk_shape column = {shape->rank - axis, {shape->dims[axis], 1, 1, 1, 1, 1, 1, 1}};
    return build_reshape(call, build_iota(call, dtype, shape->dims[axis]), &column);
}

Node *build_sharded(Call *call, Node *x) {
    if (call_failed(call) || !call->context->distributor || x->spread == SPREAD_SHARDED ||
        x->count == 0 || x->shape.rank == 0 || x->shape.dims[0] == 1)
        return x;
    Node *node = build_node(call, NODE_RESHAPE, x->dtype, &x->shape, 1, &x);
    if (node)
        node->spread = SPREAD_SHARDED;
    return node;
}

Node *build_cast(Call *call, Node *x, bk_dtype dtype) {
    if (!call_check_dtype(call, dtype))
        return NULL;
    return x->dtype == dtype ? x : build_node(call, NODE_CAST, dtype, &x->shape, 1, &x);
}

Node *build_bitcast(Call *call, Node *x, bk_dtype dtype) {
    if (!call_check_dtype(call, dtype))
        return NULL;
    if (x->dtype == dtype)
        return x;
    if (dtype_size(x->dtype) != dtype_size(dtype))
        return call_fail(call, BK_ERROR_TYPE, "%s and %s differ in size", bk_dtype_name(x->dtype),
                         bk_dtype_name(dtype));
    if (dtype == BK_BOOL)
        return call_fail(call, BK_ERROR_TYPE, "not every byte is a bool; use bk_cast");
    if (x->dtype == BK_BOOL)
        return build_cast(call, x, dtype);
    return build_node(call, NODE_BITCAST, dtype, &x->shape, 1, &x);
}

bk_array bk_from_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                    const void *data) {
    Call call;
    call_begin(&call, site, "from");
    call_context(&call, cx);
    if (call_check_shape(&call, shape) && shape_count(shape) > 0)
        call_check_pointer(&call, data, "the data");
    if (dtype != BK_BOOL && call_check_dtype(&call, dtype))
        return call_finish(&call, call_own(&call, session_import(call.context->session, dtype,
                                                                 shape, data, &call.error)));
    void *elements = NULL;
    Node *node = build_data(&call, dtype, shape, &elements);
    if (node)
        ref_cast(BK_U8, BK_BOOL, data, elements, node->count);
    return call_finish(&call, node);
}

bk_array bk_full_at(const char *site, bk_context cx, bk_dtype dtype, const bk_shape *shape,
                    const bk_operand *value) {
    Call call;
    call_begin(&call, site, "full");
    call_context(&call, cx);
    Node *full = build_full(&call, dtype, shape, call_operand(&call, value));
    return call_finish(&call, build_sharded(&call, full));
}

bk_array bk_full_like_at(const char *site, bk_array x, const bk_operand *value) {
    Call call;
    call_begin(&call, site, "full_like");
    const Node *model = call_array(&call, x);
    Term term = call_operand(&call, value);
    Node *full = model ? build_full(&call, model->dtype, &model->shape, term) : NULL;
    return call_finish(&call,
                       full && model->spread == SPREAD_SHARDED ? build_sharded(&call, full) : full);
}

bk_array bk_iota_at(const char *site, bk_context cx, bk_dtype dtype, int64_t count) {
    Call call;
    call_begin(&call, site, "iota");
    call_context(&call, cx);
    return call_finish(&call, build_sharded(&call, build_iota(&call, dtype, count)));
}

bk_array bk_cast_at(const char *site, bk_array x, bk_dtype dtype) {
    Call call;
    call_begin(&call, site, "cast");
    return call_finish(&call, build_cast(&call, call_array(&call, x), dtype));
}

bk_array bk_bitcast_at(const char *site, bk_array x, bk_dtype dtype) {
    Call call;
    call_begin(&call, site, "bitcast");
    return call_finish(&call, build_bitcast(&call, call_array(&call, x), dtype));
}
