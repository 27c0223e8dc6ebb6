#include "primitives/matmul/product.h"

#include "codegen/fusion.h"
#include "codegen/ir/index.h"
#include "codegen/print/print_body.h"

static bool is_strided_load(const Value *value) {
    if (value->opcode != IR_LOAD)
        return false;
    const Value *index = index_of(value);
    for (int i = 0; i < index->operand_count; i++)
        if (index->operands[i]->opcode != IR_VARIABLE && index->operands[i]->opcode != IR_START)
            return false;
    return index->opcode == IR_SUM || index->opcode == IR_VARIABLE;
}

static Operand describe_operand(const Kernel *kernel, const Value *load, int line_axis) {
    bool is_one_line = line_axis == NO_AXIS;
    return (Operand){.load = load,
                     .line_axis = line_axis,
                     .lines = is_one_line ? 1 : kernel->axes[line_axis].extent,
                     .line_stride = is_one_line ? 0 : index_factor(index_of(load), line_axis),
                     .depth_stride = index_factor(index_of(load), kernel_last_axis(kernel, true))};
}

static void set_operands(Product *product, Operand left, Operand right) {
    product->left = left;
    product->right = right;
    product->shape.rows = left.lines;
    product->shape.columns = right.lines;
    product->shape.transposed = (operand_runs_deep(&left) ? 0U : LEFT_TRANSPOSED) |
                                (operand_runs_deep(&right) ? RIGHT_TRANSPOSED : 0U);
}

static int axis_before(const Kernel *kernel, int axis) {
    axis--;
    while (axis > NO_AXIS && kernel->axes[axis].is_reduced)
        axis--;
    return axis;
}

/* Columns are whatever is innermost in the result, so with one column the operands
 * change places. */
bool product_find(const Kernel *kernel, Product *product) {
    int columns = kernel_last_axis(kernel, false);
    if (kernel->reductions.count != 1 || !node_is_product(kernel->reductions.items[0]) ||
        kernel->has_edges || columns == NO_AXIS)
        return false;
    const Value *term = kernel->interior.values.items[kernel->interior.values.count - 1];
    bool swaps = axis_in(term->operands[0]->varies, columns);
    const Value *left = term->operands[swaps], *right = term->operands[!swaps];
    if (!is_strided_load(left) || !is_strided_load(right) || axis_in(left->varies, columns))
        return false;

    int rows = axis_before(kernel, columns);
    if (rows != NO_AXIS && axis_in(right->varies, rows))
        rows = NO_AXIS;
    *product = (Product){.shape = {.dtype = term->dtype, .depth = kernel->term_count},
                         .depth_axis = kernel_last_axis(kernel, true)};
    set_operands(product, describe_operand(kernel, left, rows),
                 describe_operand(kernel, right, columns));
    product->shape.batches = kernel->row_count / (product->shape.rows * product->shape.columns);
    return true;
}

void product_stand_up(Product *product) {
    set_operands(product, product->right, product->left);
}

bool operand_has_packs(const Product *product, const Operand *operand, int width) {
    bool runs_deep = operand_runs_deep(operand);
    int axis = runs_deep ? product->depth_axis : operand->line_axis;
    return axis != NO_AXIS && (runs_deep ? product->shape.depth : operand->lines) % width == 0 &&
           index_is_aligned(index_of(operand->load), axis, width, 0);
}
