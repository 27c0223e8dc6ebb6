/* The ops of the table: their operands' promotion and broadcasting. */
#include "beck/elementwise.h"

#include "api/memos.h"
#include "api/ops/build.h"
#include "base/dtype.h"
#include "graph/promotion.h"

bk_dtype common_type(int count, const Term *terms) {
    TypeSet arrays = 0;
    TypeSet scalars = 0;
    for (int i = 0; i < count; i++) {
        if (term_is_scalar(&terms[i]))
            scalars |= type_set_of(scalar_type(&terms[i].scalar));
        else
            arrays |= type_set_of(terms[i].node->dtype);
    }
    return promote_with_scalars(arrays, scalars);
}

bool call_broadcast(Call *call, bk_shape *shape, const bk_shape *other) {
    if (!shape_broadcast(shape, other, shape))
        call_fail(call, BK_ERROR_SHAPE, "the shapes %s and %s do not broadcast",
                  shape_text(shape).text, shape_text(other).text);
    return !call_failed(call);
}

bool call_check_some_array(Call *call) {
    if (!call->context)
        call_fail(call, BK_ERROR_ARGUMENT,
                  "at least one operand must be an array; make one with bk_scalar");
    return !call_failed(call);
}

static Node *build_condition(Call *call, const Term *term) {
    if (!term_is_scalar(term))
        return build_cast(call, term->node, BK_BOOL);
    return build_cast(call, build_term(call, *term, scalar_type(&term->scalar)), BK_BOOL);
}

static Node *build_exponent(Call *call, const Term *term) {
    bk_dtype type = common_type(1, term);
    if (dtype_is_float(type))
        return call_fail(call, BK_ERROR_TYPE, "the exponent must be an integer");
    if (term_is_scalar(term) || dtype_holds(BK_I32, type))
        return build_term(call, *term, BK_I32);
    return build_narrow_exponent(call, term->node);
}

static Node *build_operand(Call *call, Op op, int operand, const Term *term, bk_dtype type) {
    bool is_generic = op_operand_is_generic(op, operand);
    if (is_generic && !term_is_scalar(term) && term->node->dtype == type)
        return term->node;
    if (is_generic && op_infos[op].domain != DOMAIN_FLAGS)
        return build_term(call, *term, type);
    return op_operand_type(op, operand, type) == BK_BOOL ? build_condition(call, term)
                                                         : build_exponent(call, term);
}

static bool choose_type(Call *call, Op op, const Term *terms, bk_dtype *type) {
    int first = op_operand_is_generic(op, 0) ? 0 : 1;
    int end = op_operand_is_generic(op, op_infos[op].arity - 1) ? op_infos[op].arity : 1;
    *type = common_type(end - first, terms + first);
    if (!promote_for_domain(op_infos[op].domain, type))
        call_fail(call, BK_ERROR_TYPE, "%s takes integers, but its operands meet in %s",
                  op_infos[op].name, bk_dtype_name(*type));
    return !call_failed(call);
}

Node *build_apply(Call *call, Op op, const Term *terms) {
    bk_dtype type;
    if (call_failed(call) || !choose_type(call, op, terms, &type))
        return NULL;

    Node *inputs[MAX_ARITY];
    bk_shape joint;
    const bk_shape *shape = NULL;
    for (int i = 0; i < op_infos[op].arity; i++) {
        inputs[i] = build_operand(call, op, i, &terms[i], type);
        if (!inputs[i])
            return NULL;
        const bk_shape *own = &inputs[i]->shape;
        if (!shape || shape->rank == 0) {
            shape = own;
        } else if (own->rank > 0 && !shape_equal(shape, own)) {
            joint = *shape;
            shape = &joint;
            call_broadcast(call, &joint, own);
        }
    }

    /* An operand's own shape needs no check. */
    if (shape == &joint && !call_check_shape(call, shape))
        return NULL;
    Node *node =
        call_own(call, node_new(call->context->graph, NODE_ELEMENTWISE, op_result_type(op, type),
                                shape, op_infos[op].arity, inputs));
    if (node) {
        node->site = call->site;
        node->attributes.elementwise.op = op;
        node->attributes.elementwise.type = type;
    }
    return node;
}

static bk_array refuse_application(Call *call, const char *name, int count,
                                   const bk_operand *operands) {
    call_check_list(call, count, operands, "operands");
    for (int i = 0; operands && i < count; i++)
        call_operand(call, &operands[i]); /* finds the context that the error sticks to */
    int arity = bk_op_arity(name);
    if (call_check_pointer(call, name, "the operation's name") && arity == 0)
        call_fail(call, BK_ERROR_ARGUMENT, "there is no operation called \"%.64s\"", name);
    call_fail(call, BK_ERROR_ARGUMENT, "the number of operands is %d, not %d", count, arity);
    return call_finish(call, NULL);
}

static inline bk_array record_application(const char *site, const char *name, Op op, int count,
                                          const bk_operand *operands, const Memo *memo) {
    Call call;
    call_begin(&call, site, op == OP_COUNT ? "apply" : op_infos[op].name);
    call.memo = memo;
    if (op == OP_COUNT || count != op_infos[op].arity || !operands)
        return refuse_application(&call, name, count, operands);
    Term terms[MAX_ARITY] = {0};
    for (int i = 0; i < count; i++)
        call_take_operand(&call, &operands[i], &terms[i]);
    call_check_some_array(&call);
    return call_finish(&call, build_apply_exactly(&call, op, terms));
}

/* Inlined, so that a memo which is only compared stays in registers. */
__attribute__((always_inline)) static inline void
make_memo(Memo *memo, const Context *context, Op op, int count, const bk_operand *operands) {
    memo_begin(memo, MEMO_APPLICATION);
    memo_describe(memo, MAX_ARITY, (unsigned)op);
#pragma GCC unroll 3
    for (int i = 0; i < MAX_ARITY; i++) {
        if (i < count)
            memo_add_operand(memo, context, i, &operands[i]);
        else
            memo_add(memo, 0);
    }
}

bk_array bk_apply_at(const char *site, const char *name, int count, const bk_operand *operands) {
    Op op = name ? op_named(name) : OP_COUNT;
    bool is_sound = op != OP_COUNT && count == op_infos[op].arity && operands;
    const bk_operand *first =
        is_sound ? operands + (count > 1 && operands->kind != BK_OPERAND_ARRAY) : NULL;
    Context *context =
        first && first->kind == BK_OPERAND_ARRAY ? context_with_tape(first->as.array) : NULL;
    if (!context)
        return record_application(site, name, op, count, operands, NULL);
    Memo compared, kept;
    bk_array result;
    make_memo(&compared, context, op, count, operands);
    if (recall(context, site, op_infos[op].name, &compared, &result))
        return result;
    make_memo(&kept, context, op, count, operands);
    return record_application(site, name, op, count, operands, &kept);
}

const char *bk_op_name(int index) {
    return index >= 0 && index < OP_COUNT ? op_infos[index].name : NULL;
}

int bk_op_arity(const char *name) {
    Op op = name ? op_named(name) : OP_COUNT;
    return op == OP_COUNT ? 0 : op_infos[op].arity;
}
