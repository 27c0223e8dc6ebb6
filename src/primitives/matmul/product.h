/* A fused kernel seen as a batch of matrix products. */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/work.h"

/* All that the choice of a variant depends on. */
typedef struct {
    bk_dtype dtype;
    unsigned transposed; /* which operands are not row-major */
    int64_t batches, rows, columns, depth;
} ProductShape;

/* An operand is a set of lines, which are the left one's rows or the right one's columns. */
typedef struct {
    const Value *load;
    int line_axis; /* NO_AXIS if there is one line */
    int64_t lines;
    int64_t line_stride, depth_stride;
} Operand;

typedef struct {
    ProductShape shape;
    int depth_axis;
    Operand left, right;
} Product;

/* False if the kernel is anything but one chain over two strided loads, with its epilogue. */
bool product_find(const Kernel *kernel, Product *product);

/* Makes a product with one row into one with one column, whose result is the same in memory. */
void product_stand_up(Product *product);

/* Whether neighbours in memory are along a line, rather than across lines. */
static inline bool operand_runs_deep(const Operand *operand) {
    return operand->depth_stride == 1 && operand->line_stride != 1;
}

/* Whether the operand is made of whole, aligned packs of `width` neighbours. */
bool operand_has_packs(const Product *product, const Operand *operand, int width);
