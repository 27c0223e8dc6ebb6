/* GPU-shaped kernels with reductions: a team of threads takes a block of a row. */
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "codegen/fused_family.h"
#include "codegen/fusion.h"
#include "codegen/gpu/schedule_gpu.h"
#include "codegen/ir/accesses.h"
#include "codegen/print/print_body.h"
#include "codegen/print/print_folds.h"

enum {
    UNROLLED_COST = 1024,
    FREE_LANES = 128,
    COLUMN_TEAM = 8,
    /* With fewer blocks than this for each unit, one team to a block cannot hide memory's delay. */
    BLOCKS_PER_UNIT = 16,
    LARGEST_GROUP = 512,
    SPREAD_BLOCKS = 32,
    LOCAL_BYTES = 32 << 10
};

/* A group is `teams` teams of `team` threads, each on a row of its own. */
typedef struct {
    const char *name, *text;
    int lanes, width;
    int team, teams;
    bool is_interleaved; /* neighbouring threads are on neighbouring rows */
} Teams;

static int local_bytes(const Target *target) {
    return (int)min_i64(target->local_bytes, LOCAL_BYTES) - (int)sizeof(int64_t);
}

static int largest_group(const Target *target) {
    return (int)min_i64(power_of_two_above(target->max_group_size + 1) / 2, LARGEST_GROUP);
}

static int lanes_in_use(const Kernel *kernel, int free_lanes) {
    return (int)min_i64(kernel->lanes == ANY_LANES ? free_lanes : kernel->lanes,
                        power_of_two_above(kernel->term_count));
}

static void fit_group(const Kernel *kernel, const Target *target, Teams *teams) {
    teams->team = (int)min_i64(teams->team, largest_group(target));
    while (teams->teams > 1 &&
           (teams->team * teams->teams > largest_group(target) ||
            (teams->teams / 2 >= kernel->row_count && !target->joins_steps) ||
            teams->lanes * teams->teams * totals_bytes(kernel) > local_bytes(target)))
        teams->teams /= 2;
}

static Teams teams_across_rows(const Kernel *kernel, const Target *target) {
    int64_t groups = divide_up(kernel->row_count, WARP) * block_count(kernel);
    int team = groups < (int64_t)target->compute_units * BLOCKS_PER_UNIT / 2 ? WARP : COLUMN_TEAM;
    /* A phase is over in a few loads, so each lane that a thread takes in turn counts. */
    if (target->joins_steps && 4 * groups <= target->cooperative_groups &&
        kernel->term_count >= 4 * WARP)
        team = 2 * WARP;
    Teams teams = {"reduce_columns", gpu_teams_text, lanes_in_use(kernel, team), 1, 0, 0, true};
    teams.team = (int)min_i64(team, teams.lanes);
    teams.teams = (int)max_i64(target->group_size / teams.team, WARP);
    fit_group(kernel, target, &teams);
    return teams;
}

static int row_pack_width(const Kernel *kernel, int lanes) {
    int axis = kernel_last_axis(kernel, true);
    int width = kernel->has_edges ? 1 : pack_width(kernel, axis);
    while (width > 1 && (kernel->axes[axis].extent % width != 0 || width > lanes))
        width /= 2;
    return width;
}

static Teams teams_along_rows(const Kernel *kernel, const Target *target) {
    Teams teams = {"reduce_rows", gpu_teams_text, lanes_in_use(kernel, FREE_LANES), 1, 0, 1, false};
    /* The large groups of a phase would leave half the device idle, if their teams were smaller. */
    bool needs_threads =
        target->joins_steps && kernel->row_count * block_count(kernel) * teams.lanes <=
                                   (int64_t)target->compute_units * target->group_size;
    if (has_points_for_packs(kernel, target) && !needs_threads)
        teams.width = row_pack_width(kernel, teams.lanes);
    teams.team = teams.lanes / teams.width;
    if (target->joins_steps)
        teams.teams = target->group_size / teams.team;
    else if (kernel->term_count < LEAST_STAGED_TERMS || teams.team < WARP)
        teams.teams = SHORT_ROWS_GROUP / teams.team;
    fit_group(kernel, target, &teams);
    return teams;
}

/* The size of a group for each block, or 0 if teams would do better. */
static int staged_group(const Kernel *kernel, const Target *target, const Teams *teams) {
    double blocks = (double)kernel->row_count * (double)block_count(kernel);
    bool waits_on_each_term =
        body_has(&kernel->interior, IR_SPARSE_ROW) || body_has(&kernel->interior, IR_STORE);
    int enough = target->joins_steps  ? 1
                 : waits_on_each_term ? 2 * BLOCKS_PER_UNIT
                                      : BLOCKS_PER_UNIT / 4;
    int least_terms = waits_on_each_term ? 2 * teams->lanes : LEAST_STAGED_TERMS;
    if (kernel->term_count < least_terms || teams->lanes == 1 ||
        blocks >= (double)target->compute_units * enough)
        return 0;
    int group = blocks > 2.0 * target->compute_units
                    ? (int)min_i64(target->group_size, largest_group(target))
                    : largest_group(target);
    return target->joins_steps ? group
                               : (int)min_i64(group, power_of_two_above(kernel->term_count));
}

/* Gives each block a whole group of at most this size, if one fits. */
static void try_staging(const Kernel *kernel, const Target *target, int group, Teams *teams) {
    int width = kernel->term_count > group ? row_pack_width(kernel, teams->lanes) : 1;
    int spare = local_bytes(target) - teams->lanes * totals_bytes(kernel);
    while (group * width * terms_bytes(kernel) > spare && group >= teams->lanes)
        group /= 2;
    if (group >= teams->lanes)
        *teams = (Teams){"reduce_staged", gpu_staged_text, teams->lanes, width, group, 1, false};
}

/* A short row that is computed rather than read, and in any order, is best left to one thread. */
static bool suits_lone_threads(const Kernel *kernel, const Target *target) {
    return kernel->lanes == ANY_LANES && kernel->term_count <= 2 * WARP &&
           kernel->row_length == 0 &&
           kernel->row_count >= (int64_t)target->compute_units * PACKED_POINTS_PER_UNIT &&
           !reads_anew_for_each_row(kernel) && !body_has(&kernel->interior, IR_STORE) &&
           !body_has(&kernel->interior, IR_RANDOM) &&
           target->group_size * totals_bytes(kernel) <= local_bytes(target);
}

static Teams teams_of_phase(const Kernel *kernel) {
    int team = phase_team(kernel), lanes = lanes_in_use(kernel, FREE_LANES);
    int width = (int)min_i64(row_pack_width(kernel, lanes), max_i64(lanes / team, 1));
    return (Teams){"reduce_rows", gpu_teams_text,          lanes, width,
                   team,          SHORT_ROWS_GROUP / team, false};
}

static int unroll_count(const Kernel *kernel, const Teams *teams) {
    int cost = teams->width * body_cost(&kernel->interior, ALL_AXES);
    int count = kernel->has_edges || body_has(&kernel->interior, IR_SPARSE_ROW) ? 1 : 8;
    while (count > 1 && count * cost > UNROLLED_COST)
        count /= 2;
    return count;
}

static Printer begin_reduction(Kernel *kernel, Step *step, const Teams *teams, int64_t groups) {
    Launch *launch = schedule_launch(&step->schedule, teams->name, groups,
                                     teams->team * teams->teams, kernel->row_count);
    launch_define(launch, "TEAM", "%d", teams->team);
    launch_define(launch, "TEAMS", "%d", teams->teams);
    launch_define(launch, "FOLLOWS_ROWS", "%d",
                  !teams->is_interleaved && reads_anew_for_each_row(kernel));
    launch_define(launch, "IS_INTERLEAVED", "%d", teams->is_interleaved);
    launch_template(launch, fused_levels_text);
    launch_template(launch, gpu_lanes_text);
    launch_template(launch, teams->text);
    return printer_begin(kernel, step, launch);
}

static void end_reduction(Printer *printer, const Teams *teams) {
    const Kernel *kernel = printer->kernel;
    print_bodies(printer, kernel_last_axis(kernel, true), teams->width,
                 kernel->has_edges ? LOOSE_POINTS : LOOSE_NOTHING);
    print_epilogue(printer);
    printer_end(printer);
}

/* For a lone row that one group would need several rounds for, but that is still short. */
static bool try_spreading(Kernel *kernel, Step *step) {
    const Target *target = step->schedule.target;
    int lanes = lanes_in_use(kernel, FREE_LANES / 2), group = largest_group(target);
    int64_t room = power_of_two_above(block_count(kernel));
    int64_t bytes = (int64_t)group * terms_bytes(kernel) + lanes * room * totals_bytes(kernel);
    if (kernel->row_count > 1 || lanes * group < FOLD_BLOCK || room > SPREAD_BLOCKS ||
        kernel->term_count <= 2 * group * row_pack_width(kernel, lanes) ||
        bytes > local_bytes(target))
        return false;

    Teams teams = {"reduce_spread", gpu_spread_text, lanes, 1, group, 1, false};
    Printer printer =
        begin_reduction(kernel, step, &teams, block_count(kernel) * FOLD_BLOCK / group);
    printer.launch->local_bytes = (int)bytes + (int)sizeof(int64_t);
    launch_define(printer.launch, "BLOCK_ROOM", "%d", (int)room);
    print_lane_order(&printer, lanes, 1);
    print_levels(&printer, lanes * room, 1);
    end_reduction(&printer, &teams);
    return true;
}

static void schedule_teams(Kernel *kernel, Step *step) {
    const Target *target = step->schedule.target;
    bool is_across = runs_across_rows(kernel);
    Teams teams = is_across ? teams_across_rows(kernel, target) : teams_along_rows(kernel, target);
    bool is_tuned = step->schedule.is_tuned;
    int16_t *values = step->schedule.variant.values;
    int group = is_tuned ? values[TEAMS_STAGED_GROUP] : staged_group(kernel, target, &teams);
    if (!is_across)
        try_staging(kernel, target, group, &teams);
    if (suits_lone_threads(kernel, target))
        teams = (Teams){"reduce_rows", gpu_teams_text, 1, 1, 1, target->group_size, true};
    if (kernel->row_length > 0)
        teams = teams_of_phase(kernel);
    step->rows_of_group = teams.teams;
    if (teams.text == gpu_staged_text)
        values[TEAMS_STAGED_GROUP] = (int16_t)teams.team;
    else if (!is_tuned)
        values[TEAMS_UNROLL] = (int16_t)unroll_count(kernel, &teams);

    int64_t tiles = divide_up(kernel->row_count, teams.teams);
    Printer printer = begin_reduction(kernel, step, &teams, tiles * block_count(kernel));
    int staged = teams.text == gpu_staged_text ? teams.team * teams.width : 1;
    printer.launch->local_bytes = teams.lanes * teams.teams * totals_bytes(kernel) +
                                  staged * terms_bytes(kernel) + (int)sizeof(int64_t);
    launch_define(printer.launch, "UNROLL_TERMS", "_Pragma(\"unroll %d\")", values[TEAMS_UNROLL]);
    print_order(&printer, teams.lanes, tiles);
    end_reduction(&printer, &teams);
    launch_template(printer.launch, gpu_reduce_text);
}

void schedule_gpu_reduction(Kernel *kernel, Step *step) {
    if (step->schedule.is_tuned || !try_spreading(kernel, step))
        schedule_teams(kernel, step);
}
