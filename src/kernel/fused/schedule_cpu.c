/* CPU-shaped kernels: each group is one thread, which runs vector loops over a chunk of the work.
 */
#include "base/numbers.h"
#include "kernel/embedded.h"
#include "kernel/fused/accesses.h"
#include "kernel/fused/family.h"
#include "kernel/fused/print_body.h"
#include "kernel/fused/print_folds.h"
#include "kernel/fused/print_trips.h"
#include "kernel/fused/schedule.h"
#include "kernel/fused/streams.h"
#include "kernel/fused/tiles.h"
#include "kernel/fusion.h"

enum {
    LONGEST_STRIP = 256,
    SHORTEST_STRIP = 32,
    STRIP_BYTES = 24 << 10, /* a strip's arrays stay in the first-level cache */
    SHORTEST_TILE = 64,
    NARROW_AXIS = 8,
    STAGE_POINTS = 1 << 13,
    FREE_LANES = 256,
    MOST_HELD_BYTES = 1536, /* of lanes in registers */
    LIKELY_TRIPS = 16,
    /* Up to here, the work of folding a row's lanes outweighs that of filling them. */
    SHORT_ROW = 48
};

static int64_t work_of(const Kernel *kernel) {
    double points = (double)kernel->row_count * (double)kernel->term_count;
    if (kernel->trips)
        points *= LIKELY_TRIPS;
    double work = points * (1 + body_cost(&kernel->interior, ALL_AXES) / 8.0);
    return work < (double)MAX_ELEMENTS ? (int64_t)work : MAX_ELEMENTS;
}

static int64_t groups_wanted(const Kernel *kernel, const Recipe *recipe) {
    int64_t per_unit = recipe->variant.values[CHUNKS_GROUPS_PER_UNIT];
    return max_i64(1, min_i64(work_of(kernel) / (WORK_PER_THREAD / 2),
                              recipe->target->compute_units * per_unit));
}

/* As many whole rows as stay in cache from one stage to the next: a power of two. */
static int64_t rows_of_stage(const Kernel *kernel) {
    return max_i64(STAGE_POINTS / power_of_two_above(kernel->row_length), 1);
}

/* Starts a launch whose groups each take `chunk` items: a multiple of `grain`, and for a stage
 * exactly that. */
static Printer begin(Kernel *kernel, Step *step, const char *name, int64_t items, int64_t grain) {
    int64_t chunk = round_up(divide_up(items, groups_wanted(kernel, &step->recipe)), grain);
    if (kernel->row_length > 0)
        chunk = grain;
    Launch *launch =
        recipe_launch(&step->recipe, name, divide_up(items, chunk), 1, work_of(kernel));
    Printer printer = printer_begin(kernel, step, launch);
    printer_number(&printer, "item_count", BK_I64, items);
    printer_number(&printer, "chunk", BK_I64, chunk);
    launch_template(launch, cpu_strips_text);
    return printer;
}

/* Returns whether a strip is a single loop. */
static bool print_strips(Printer *printer, int axis) {
    Kernel *kernel = printer->kernel;
    print_seeks(printer);
    print_regions(printer, axis);
    Span span = {SPAN_STRIP, axis, 0};
    int64_t bytes = print_span(printer, &kernel->interior, "run_interior", span);
    if (kernel->has_edges)
        bytes = max_i64(bytes, print_span(printer, &kernel->edge, "run_edge", span));
    int strip = bytes == 0 && !looks_ahead(printer) ? 1 << 16 : LONGEST_STRIP;
    while (strip > SHORTEST_STRIP && strip * bytes > STRIP_BYTES)
        strip /= 2;
    launch_define(printer->launch, "STRIP", "%d", strip);
    return bytes == 0;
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
    Printer printer = begin(kernel, step, "tiled_map", count_tiles(kernel, tiles), 1);
    launch_define(printer.launch, "RUNS_DOWN", "%d", runs_down);
    print_tiles(&printer, tiles);
    print_carried_type(&printer, SPAN_STRIP);
    print_strips(&printer, runs_down ? tiles.axis : last);
    printer_end(&printer);
    end_launch(printer.launch, cpu_tiled_map_text);
    return true;
}

static void schedule_map(Kernel *kernel, Step *step) {
    if (kernel->row_length == 0 && try_tiles(kernel, step))
        return;
    int64_t grain =
        kernel->row_length > 0 ? rows_of_stage(kernel) * kernel->row_length : LONGEST_STRIP;
    Printer printer = begin(kernel, step, "map", kernel->row_count, grain);
    step->recipe.streams = kernel_streams(kernel, step->recipe.target);
    print_carried_type(&printer, SPAN_STRIP);
    print_strips(&printer, kernel->axis_count - 1);
    print_cache_bypass(&printer);
    printer_end(&printer);
    end_launch(printer.launch, cpu_map_text);
}

/* How a reduction's rows are taken. */
typedef struct {
    const char *name, *text;
    int axis; /* of the strips */
    int lanes, lane_room;
    int64_t tile_rows;
} Tiling;

static Tiling one_row_at_a_time(const Kernel *kernel) {
    int lanes = kernel->lanes == ANY_LANES ? FREE_LANES : kernel->lanes;
    return (Tiling){"reduce_rows", cpu_rows_text, kernel_last_axis(kernel, true), lanes, lanes, 1};
}

static Tiling rows_side_by_side(const Kernel *kernel, const Recipe *recipe) {
    int bytes = recipe->variant.values[CHUNKS_TILE_BYTES];
    int room = (int)max_i64(bytes / power_of_two_above(totals_bytes(kernel)), SHORTEST_TILE);
    int64_t tiles = divide_up(min_i64(groups_wanted(kernel, recipe), recipe->target->compute_units),
                              block_count(kernel));
    int64_t rows = min_i64(round_up(divide_up(kernel->row_count, tiles), SHORTEST_TILE), room);
    return (Tiling){"reduce_columns",
                    cpu_columns_text,
                    kernel_last_axis(kernel, false),
                    kernel->lanes == ANY_LANES ? 1 : kernel->lanes,
                    room,
                    rows};
}

static bool has_many_short_rows(const Kernel *kernel) {
    int across = kernel_last_axis(kernel, false);
    return across != NO_AXIS && kernel->axes[across].extent >= SHORTEST_TILE &&
           kernel->axes[kernel_last_axis(kernel, true)].extent <= SHORT_ROW;
}

/* It takes a second copy of the body, and so a longer compile. */
static bool repays_holding_lanes(const Kernel *kernel, int lanes) {
    return !kernel->has_edges && lanes * totals_bytes(kernel) <= MOST_HELD_BYTES &&
           kernel->axes[kernel_last_axis(kernel, true)].extent >= 2 * (int64_t)lanes;
}

static void schedule_reduction(Kernel *kernel, Step *step) {
    Tiling tiling = runs_across_rows(kernel) || has_many_short_rows(kernel)
                        ? rows_side_by_side(kernel, &step->recipe)
                        : one_row_at_a_time(kernel);
    int64_t grain = 1;
    if (kernel->row_length > 0) {
        tiling.tile_rows =
            min_i64(tiling.tile_rows > 1 ? tiling.lane_room : 1, rows_of_stage(kernel));
        grain = rows_of_stage(kernel) / tiling.tile_rows * block_count(kernel);
    }
    int64_t tiles = divide_up(kernel->row_count, tiling.tile_rows);
    Printer printer = begin(kernel, step, tiling.name, tiles * block_count(kernel), grain);
    printer_number(&printer, "tile_rows", BK_I32, tiling.tile_rows);
    print_order(&printer, tiling.lanes, tiles);
    print_lanes(&printer, tiling.lane_room);
    bool runs_along = tiling.text == cpu_rows_text;
    step->recipe.streams = runs_along && tiling.axis == kernel->axis_count - 1 && kernel_streams(kernel, step->recipe.target);
    bool is_one_loop = print_strips(&printer, tiling.axis);
    launch_define(printer.launch, "HAS_SHORT_ROWS", "%d", kernel->term_count <= tiling.lanes / 2);
    if (runs_along)
        launch_define(printer.launch, "HOLDS_LANES", "%d", is_one_loop && repays_holding_lanes(kernel, tiling.lanes));
    print_cache_bypass(&printer);
    print_epilogue(&printer);
    printer_end(&printer);
    launch_template(printer.launch, fused_levels_text);
    launch_template(printer.launch, tiling.text);
    end_launch(printer.launch, cpu_reduce_text);
}

void schedule_for_cpu(Kernel *kernel, Step *step) {
    if (kernel->reductions.count > 0)
        schedule_reduction(kernel, step);
    else
        schedule_map(kernel, step);
}
