#include "codegen/ir/phases.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/homes.h"

enum {
    /* Times on a GPU, in ns, by which the forms of a kernel are compared. */
    MAP_TURN = 100,
    REDUCTION_TURN = 500,
    GRID_BARRIER = 1300,
    LAUNCH = 3000,
    ADDITIONS_PER_NS = 200, /* of one compute unit, in 32 bits */

    /* On a CPU, in the units of Launch.work: what the host spends on a replayed trip, and the mean
     * phase beside which that is nothing. */
    LAUNCH_WORK = WORK_PER_THREAD,
    NODE_WORK = 600,
    LONG_PHASE_WORK = 8 * WORK_PER_THREAD,

    MOST_POOL_BYTES = 32 << 20,
    /* More would leave a compute unit too few groups to keep memory busy. */
    MOST_KEPT_BYTES = 33 << 10,
    MOST_GROUP_BYTES = 48 << 10,
    SPARE_GROUP_BYTES = 1 << 10 /* for alignment, and the driver */
};

Phase phase_new(const Kernel *domain, Step *part) {
    Phase phase = {.domain = domain, .part = part};
    phase.groups = phase_launch(&phase)->groups;
    phase.group_bytes = phase_launch(&phase)->local_bytes;
    return phase;
}

static int group_bytes_of(const PhasedKernel *kernel) {
    int bytes = 0;
    for (int i = 0; i < kernel->phases.count; i++)
        bytes += kernel->phases.items[i].group_bytes;
    return bytes;
}

static bool fit_one_launch(const PhasedKernel *kernel, const Target *target) {
    for (int i = 0; i < kernel->phases.count; i++) {
        const Phase *phase = &kernel->phases.items[i];
        if ((phase->update && !kernel->loop && phase->update->count > SMALL_ARRAY) ||
            phase->part->gathers.count > 0 || phase_launch(phase)->group_size != kernel->group_size)
            return false;
    }
    return group_bytes_of(kernel) <= target->local_bytes &&
           kernel->group_size <= target->max_group_size;
}

static int64_t room_in_group(const PhasedKernel *kernel, const Target *target) {
    return min_i64(target->local_bytes, MOST_GROUP_BYTES) - group_bytes_of(kernel) -
           SPARE_GROUP_BYTES;
}

/* Whether it reads something that an earlier phase makes, and only from its own rows. */
static bool follows_by_rows(const Phase *first, const Phase *later) {
    bool reads_any = false;
    for (int i = 0; i < later->part->inputs.count; i++) {
        const StepInput *input = &later->part->inputs.items[i];
        for (const Phase *phase = first; phase < later; phase++) {
            for (int k = 0; k < phase->part->outputs.count; k++) {
                const StepOutput *output = &phase->part->outputs.items[k];
                if (output->node != input->node)
                    continue;
                if (!(output->may_overwrite ? input->is_read_in_place : input->is_read_by_row))
                    return false;
                reads_any = true;
            }
        }
    }
    return reads_any && later->groups == first->groups;
}

static bool arrange_by_rows(PhasedKernel *kernel, const Target *target) {
    Phase *phases = kernel->phases.items;
    for (int i = 1; i < kernel->phases.count; i++) {
        if (!follows_by_rows(phases, &phases[i]))
            return false;
        phases[i].barrier = target->shape == SHAPE_GPU ? BARRIER_GROUP : BARRIER_NONE;
    }
    house_rows(kernel);
    if (kernel->homes.count == 0)
        return true;
    /* Few sizes, so that few kernels serve all lengths of row. */
    int64_t bytes = 0;
    for (int i = 0; i < kernel->homes.count; i++)
        bytes += max_i64(power_of_two_above((int64_t)kernel->homes.items[i].bytes), HOME_ALIGNMENT);
    kernel->pool_bytes = (size_t)bytes;
    kernel->is_pool_in_group = true;
    return bytes <= min_i64(room_in_group(kernel, target), MOST_KEPT_BYTES);
}

/* Phases of one group all run in the first, and need wait for no other. Outside a loop each waits
 * for all before it, so that the last may overwrite what they read. */
static Barrier barrier_between(const PhasedKernel *kernel, const Phase *earlier,
                               const Phase *later) {
    if (kernel->loop && !phases_conflict(kernel, earlier, later))
        return BARRIER_NONE;
    return kernel->groups > 1 && max_i64(earlier->groups, later->groups) > 1 ? BARRIER_GRID
                                                                             : BARRIER_GROUP;
}

static void place_barriers(PhasedKernel *kernel) {
    Phase *phases = kernel->phases.items;
    for (int i = 1; i < kernel->phases.count; i++) {
        Barrier passed = BARRIER_NONE; /* the strongest since phase k */
        phases[i].barrier = BARRIER_NONE;
        for (int k = i - 1; k >= 0; k--) {
            Barrier needed = barrier_between(kernel, &phases[k], &phases[i]);
            if (needed > passed && needed > phases[i].barrier)
                phases[i].barrier = needed;
            passed = phases[k].barrier > passed ? phases[k].barrier : passed;
        }
    }
}

static double additions_of(const Phase *phase) {
    if (!phase->domain)
        return 2 * (double)phase->source->count;
    const Body *body = &phase->domain->interior;
    int cost = 0;
    for (int i = 0; i < body->values.count; i++) {
        const Value *value = body->values.items[i];
        cost += value->varies ? value_cost(value) * (dtype_size(value->dtype) == 8 ? 2 : 1) : 0;
    }
    return (double)phase->domain->row_count * (double)phase->domain->term_count * cost;
}

/* For one group to do the work of all the phase's. */
static double serial_time(const Phase *phase) {
    int turn = phase->domain && phase->domain->reductions.count > 0 ? REDUCTION_TURN : MAP_TURN;
    return (double)phase->groups * turn + additions_of(phase) / ADDITIONS_PER_NS;
}

/* One group is spared the barriers across the grid, or where there are none, the launches. */
static bool arrange_on_gpu(PhasedKernel *kernel, const Target *target) {
    for (int i = 0; i < kernel->phases.count; i++)
        kernel->groups = max_i64(kernel->groups, kernel->phases.items[i].groups);
    place_barriers(kernel);
    bool spans_grid = kernel->groups <= target->cooperative_groups;
    double alone = 0, together = kernel->loop && spans_grid ? GRID_BARRIER : 0;
    for (int i = 0; i < kernel->phases.count; i++) {
        const Phase *phase = &kernel->phases.items[i];
        alone += serial_time(phase);
        together += serial_time(phase) / (double)min_i64(phase->groups, target->compute_units);
        together += !spans_grid ? LAUNCH : phase->barrier == BARRIER_GRID ? GRID_BARRIER : 0;
    }
    if (alone > together)
        return spans_grid;
    kernel->groups = 1;
    place_barriers(kernel);
    return true;
}

/* Whether the other threads would have saved less than the host is spared. */
static bool suits_one_thread(const PhasedKernel *kernel, const Target *target) {
    int64_t alone = 0, together = (int64_t)NODE_WORK * kernel->loop->number;
    for (int i = 0; i < kernel->phases.count; i++) {
        const Phase *phase = &kernel->phases.items[i];
        int64_t work = phase->part ? phase_launch(phase)->work : phase->source->count;
        alone += work;
        together += LAUNCH_WORK + work / min_i64(1 + work / WORK_PER_THREAD, target->compute_units);
    }
    return alone <= min_i64(together, (int64_t)kernel->form.phase_count * LONG_PHASE_WORK);
}

/* The functions for sparse rows take their vector from global memory. */
static bool has_sparse_rows(const PhasedKernel *kernel) {
    for (int i = 0; i < kernel->phases.count; i++) {
        const Kernel *domain = kernel->phases.items[i].domain;
        if (domain &&
            (body_has(&domain->interior, IR_SPARSE_ROW) || body_has(&domain->edge, IR_SPARSE_ROW) ||
             body_has(&domain->epilogue, IR_SPARSE_ROW)))
            return true;
    }
    return false;
}

static bool arrange_in_turn(PhasedKernel *kernel, const Target *target) {
    house_in_turn(kernel);
    if (kernel->pool_bytes > MOST_POOL_BYTES)
        return false;
    if (target->shape == SHAPE_CPU)
        return kernel->loop && suits_one_thread(kernel, target);
    if (!arrange_on_gpu(kernel, target))
        return false;
    /* It takes all the room, so that its size is no part of the kernel. */
    int64_t room = room_in_group(kernel, target);
    bool needs_more = (int64_t)kernel->pool_bytes > room;
    if (needs_more)
        room = target->most_local_bytes - group_bytes_of(kernel) - SPARE_GROUP_BYTES;
    kernel->is_pool_in_group = (kernel->loop || kernel->pool_bytes > 0) && kernel->groups == 1 &&
                               !has_sparse_rows(kernel) && (int64_t)kernel->pool_bytes <= room;
    kernel->is_pool_asked_for = kernel->is_pool_in_group && needs_more;
    if (kernel->is_pool_in_group)
        kernel->pool_bytes = (size_t)room;
    return true;
}

bool arrange_phases(PhasedKernel *kernel, const Target *target) {
    kernel->groups = kernel->phases.items[0].groups;
    kernel->group_size = phase_launch(kernel->phases.items)->group_size;
    if (kernel->form.joining == JOIN_NONE)
        return true;
    return fit_one_launch(kernel, target) &&
           (kernel->form.joining == JOIN_ROWS ? arrange_by_rows : arrange_in_turn)(kernel, target);
}
