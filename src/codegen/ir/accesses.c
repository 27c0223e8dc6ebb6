#include "codegen/ir/accesses.h"

#include <stdlib.h>

#include "codegen/ir/index.h"

enum { LEAST_COLUMNS = 8, LEAST_TILED_EXTENT = 16, LEAST_TILED_POINTS = 1 << 14, NEAR_STRIDE = 8 };

static bool is_access(const Value *value) {
    return value->opcode == IR_LOAD || value->opcode == IR_STORE || value->opcode == IR_RANDOM ||
           value->opcode == IR_SPARSE_ROW;
}

bool runs_across_rows(const Kernel *kernel) {
    int across = kernel_last_axis(kernel, false), along = kernel_last_axis(kernel, true);
    if (across == NO_AXIS || kernel->axes[across].extent < LEAST_COLUMNS)
        return false;
    /* The lanes of a chain leave nothing to do side by side within a row. */
    if (kernel->lanes == 1)
        return true;
    int votes = 0;
    for (int i = 0; i < kernel->interior.values.count; i++) {
        const Value *value = kernel->interior.values.items[i];
        if (is_access(value) && axis_in(value->varies, across) && axis_in(value->varies, along))
            votes += index_is_contiguous(index_of(value), across) -
                     index_is_contiguous(index_of(value), along);
    }
    return votes > 0;
}

int transposed_axis(const Kernel *kernel) {
    int last = kernel->axis_count - 1;
    if (kernel->row_count < LEAST_TILED_POINTS || kernel->axes[last].extent < LEAST_TILED_EXTENT)
        return NO_AXIS;
    for (int i = 0; i < kernel->interior.values.count; i++) {
        const Value *value = kernel->interior.values.items[i];
        if (value->opcode != IR_LOAD || llabs(index_factor(index_of(value), last)) <= NEAR_STRIDE)
            continue;
        for (int axis = 0; axis < last; axis++)
            if (llabs(index_factor(index_of(value), axis)) == 1 &&
                kernel->axes[axis].extent >= LEAST_COLUMNS)
                return axis;
    }
    return NO_AXIS;
}

static bool is_sum_load(const Value *value) {
    return value->opcode == IR_LOAD && index_of(value)->opcode == IR_SUM;
}

bool reads_neighbouring_lines(const Kernel *kernel) {
    const Body *body = &kernel->interior;
    int last = kernel->axis_count - 1;
    for (int i = 0; last > 0 && i < body->values.count; i++) {
        const Value *load = body->values.items[i];
        if (!is_sum_load(load) || !index_is_contiguous(index_of(load), last))
            continue;
        int64_t line = index_factor(index_of(load), last - 1);
        for (int k = 0; line != 0 && k < body->values.count; k++) {
            const Value *other = body->values.items[k];
            if (is_sum_load(other) && other->operands[0] == load->operands[0] &&
                llabs(index_of(other)->number - index_of(load)->number - line) <= NEAR_STRIDE &&
                k != i)
                return true;
        }
    }
    return false;
}

bool reads_anew_for_each_row(const Kernel *kernel) {
    int across = kernel_last_axis(kernel, false), along = kernel_last_axis(kernel, true);
    for (int i = 0; across != NO_AXIS && i < kernel->interior.values.count; i++) {
        const Value *value = kernel->interior.values.items[i];
        if (value->opcode == IR_LOAD && axis_in(value->varies, across) &&
            axis_in(value->varies, along))
            return true;
    }
    return false;
}

bool walks_across(const Kernel *kernel, int axis) {
    for (int i = 0; i < kernel->interior.values.count; i++) {
        const Value *value = kernel->interior.values.items[i];
        if ((value->opcode == IR_LOAD || value->opcode == IR_STORE) &&
            axis_in(index_of(value)->varies, TRIP_AXIS) &&
            llabs(index_factor(index_of(value), axis)) > NEAR_STRIDE)
            return true;
    }
    return false;
}

bool is_gather(const Value *value, int axis) {
    return value->opcode == IR_LOAD && axis_in(value->varies, axis) &&
           index_factor(index_of(value), axis) == 0;
}

bool gathers_along(const Kernel *kernel, int axis) {
    for (int i = 0; i < kernel->interior.values.count; i++)
        if (is_gather(kernel->interior.values.items[i], axis))
            return true;
    return false;
}
