#include "codegen/ir/kernel.h"

#include "codegen/ir/index.h"

enum { BODY_COUNT = 5 };

/* It leaves room for schedules to round counts up. */
static const int64_t small_limit = INT32_MAX - (1 << 20);

int kernel_last_axis(const Kernel *kernel, bool is_reduced) {
    int axis = kernel->axis_count - 1;
    while (axis > NO_AXIS && kernel->axes[axis].is_reduced != is_reduced)
        axis--;
    return axis;
}

int kernel_count_axes(const Kernel *kernel, bool is_reduced) {
    int count = 0;
    for (int axis = 0; axis < kernel->axis_count; axis++)
        count += kernel->axes[axis].is_reduced == is_reduced;
    return count;
}

static bool treats_as_one(const Body *body, int outer, int inner, int64_t inner_extent) {
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        if (value->opcode == IR_SUM) {
            int64_t factor = index_factor(value, outer);
            if (factor % inner_extent != 0 || factor / inner_extent != index_factor(value, inner))
                return false;
            continue;
        }
        for (int k = 0; k < value->operand_count; k++) {
            const Value *operand = value->operands[k];
            if (operand->opcode == IR_VARIABLE &&
                (operand->number == outer || operand->number == inner))
                return false;
        }
    }
    return true;
}

static void drop_from_sum(Value *sum, int axis) {
    int kept = 0;
    for (int k = 0; k < sum->operand_count; k++) {
        if (sum->operands[k]->opcode == IR_VARIABLE && sum->operands[k]->number == axis)
            continue;
        sum->operands[kept] = sum->operands[k];
        sum->factors[kept++] = sum->factors[k];
    }
    sum->operand_count = kept;
}

static void drop_variable(Body *body, int outer, int inner, Range merged) {
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->opcode == IR_SUM)
            drop_from_sum(body->values.items[i], outer);
    body_prune(body);
    for (int i = 0; i < body->values.count; i++) {
        Value *value = body->values.items[i];
        if (value->opcode != IR_VARIABLE)
            continue;
        if (value->number == inner)
            value->range = merged;
        if (value->number > outer)
            value->number--;
    }
}

static bool merge_axes(Kernel *kernel, Body *const *bodies, int outer) {
    Axis *axes = kernel->axes;
    int inner = outer + 1;
    while (inner < kernel->axis_count && axes[inner].is_reduced != axes[outer].is_reduced)
        inner++;
    if (inner == kernel->axis_count || axis_has_edges(&axes[outer]) || axis_has_edges(&axes[inner]))
        return false;
    for (int b = 0; b < BODY_COUNT; b++)
        if (!treats_as_one(bodies[b], outer, inner, axes[inner].extent))
            return false;

    axes[inner].extent *= axes[outer].extent;
    axes[inner].interior.high = axes[inner].extent - 1;
    for (int b = 0; b < BODY_COUNT; b++)
        drop_variable(bodies[b], outer, inner, axes[inner].interior);
    kernel->axis_count--;
    for (int axis = outer; axis < kernel->axis_count; axis++)
        axes[axis] = axes[axis + 1];
    return true;
}

void kernel_simplify(Kernel *kernel) {
    Body *const bodies[BODY_COUNT] = {&kernel->interior, &kernel->edge, &kernel->epilogue,
                                      &kernel->entry, &kernel->exit};
    for (int b = 0; b < BODY_COUNT; b++)
        body_prune(bodies[b]);
    for (int outer = 0; outer < kernel->axis_count;)
        if (!merge_axes(kernel, bodies, outer))
            outer++;
    for (int b = 0; b < BODY_COUNT; b++)
        body_finish(bodies[b]);
}

static bool body_is_small(const Body *body) {
    for (int i = 0; i < body->values.count; i++)
        if (index_magnitude(body->values.items[i]) > (double)small_limit)
            return false;
    return true;
}

bool kernel_is_small(const Kernel *kernel) {
    return kernel->row_count <= small_limit && kernel->term_count <= small_limit &&
           body_is_small(&kernel->interior) && body_is_small(&kernel->edge) &&
           body_is_small(&kernel->epilogue) && body_is_small(&kernel->entry);
}
