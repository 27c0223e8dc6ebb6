/* GPU-shaped kernels without reductions. */
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/gpu/schedule_gpu.h"
#include "codegen/ir/accesses.h"
#include "codegen/print/print_trips.h"
#include "codegen/print/tiles.h"

enum { LIGHT_COST = 96, DOWN_TILE_WIDTH = 64, DOWN_PACK = 4, LEAST_STENCIL_POINTS = 1 << 17 };

/* The points of a thread share each trip's scalars, and so the work of fetching them. */
static bool shares_trips_widely(const Kernel *kernel, const Target *target) {
    return kernel->loop && body_cost(&kernel->interior, ALL_AXES) <= LIGHT_COST &&
           kernel->row_count / WARP >= (int64_t)target->compute_units * PACKED_POINTS_PER_UNIT;
}

static int map_pack_width(const Kernel *kernel, const Target *target) {
    int axis = kernel->axis_count - 1, width = pack_width(kernel, axis);
    /* A phase of one group needs no barrier across the grid. */
    bool packs_into_one = target->joins_steps && kernel->row_count > target->group_size &&
                          kernel->row_count <= (int64_t)width * target->group_size;
    if ((!packs_into_one && !has_points_for_packs(kernel, target)) || points_stop_singly(kernel))
        return 1;
    if (shares_trips_widely(kernel, target))
        width *= width > 1 ? 2 : 1;
    while ((axis > 0 && kernel->axes[axis].extent % width != 0) || kernel->row_length % width != 0)
        width /= 2;
    return width;
}

static Printer begin_map(Kernel *kernel, Step *step, int64_t groups, int group_size) {
    return printer_begin(
        kernel, step,
        schedule_launch(&step->schedule, "map", groups, group_size, kernel->row_count));
}

static bool is_wide_stencil(const Kernel *kernel) {
    enum { FEWEST_LOADS = 20 };
    int loads = 0;
    for (int i = 0; i < kernel->interior.values.count; i++)
        loads += kernel->interior.values.items[i]->opcode == IR_LOAD;
    return kernel->has_edges && loads >= FEWEST_LOADS;
}

/* For a transposed read a warp takes 4 packs on each of 8 lines, and so uses whole sectors of
 * memory either way. For a stencil it takes one line, whose neighbours its group brings to the same
 * cache. Where edges are dear it takes a quarter of each of four, so that fewer warps meet one. */
static Tiles choose_tiles(const Kernel *kernel, int width, int group, int *warp_packs) {
    int last = kernel->axis_count - 1, axis = transposed_axis(kernel), packs = width >= 4 ? 8 : 16;
    *warp_packs = 4;
    if (axis == NO_AXIS && kernel->row_count >= LEAST_STENCIL_POINTS &&
        kernel->axes[last].extent >= (int64_t)4 * WARP * width &&
        reads_neighbouring_lines(kernel) && kernel->axes[last - 1].extent >= WARP) {
        axis = last - 1;
        packs = *warp_packs = is_wide_stencil(kernel) ? WARP / 4 : WARP;
    }
    bool fits = group >= packs * WARP / *warp_packs;
    return (Tiles){fits ? axis : NO_AXIS, packs * width, group / packs};
}

/* Which packs each group takes: those of some rows, of a tile, or just the next ones. */
static Printer lay_out_map(Kernel *kernel, Step *step, int width) {
    if (kernel->row_length > 0) {
        int64_t span = SHORT_ROWS_GROUP / phase_team(kernel) * kernel->row_length;
        Printer printer =
            begin_map(kernel, step, divide_up(kernel->row_count, span), SHORT_ROWS_GROUP);
        launch_define(printer.launch, "TAKES_ROWS", "1");
        printer_number(&printer, "span", kernel->index_type, span);
        return printer;
    }
    int group = step->schedule.target->group_size, warp_packs;
    /* A point of a loop has so much to do that a few are worth a compute unit. */
    while (kernel->loop && group > WARP &&
           kernel->row_count < (int64_t)group * step->schedule.target->compute_units)
        group /= 2;
    Tiles tiles = choose_tiles(kernel, width, group, &warp_packs);
    if (tiles.axis == NO_AXIS)
        return begin_map(kernel, step, divide_up(kernel->row_count, (int64_t)width * group), group);
    Printer printer = begin_map(kernel, step, count_tiles(kernel, tiles), group);
    launch_define(printer.launch, "WARP_PACKS", "%d", warp_packs);
    print_tiles(&printer, tiles);
    return printer;
}

/* Lines of an odd length allow no packs along them, so packs run down: a thread's points then still
 * share its indexing, and have their loads under way together. So they do in a loop of gathers,
 * where neighbouring threads then tend to read neighbouring elements. */
static bool try_packs_down(Kernel *kernel, Step *step) {
    const Target *target = step->schedule.target;
    int last = kernel->axis_count - 1;
    bool loops_over_gathers = kernel->loop && gathers_along(kernel, last);
    if (last == 0 || (kernel->axes[last].extent % 2 == 0 && !loops_over_gathers) ||
        kernel->axes[last].extent < DOWN_TILE_WIDTH || kernel->axes[last - 1].extent < WARP ||
        target->group_size < DOWN_TILE_WIDTH || kernel->row_length > 0 || target->joins_steps ||
        !has_points_for_packs(kernel, target) || transposed_axis(kernel) != NO_AXIS ||
        points_stop_singly(kernel) || body_cost(&kernel->interior, ALL_AXES) > LIGHT_COST)
        return false;
    int group = target->group_size;
    int width = shares_trips_widely(kernel, target) ? 2 * DOWN_PACK : DOWN_PACK;
    Tiles tiles = {last - 1, DOWN_TILE_WIDTH, group / DOWN_TILE_WIDTH * width};
    Printer printer = begin_map(kernel, step, count_tiles(kernel, tiles), group);
    print_tiles(&printer, tiles);
    print_carried_type(&printer, POINT_PACK);
    print_bodies(&printer, tiles.axis, width, LOOSE_POINTS);
    printer_end(&printer);
    launch_template(printer.launch, gpu_map_down_text);
    return true;
}

void schedule_gpu_map(Kernel *kernel, Step *step) {
    if (try_packs_down(kernel, step))
        return;
    int width = map_pack_width(kernel, step->schedule.target);
    /* Point by point, the few threads at an edge would hold up their groups for several times as
     * long as a light kernel's others take. */
    Loose loose = kernel->row_count % width != 0                         ? LOOSE_POINTS
                  : !kernel->has_edges                                   ? LOOSE_NOTHING
                  : body_cost(&kernel->interior, ALL_AXES) <= LIGHT_COST ? LOOSE_PACKS
                                                                         : LOOSE_POINTS;
    Printer printer = lay_out_map(kernel, step, width);
    launch_define(printer.launch, "LOOSE_WIDTH", "%d",
                  loose == LOOSE_PACKS ? width : loose == LOOSE_POINTS);
    printer_number(&printer, "point_count", kernel->index_type, kernel->row_count);
    print_carried_type(&printer, POINT_PACK);
    print_bodies(&printer, kernel->axis_count - 1, width, loose);
    printer_end(&printer);
    launch_template(printer.launch, gpu_map_text);
}
