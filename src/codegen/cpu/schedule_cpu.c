/* CPU-shaped kernels: each group is one thread, which runs vector loops over a chunk of
 * the work. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/cpu/held_loads.h"
#include "codegen/cpu/streams.h"
#include "codegen/cpu/tiling.h"
#include "codegen/embedded.h"
#include "codegen/fused_family.h"
#include "codegen/fusion.h"
#include "codegen/ir/accesses.h"
#include "codegen/print/print_body.h"
#include "codegen/print/print_folds.h"
#include "codegen/print/print_schedule.h"
#include "codegen/print/print_trips.h"
#include "codegen/print/tiles.h"

enum {
    LONGEST_STRIP = 256,
    SHORTEST_STRIP = 32,
    STRIP_BYTES = 24 << 10, /* a strip's arrays stay in the first-level cache */
    SHORTEST_TILE = 64,
    NARROW_AXIS = 8,
    FAR_LINES = 8,   /* that stay in the first-level cache, even if all fall in one of its sets */
    LONG_RUN = 1024, /* of each line that a loop walks, for the processor to fetch ahead along */
    LIGHT_EPILOGUE = 10,
    LIGHT_TILE = 12,
    UNCACHED_POINTS = 1 << 20,
    PHASE_POINTS = 1 << 13
};

static int64_t work_of(const Kernel *kernel) {
    double points = (double)kernel->row_count * (double)kernel->term_count;
    if (kernel->loop)
        points *= (double)kernel->loop->likely_trips;
    double work = points * (1 + body_cost(&kernel->interior, ALL_AXES) / 8.0);
    return work < (double)MAX_ELEMENTS ? (int64_t)work : MAX_ELEMENTS;
}

static int64_t groups_wanted(const Kernel *kernel, const Schedule *schedule) {
    if (schedule->target->joins_steps)
        return 1;
    int64_t per_unit = schedule->variant.values[CHUNKS_GROUPS_PER_UNIT];
    return max_i64(1, min_i64(work_of(kernel) / (WORK_PER_THREAD / 2),
                              schedule->target->compute_units * per_unit));
}

/* As many whole rows as stay in cache from one phase to the next: a power of two. */
static int64_t rows_of_phase(const Kernel *kernel) {
    return max_i64(PHASE_POINTS / power_of_two_above(kernel->row_length), 1);
}

/* Starts a launch whose groups each take `chunk` items: a multiple of `grain`, and for a phase
 * exactly that. */
static Printer begin(Kernel *kernel, Step *step, const char *name, int64_t items, int64_t grain) {
    int64_t chunk = round_up(divide_up(items, groups_wanted(kernel, &step->schedule)), grain);
    if (kernel->row_length > 0)
        chunk = grain;
    Launch *launch =
        schedule_launch(&step->schedule, name, divide_up(items, chunk), 1, work_of(kernel));
    Printer printer = printer_begin(kernel, step, launch);
    printer_number(&printer, "item_count", BK_I64, items);
    printer_number(&printer, "chunk", BK_I64, chunk);
    launch_template(launch, cpu_strips_text);
    return printer;
}

/* How many points should make their trips together. */
static int64_t strip_of_loop(const Kernel *kernel, const Target *target, int axis) {
    if (walks_across(kernel, axis))
        return FAR_LINES;
    /* A strip goes on until its last point stops. Four vectors hide each other's latency. */
    if (points_stop_singly(kernel))
        return max_i64(target->vector_bytes, SHORTEST_STRIP);
    return body_has(&kernel->interior, IR_STORE) ? LONG_RUN : LONGEST_STRIP;
}

/* Each point of the epilogue's strips takes `epilogue_bytes`. Returns whether a strip is
 * one loop. */
static bool print_strips(Printer *printer, int axis, int epilogue_bytes) {
    Kernel *kernel = printer->kernel;
    print_seeks(printer);
    print_regions(printer, axis);
    Points points = {POINT_STRIP, axis, 0};
    int64_t bytes = print_points(printer, &kernel->interior, "run_interior", points);
    if (kernel->has_edges)
        bytes = max_i64(bytes, print_points(printer, &kernel->edge, "run_edge", points));
    bool is_one_loop = bytes == 0;
    bytes = max_i64(bytes, epilogue_bytes);
    int strip = bytes == 0 && !looks_ahead(printer) ? 1 << 16 : LONGEST_STRIP;
    while (strip > SHORTEST_STRIP && strip * bytes > STRIP_BYTES)
        strip /= 2;
    if (kernel->loop)
        strip = (int)min_i64(strip, strip_of_loop(kernel, printer->step->schedule.target, axis));
    launch_define(printer->launch, "STRIP", "%d", strip);
    return is_one_loop;
}

/* Its strips are so short that only a light body of 32 bits fills their vectors and repays them. */
static bool suits_few_lines(const Kernel *kernel) {
    const Body *body = &kernel->interior;
    for (int i = 0; i < body->values.count; i++)
        if (body->values.items[i]->opcode == IR_LOAD &&
            dtype_size(body->values.items[i]->dtype) > 4)
            return false;
    return !kernel->loop && kernel->row_count >= UNCACHED_POINTS &&
           body_cost(body, ALL_AXES) <= LIGHT_TILE;
}

/* Tiles serve a transposed read, and a last axis too short for vectors. */
static bool try_tiles(Kernel *kernel, Step *step) {
    int last = kernel->axis_count - 1;
    bool runs_down = last > 0 && kernel->axes[last].extent < NARROW_AXIS &&
                     kernel->axes[last - 1].extent >= SHORTEST_TILE;
    Tiles tiles = runs_down ? (Tiles){last - 1, NARROW_AXIS, LONGEST_STRIP}
                            : (Tiles){transposed_axis(kernel), SHORTEST_STRIP, SHORTEST_TILE};
    if (tiles.axis == NO_AXIS)
        return false;
    if (!runs_down && suits_few_lines(kernel))
        tiles = (Tiles){tiles.axis, FAR_LINES, LONGEST_STRIP};
    Printer printer = begin(kernel, step, "tiled_map", count_tiles(kernel, tiles), 1);
    launch_define(printer.launch, "RUNS_DOWN", "%d", runs_down);
    print_tiles(&printer, tiles);
    print_carried_type(&printer, POINT_STRIP);
    print_strips(&printer, runs_down ? tiles.axis : last, 0);
    printer_end(&printer);
    launch_template(printer.launch, cpu_tiled_map_text);
    return true;
}

static int64_t grain_of_map(const Kernel *kernel, const Target *target) {
    if (kernel->row_length > 0)
        return rows_of_phase(kernel) * kernel->row_length;
    if (!kernel->loop)
        return LONGEST_STRIP;
    int64_t share = round_up(divide_up(kernel->row_count, target->compute_units), LONGEST_STRIP);
    return min_i64(strip_of_loop(kernel, target, kernel->axis_count - 1), share);
}

static void schedule_map(Kernel *kernel, Step *step) {
    if (kernel->row_length == 0 && try_tiles(kernel, step))
        return;
    Printer printer =
        begin(kernel, step, "map", kernel->row_count, grain_of_map(kernel, step->schedule.target));
    step->schedule.streams = kernel_streams(kernel, step->schedule.target);
    print_carried_type(&printer, POINT_STRIP);
    print_strips(&printer, kernel->axis_count - 1, 0);
    print_cache_bypass(&printer);
    printer_end(&printer);
    launch_template(printer.launch, cpu_map_text);
}

static void print_along_rows(Printer *printer, const Tiling *tiling, int epilogue_bytes) {
    const Kernel *kernel = printer->kernel;
    Schedule *schedule = &printer->step->schedule;
    schedule->streams =
        tiling->axis == kernel->axis_count - 1 && kernel_streams(kernel, schedule->target);
    bool is_one_loop = print_strips(printer, tiling->axis, epilogue_bytes);
    launch_define(printer->launch, "HOLDS_LANES", "%d", is_one_loop && tiling->may_hold_lanes);
    launch_define(printer->launch, "BATCH_ROWS", "%d", (int)tiling->most_rows);
    print_cache_bypass(printer);
    launch_template(printer->launch, cpu_terms_text);
}

/* A heavy epilogue has vectors across a tile's rows. Returns the bytes of stack for each. */
static int print_finish(Printer *printer, const Tiling *tiling) {
    Kernel *kernel = printer->kernel;
    int axis = kernel_last_axis(kernel, false);
    if (axis == NO_AXIS || min_i64(kernel->axes[axis].extent, tiling->most_rows) < NARROW_AXIS ||
        block_count(kernel) > 1 || body_cost(&kernel->epilogue, ALL_AXES) <= LIGHT_EPILOGUE) {
        print_epilogue(printer);
        return 0;
    }
    printer_number(printer, "row_extent", kernel->index_type, kernel->axes[axis].extent);
    launch_define(printer->launch, "ROW_ROOM", "(row_extent - s->i%d)", axis);
    return print_strip_loops(printer, &kernel->epilogue, "finish_strip", axis);
}

static void schedule_reduction(Kernel *kernel, Step *step) {
    Tiling tiling = choose_tiling(kernel, &step->schedule, groups_wanted(kernel, &step->schedule));
    int64_t grain = 1;
    if (kernel->row_length > 0) {
        tiling.tile_rows = min_i64(tiling.most_rows, rows_of_phase(kernel));
        grain = rows_of_phase(kernel) / tiling.tile_rows * block_count(kernel);
    }
    int64_t tiles = divide_up(kernel->row_count, tiling.tile_rows);
    Printer printer = begin(kernel, step, tiling.name, tiles * block_count(kernel), grain);
    printer_number(&printer, "tile_rows", BK_I32, tiling.tile_rows);
    print_order(&printer, tiling.lanes, tiles);
    print_lanes(&printer, tiling.lane_room);
    if (tiling.may_hold_loads)
        hold_row_loads(&printer, tiling.axis, tiling.lane_room);
    int epilogue_bytes = print_finish(&printer, &tiling);
    if (kernel->axes[tiling.axis].is_reduced)
        print_along_rows(&printer, &tiling, epilogue_bytes);
    else
        print_strips(&printer, tiling.axis, epilogue_bytes);
    printer_end(&printer);
    launch_template(printer.launch, fused_levels_text);
    launch_template(printer.launch, tiling.text);
    launch_template(printer.launch, cpu_reduce_text);
}

void schedule_for_cpu(Kernel *kernel, Step *step) {
    if (kernel->reductions.count > 0)
        schedule_reduction(kernel, step);
    else
        schedule_map(kernel, step);
}
