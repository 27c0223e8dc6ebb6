#include "codegen/cpu/tiling.h"

#include "base/numbers.h"
#include "codegen/cpu/streams.h"
#include "codegen/embedded.h"
#include "codegen/fused_family.h"
#include "codegen/fusion.h"
#include "codegen/ir/accesses.h"
#include "codegen/print/print_folds.h"
#include "codegen/print/print_schedule.h"

enum {
    MANY_ROWS = 64,
    TILE_LANE_BYTES = 32 << 10, /* they stay in the first-level cache */
    WIDEST_TILE = 4,            /* in TILE_BYTES */
    REGISTER_BYTES = 1536,
    /* Up to here, the work of folding a row's lanes outweighs that of filling them. */
    SHORT_ROW = 48,

    /* For cpu_short_rows.inc. */
    LONGEST_BATCHED_ROW = 256,
    BATCH_ROWS = 16,
    BATCH_LANE_ROOM = 128,
    FEWEST_LANES = 16,

    /* The lanes of a fold whose order is free. */
    FREE_LANES_OF_ROW = 256,
    FREE_LANES_OF_BATCH = 64,
    FREE_LANES_OF_FEW = 16
};

static int lanes_or(const Kernel *kernel, int free_lanes) {
    return kernel->lanes == ANY_LANES ? free_lanes : kernel->lanes;
}

static Tiling along_rows(const Kernel *kernel, const char *name, const char *text, int free_lanes) {
    /* Lanes past the last term would get none, and can be left out of the fold. */
    int64_t needed = max_i64(power_of_two_above(kernel->term_count), FEWEST_LANES);
    int lanes = (int)min_i64(lanes_or(kernel, free_lanes), needed);
    int axis = kernel_last_axis(kernel, true);
    /* Holding takes a second copy of the body, and so a longer compile. */
    bool repays_holding = kernel->axes[axis].extent >= 2 * (int64_t)lanes &&
                          lanes * totals_bytes(kernel) <= REGISTER_BYTES;
    return (Tiling){.name = name,
                    .text = text,
                    .axis = axis,
                    .lanes = lanes,
                    .lane_room = lanes,
                    .tile_rows = 1,
                    .most_rows = 1,
                    .may_hold_lanes = repays_holding && !kernel->has_edges};
}

static Tiling short_rows_in_batches(const Kernel *kernel) {
    Tiling tiling =
        along_rows(kernel, "reduce_short_rows", cpu_short_rows_text, FREE_LANES_OF_BATCH);
    /* Setting out on a loop of unknown length costs as much as the one round of such a row. */
    tiling.may_hold_lanes |= kernel->axes[tiling.axis].extent == tiling.lanes && !kernel->has_edges;
    tiling.lane_room = BATCH_LANE_ROOM;
    tiling.tile_rows = tiling.most_rows = BATCH_ROWS;
    return tiling;
}

/* Only AVX-512 has the registers for the lanes of both. */
static Tiling long_rows(const Kernel *kernel, const Target *target) {
    Tiling tiling = along_rows(kernel, "reduce_rows", cpu_rows_text, FREE_LANES_OF_ROW);
    if (tiling.may_hold_lanes && 2 * tiling.lanes * totals_bytes(kernel) <= REGISTER_BYTES &&
        target->vector_bytes == 64 && kernel->row_count > 1 && kernel->row_length == 0 &&
        kernel_only_reads(kernel) && kernel_streams(kernel, target)) {
        tiling.name = "reduce_row_pairs";
        tiling.text = cpu_row_pairs_text;
        tiling.tile_rows = tiling.most_rows = 2;
    }
    return tiling;
}

static Tiling few_rows_side_by_side(const Kernel *kernel) {
    int lanes = lanes_or(kernel, FREE_LANES_OF_FEW);
    int room = TILE_LANE_BYTES / (int)power_of_two_above(totals_bytes(kernel));
    int rows = (int)min_i64(room / lanes, MANY_ROWS);
    return (Tiling){.name = "reduce_few_columns",
                    .text = cpu_few_columns_text,
                    .axis = kernel_last_axis(kernel, false),
                    .lanes = lanes,
                    .lane_room = lanes * rows,
                    .tile_rows = rows,
                    .most_rows = rows};
}

static Tiling rows_side_by_side(const Kernel *kernel, const Schedule *schedule, int64_t groups) {
    int64_t bytes = schedule->variant.values[CHUNKS_TILE_BYTES];
    /* Several folds of one matrix still need long runs of it. */
    if (reads_anew_for_each_row(kernel))
        bytes *= min_i64(power_of_two_above(kernel->reductions.count), WIDEST_TILE);
    int room = (int)max_i64(bytes / power_of_two_above(totals_bytes(kernel)), MANY_ROWS);
    int64_t tiles =
        divide_up(min_i64(groups, schedule->target->compute_units), block_count(kernel));
    return (Tiling){.name = "reduce_columns",
                    .text = cpu_columns_text,
                    .axis = kernel_last_axis(kernel, false),
                    .lanes = lanes_or(kernel, 1),
                    .lane_room = room,
                    .tile_rows =
                        min_i64(round_up(divide_up(kernel->row_count, tiles), MANY_ROWS), room),
                    .most_rows = room,
                    .may_hold_loads = true};
}

static bool has_many_short_rows(const Kernel *kernel) {
    int across = kernel_last_axis(kernel, false);
    return across != NO_AXIS && kernel->axes[across].extent >= MANY_ROWS &&
           kernel->axes[kernel_last_axis(kernel, true)].extent <= SHORT_ROW;
}

static bool suits_batches(const Kernel *kernel) {
    return kernel->row_count >= MANY_ROWS && kernel->term_count <= LONGEST_BATCHED_ROW &&
           kernel->lanes != 1 &&
           BATCH_ROWS * BATCH_LANE_ROOM * totals_bytes(kernel) <= TILE_LANE_BYTES;
}

Tiling choose_tiling(const Kernel *kernel, const Schedule *schedule, int64_t groups) {
    if (runs_across_rows(kernel)) {
        Tiling few = few_rows_side_by_side(kernel);
        bool are_few = kernel->lanes != 1 && kernel->row_count <= few.most_rows;
        return are_few ? few : rows_side_by_side(kernel, schedule, groups);
    }
    /* Vectors across short rows need no halving, but would have to gather what lies along them. */
    bool would_gather = reads_anew_for_each_row(kernel) && kernel_count_axes(kernel, true) == 1;
    if (has_many_short_rows(kernel) && !(would_gather && suits_batches(kernel)))
        return rows_side_by_side(kernel, schedule, groups);
    return suits_batches(kernel) ? short_rows_in_batches(kernel)
                                 : long_rows(kernel, schedule->target);
}
