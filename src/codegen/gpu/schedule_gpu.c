#include "codegen/gpu/schedule_gpu.h"
#include "base/dtype.h"
#include "codegen/ir/index.h"
#include "codegen/print/print_body.h"
#include "codegen/print/print_trips.h"

enum {
    PACK_BYTES = 16,
    HEAVY_COST = 1500 /* too much code to repeat for each point of a pack */
};

int pack_width(const Kernel *kernel, int axis) {
    const Body *body = &kernel->interior;
    if (body_has(body, IR_SPARSE_ROW) ||
        (body_cost(body, 1U << axis) > HEAVY_COST && !body_has(body, IR_RANDOM)))
        return 1;
    size_t widest = 0;
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        bool moves =
            value->opcode == IR_LOAD || value->opcode == IR_STORE || value->opcode == IR_CARRIED;
        if ((!moves && value->opcode != IR_RANDOM) || !index_is_contiguous(index_of(value), axis))
            continue;
        if (!moves && dtype_size(value->dtype) == 4)
            return PACK_BYTES / 4;
        widest = dtype_size(value->dtype) > widest ? dtype_size(value->dtype) : widest;
    }
    return widest == 0 ? 1 : widest == 8 ? PACK_BYTES / 8 : PACK_BYTES / 4;
}

bool has_points_for_packs(const Kernel *kernel, const Target *target) {
    return (double)kernel->row_count * (double)kernel->term_count >=
           (double)target->compute_units * PACKED_POINTS_PER_UNIT;
}

void print_bodies(Printer *printer, int axis, int width, Loose loose) {
    Kernel *kernel = printer->kernel;
    Points pack = {width > 1 ? POINT_PACK : ONE_POINT, axis, width}, point = {ONE_POINT, axis, 1};
    launch_define(printer->launch, "WIDTH", "%d", width);
    print_seeks(printer);
    if (loose != LOOSE_NOTHING)
        print_regions(printer, axis);
    print_points(printer, &kernel->interior, "run_pack", pack);
    if (loose != LOOSE_NOTHING)
        print_points(printer, kernel->has_edges ? &kernel->edge : &kernel->interior, "run_loose",
                     loose == LOOSE_PACKS ? pack : point);
}

int phase_team(const Kernel *kernel) {
    return kernel->row_length > LEAST_STAGED_TERMS ? SHORT_ROWS_GROUP
           : kernel->row_length > 2 * WARP         ? WARP
           : kernel->row_length > WARP             ? WARP / 2
                                                   : WARP / 8;
}

void schedule_for_gpu(Kernel *kernel, Step *step) {
    if (kernel->reductions.count == 0)
        schedule_gpu_map(kernel, step);
    else
        schedule_gpu_reduction(kernel, step);
}
