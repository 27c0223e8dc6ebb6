/* Elementwise steps, reductions, products, scans and sorts. */
#include "programs/forms.h"

#include "graph/ops.h"

#include <inttypes.h>

static const char *const reduction_names[] = {"BK_SUM",    "BK_PRODUCT",  "BK_MIN",  "BK_MAX",
                                              "BK_ARGMIN", "BK_ARGMAX",   "BK_ANY",  "BK_EVERY",
                                              "BK_MEAN",   "BK_VARIANCE", "BK_NORM", "BK_STD"};

/* The partners' types go their own ways, but for what the op would refuse. */
static Value draw_op_partner(Run *run, int slot, const OpInfo *op, const Value *x) {
    if (op->signature == SIGNATURE_SCALE)
        return draw_filling(run, slot, BK_I32, x->shape);
    if (op->domain == DOMAIN_INTEGERS || op->domain == DOMAIN_BITS)
        return draw_filling(run, slot, x->dtype, x->shape);
    return draw_partner(run, slot, x);
}

static bk_array apply(Run *run, Op op, const Value *x) {
    const OpInfo *info = &op_infos[op];
    bool needs_integers = info->domain == DOMAIN_INTEGERS || info->domain == DOMAIN_BITS;
    bk_dtype integer = x->dtype == BK_F32 ? BK_I32 : BK_I64;
    Value subject = value_cast(x, needs_integers && dtype_is_float(x->dtype) ? integer : x->dtype);
    Value values[MAX_ARITY];
    bk_operand operands[MAX_ARITY];
    int place = info->signature == SIGNATURE_SCALE ? 0 : dice_below(run->dice, info->arity);
    for (int i = 0; i < info->arity; i++) {
        values[i] = i == place ? subject : draw_op_partner(run, 1 + i, info, &subject);
        operands[i] = values[i].operand;
    }
    SAY_CALL(run, "bk_apply(\"%s\", %s)", info->name, code_of_values(info->arity, values).text);
    return bk_apply_at(BK_HERE, info->name, info->arity, operands);
}

/* These keep their operands' information, so that an earlier fault shows in the result. */
static bk_array common_op(Run *run, const Value *x) {
    static const Op ops[] = {OP_add, OP_add, OP_add, OP_sub, OP_sub,     OP_mul,   OP_mul,
                             OP_mul, OP_div, OP_neg, OP_fma, OP_maximum, OP_select};
    return apply(run, DICE_PICK(run->dice, ops), x);
}

static bk_array any_op(Run *run, const Value *x) {
    return apply(run, (Op)dice_below(run->dice, OP_COUNT), x);
}

static bk_array cast(Run *run, const Value *x) {
    bk_dtype dtype = draw_dtype(run->dice);
    bool keeps_bits = dice_chance(run->dice, 40) && dtype_size(dtype) == dtype_size(x->dtype) &&
                      dtype_size(dtype) > 1;
    SAY_CALL(run, "bk_%scast(%s, %s)", keeps_bits ? "bit" : "", x->code.text,
             code_of_dtype(dtype).text);
    return keeps_bits ? bk_bitcast(x->array, dtype) : bk_cast(x->array, dtype);
}

static bk_array reduce(Run *run, const Value *x) {
    int kind = dice_chance(run->dice, 35) ? BK_SUM : dice_below(run->dice, BK_STD + 1);
    bk_reduction reduction = (bk_reduction)kind;
    if (x->shape.rank == 0 || dice_chance(run->dice, 20)) {
        SAY_CALL(run, "bk_reduce_all(%s, %s)", reduction_names[kind], x->code.text);
        return bk_reduce_all(reduction, x->array);
    }
    int axes[BK_MAX_RANK];
    draw_order(run->dice, x->shape.rank, axes);
    int count = dice_chance(run->dice, 60) ? 1 : 1 + dice_below(run->dice, x->shape.rank);
    bool keeps_axes = dice_chance(run->dice, 40);
    SAY_CALL(run, "bk_reduce%s(%s, %s, %s)", keeps_axes ? "_keeping" : "", reduction_names[kind],
             x->code.text, code_of_ints(count, axes).text);
    return bk_reduce_at(BK_HERE, reduction, x->array, keeps_axes, count, axes);
}

/* Two passes over the same rows. */
static bk_array scale_rows(Run *run, const Value *x) {
    if (x->shape.rank == 0)
        return reduce(run, x);
    SAY_CALL(run, "bk_mul(%s, bk_reduce_keeping(BK_SUM, %s, -1))", x->code.text, x->code.text);
    return bk_mul(x->array, bk_reduce_keeping(BK_SUM, x->array, -1));
}

static bk_array dot(Run *run, const Value *x) {
    Value y = draw_operand(run, 1, x->dtype, x->shape);
    SAY_CALL(run, "bk_dot(%s, %s)", x->code.text, y.code.text);
    return bk_dot(x->array, y.array);
}

/* `x` goes on either side of a vector, a matrix or a batch of matrices. */
static bk_array matmul(Run *run, const Value *x) {
    int rank = x->shape.rank;
    bool is_left = dice_chance(run->dice, 50);
    int64_t inner = x->shape.dims[is_left || rank == 1 ? rank - 1 : rank - 2];
    int64_t outer = x->count / max_i64(inner, 1);
    int64_t side =
        min_i64(draw_factor(run, max_i64(inner, outer)), 64 * run_limit(run) / (x->count + 1));
    bk_shape shape = BK_SHAPE(inner);
    if (dice_chance(run->dice, 55)) {
        bool is_batched =
            dice_chance(run->dice, 50) && rank > 2 && x->count * side < 4 * run_limit(run);
        shape = is_batched ? x->shape : BK_SHAPE(0, 0);
        shape.dims[shape.rank - 2] = is_left ? inner : side;
        shape.dims[shape.rank - 1] = is_left ? side : inner;
    }
    Value y = draw_operand(run, 1, x->dtype, shape);
    const Value *a = is_left ? x : &y, *b = is_left ? &y : x;
    SAY_CALL(run, "bk_matmul(%s, %s)", a->code.text, b->code.text);
    return bk_matmul(a->array, b->array);
}

static bk_array sparse_product(Run *run, const Value *x) {
    bk_dtype dtype = x->dtype == BK_F32 ? BK_F32 : BK_F64;
    Value converted = value_cast(x, dtype), vector = value_reshaped(&converted, BK_SHAPE(x->count));
    int64_t rows = dice_chance(run->dice, 60) ? x->count : draw_factor(run, 1);
    int64_t entries =
        min_i64(dice_between(run->dice, 0, 6 * (rows + x->count)), 2 * run_limit(run));
    int seed = dice_below(run->values, 1000);
    SAY_CALL(run, "bk_matmul(sample_sparse(cx, %s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %d), %s)",
             code_of_dtype(dtype).text, rows, x->count, entries, seed, vector.code.text);
    bk_array matrix = sample_sparse(run->cx, dtype, rows, x->count, entries, (uint64_t)seed);
    return bk_matmul(matrix, vector.array);
}

static bk_array scan(Run *run, const Value *x) {
    int kind = dice_chance(run->dice, 40) ? BK_SUM : dice_below(run->dice, BK_MAX + 1);
    int axis = dice_below(run->dice, x->shape.rank);
    bool is_exclusive = dice_chance(run->dice, 30);
    SAY_CALL(run, "bk_%sscan(%s, %s, %d)", is_exclusive ? "exclusive_" : "", reduction_names[kind],
             x->code.text, axis);
    return bk_scan_at(BK_HERE, (bk_reduction)kind, x->array, axis, is_exclusive);
}

static bk_array sort(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank);
    bk_direction direction = dice_chance(run->dice, 65) ? BK_ASCENDING : BK_DESCENDING;
    bool gives_places = dice_chance(run->dice, 50);
    SAY_CALL(run, "bk_%ssort_with(%s, %d, BK_%sCENDING)", gives_places ? "arg" : "", x->code.text,
             axis, direction == BK_ASCENDING ? "AS" : "DES");
    return gives_places ? bk_argsort_with(x->array, axis, direction)
                        : bk_sort_with(x->array, axis, direction);
}

static bk_array quantile(Run *run, const Value *x) {
    int axis = dice_below(run->dice, x->shape.rank);
    double q = dice_below(run->values, 9) / 8.0;
    SAY_CALL(run, "bk_quantile(%s, %.3f, %d)", x->code.text, q, axis);
    return bk_quantile(x->array, q, axis);
}

const Form arithmetic_forms[] = {
    {"common op", common_op, ROLE_OPERATION, 210, 0},
    {"any op", any_op, ROLE_OPERATION, 50, 0},
    {"cast", cast, ROLE_OPERATION, 30, 0},
    {"reduce", reduce, ROLE_OPERATION, 100, 1},
    {"scale rows", scale_rows, ROLE_OPERATION, 25, 1},
    {"dot", dot, ROLE_OPERATION, 12, 1},
    {"matmul", matmul, ROLE_ALONG_AXES, 40, 1},
    {"sparse product", sparse_product, ROLE_OPERATION, 15, 1},
    {"scan", scan, ROLE_ALONG_AXES, 15, 2},
    {"sort", sort, ROLE_ALONG_AXES, 12, 2},
    {"quantile", quantile, ROLE_ALONG_AXES, 2, 2},
    {0},
};
