#include "codegen/ir/folds.h"

#include "base/dtype.h"
#include "codegen/fusion.h"

Op fold_op(const Node *reduction) {
    switch (reduction->attributes.reduce.fold) {
    case FOLD_PRODUCT:
        return OP_mul;
    case FOLD_MIN:
        return OP_minimum;
    case FOLD_MAX:
        return OP_maximum;
    default:
        return OP_add;
    }
}

uint64_t fold_identity(const Node *reduction) {
    switch (reduction->attributes.reduce.fold) {
    case FOLD_PRODUCT:
        return dtype_one_bits(reduction->dtype);
    case FOLD_MIN:
        return dtype_greatest_bits(reduction->dtype);
    case FOLD_MAX:
        return dtype_least_bits(reduction->dtype);
    default:
        return 0;
    }
}

bool fold_multiplies(const Node *reduction) {
    return reduction->input_count == 2;
}

Value *fold_conclude(Body *body, const Node *reduction, Value *total) {
    if (fold_op(reduction) != OP_add || !dtype_is_float(total->dtype))
        return total;
    return ir_op2(body, OP_add, total, ir_zero(body, total->dtype));
}

Value *fold_spell_out(Body *body, const Node *reduction, int count, Value *(*terms)[2]) {
    bk_dtype dtype = reduction->dtype;
    Value *total = ir_leaf(body, IR_LITERAL, dtype, (int64_t)fold_identity(reduction));
    if (count == 0 || reduction->attributes.reduce.fold == FOLD_CHAIN) {
        for (int i = 0; i < count; i++)
            total = ir_op(body, OP_fma, dtype, 3, (Value *[]){terms[i][0], terms[i][1], total});
        return fold_conclude(body, reduction, total);
    }

    /* Each term has a lane to itself. Starting it from the identity could change only the sign of
     * a zero, which the conclusion settles anyway. */
    Value *lanes[MAX_SPELT_TERMS] = {total};
    for (int i = 0; i < count; i++)
        lanes[i] = fold_multiplies(reduction) ? ir_op2(body, OP_mul, terms[i][0], terms[i][1])
                                              : terms[i][0];
    for (int half = MAX_SPELT_TERMS / 2; half > 0; half /= 2)
        for (; count > half; count--)
            lanes[count - 1 - half] =
                ir_op2(body, fold_op(reduction), lanes[count - 1 - half], lanes[count - 1]);
    return fold_conclude(body, reduction, lanes[0]);
}
