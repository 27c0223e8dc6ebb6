#include "codegen/sweep/schedule.h"

#include <math.h>

#include "base/dtype.h"
#include "base/numbers.h"

/* The model's devices are those that Beck is measured on. Only their proportions matter. */
static const struct {
    double bytes_per_cycle, additions_per_cycle; /* of a compute unit */
    double cache_bytes_per_unit, launch_cycles;
} models[] = {[SHAPE_CPU] = {6, 16, 1 << 22, 6000}, [SHAPE_GPU] = {12.5, 90, 1 << 18, 4500}};

static const double CACHE_SPEEDUP = 2.5;
/* A deeper pass takes longer to compile and wastes more on a loop's last trips. */
static const double LEAST_GAIN_OF_DEPTH = 0.9;

enum { LIGHT_STENCIL_COST = 16 };

double memory_cycles(const Target *target, double bytes, double footprint) {
    double units = target->compute_units;
    bool is_cached = footprint <= models[target->shape].cache_bytes_per_unit * units;
    return bytes /
           (models[target->shape].bytes_per_cycle * units * (is_cached ? CACHE_SPEEDUP : 1));
}

double launch_cycles(const Target *target) {
    return models[target->shape].launch_cycles;
}

double map_cycles(const Target *target, double bytes, double operations) {
    double arithmetic =
        operations / (models[target->shape].additions_per_cycle * target->compute_units);
    return launch_cycles(target) + hypot(memory_cycles(target, bytes, bytes), arithmetic);
}

static FamilyId family_for(const Target *target) {
    return target->shape == SHAPE_CPU ? FAMILY_CPU_SWEEP : FAMILY_GPU_SWEEP;
}

static const SweepFamily *sweep_family(const Target *target) {
    return target->shape == SHAPE_CPU ? &cpu_sweep_family : &gpu_sweep_family;
}

static void consider(SweepChoice *best, Sweep *sweep, const Schedule *schedule, Variant variant) {
    const Target *target = schedule->target;
    if (!variant_suits(&variant, target, &schedule->work))
        return;
    double cycles = sweep_family(target)->cycles(sweep, target, variant.values) / sweep->depth;
    if (cycles < best->cycles)
        *best = (SweepChoice){sweep, variant, cycles};
}

static SweepChoice best_tiles(Sweep *sweep, const Schedule *schedule) {
    const Target *target = schedule->target;
    SweepChoice best = {.cycles = INFINITY};
    int depths = sweep_family(target)->family.parameters[SWEEP_DEPTH].count;
    for (int64_t number = 0; sweep && number < family_size(family_for(target)); number += depths) {
        Variant variant = family_member(family_for(target), number);
        variant.values[SWEEP_DEPTH] = (int16_t)sweep->depth;
        consider(&best, sweep, schedule, variant);
    }
    return best;
}

static Sweep *staged(const Fusion *fusion, const Mesh *mesh, int depth, const Target *target,
                     Arena *arena) {
    Sweep *sweep = lower_sweep(fusion, mesh, depth, arena);
    if (sweep)
        cut_into_stages(sweep, target->shape);
    return sweep;
}

/* What is tuned on one light stencil of one field holds for any other. */
static Work work_of(const Fusion *fusion, const Sweep *trip) {
    Work work = {.kind = WORK_SWEEP};
    int64_t cost = 0, radius = 0;
    for (int s = 0; s < trip->stages.count; s++)
        cost += trip->stages.items[s].cost;
    for (int axis = 0, next = 0; axis < MESH_AXES; axis++) {
        radius = max_i64(radius, max_i64(-trip->reach[axis].low, trip->reach[axis].high));
        if (trip->mesh.extents[axis] > 1)
            work.extents[next++] = trip->mesh.extents[axis];
    }
    if (!fusion->loop || loop_width(fusion->loop) > 1)
        return work;
    const Node *field = loop_carried(fusion->loop, 0);
    bool is_light = radius == 1 &&
                    cost <= LIGHT_STENCIL_COST * dtype_value_room(field->dtype) / 4 &&
                    field->shape.rank == trip->mesh.rank;
    work.kind = is_light ? WORK_STENCIL : WORK_SWEEP;
    work.dtype = field->dtype;
    return work;
}

static SweepChoice best_depth(const Fusion *fusion, const Mesh *mesh, Sweep *trip,
                              const Schedule *schedule, Arena *arena) {
    const Target *target = schedule->target;
    const FamilyParameter *depths = &sweep_family(target)->family.parameters[SWEEP_DEPTH];
    SweepChoice best = best_tiles(trip, schedule);
    for (int i = 1; fusion->loop && best.sweep && i < depths->count; i++) {
        SweepChoice deeper =
            best_tiles(staged(fusion, mesh, depths->candidates[i], target, arena), schedule);
        bool is_forced = target->sweeps == SWEEP_ALWAYS && i == 1 && deeper.sweep;
        if (!is_forced && !(deeper.cycles < LEAST_GAIN_OF_DEPTH * best.cycles))
            break;
        best = deeper;
    }
    return best;
}

SweepChoice choose_sweep(const Fusion *fusion, int64_t longest_component, Schedule *schedule,
                         Arena *arena) {
    const Target *target = schedule->target;
    SweepChoice choice = {.cycles = INFINITY};
    Mesh mesh;
    Sweep *trip = mesh_find(&mesh, fusion, longest_component, arena)
                      ? staged(fusion, &mesh, 1, target, arena)
                      : NULL;
    if (!trip)
        return choice;
    Work work = work_of(fusion, trip);
    if (schedule_takes_variant(schedule, &work)) {
        int depth = fusion->loop ? schedule->variant.values[SWEEP_DEPTH] : 1;
        Sweep *sweep = depth == 1 ? trip : staged(fusion, &mesh, depth, target, arena);
        if (sweep)
            consider(&choice, sweep, schedule, schedule->variant);
    }
    /* A tuned variant may not suit another stencil of its class. */
    schedule->is_tuned = choice.sweep != NULL;
    if (!choice.sweep)
        choice = best_depth(fusion, &mesh, trip, schedule, arena);
    schedule->variant = choice.variant;
    return choice;
}

void print_sweep(const SweepChoice *choice, Step *step) {
    sweep_family(step->schedule.target)->print(choice->sweep, step);
}

Range march_margins(const Sweep *sweep) {
    Range margins = {0, 0};
    for (int s = 0; s < sweep->stages.count; s++) {
        const Stage *stage = &sweep->stages.items[s];
        margins.low = min_i64(margins.low, stage->lag + stage->reach[AXIS_MARCH].low);
        margins.high = max_i64(margins.high, stage->lag + stage->reach[AXIS_MARCH].high);
    }
    return margins;
}

Printer begin_sweep(Sweep *sweep, Step *step, const SweepTiles *tiles, int64_t groups,
                    int group_size) {
    double work = fmin(mesh_points(&sweep->mesh) * sweep->depth, (double)MAX_ELEMENTS);
    Launch *launch = schedule_launch(&step->schedule, "sweep", groups, group_size, (int64_t)work);
    Printer printer = printer_begin(&sweep->kernel, step, launch);
    for (int axis = 0; axis < MESH_AXES; axis++) {
        const Axis *along = &sweep->kernel.axes[axis];
        const struct {
            const char *stem;
            int64_t value;
        } numbers[] = {{"period", along->extent},          {"start", along->interior.low},
                       {"stop", along->interior.high + 1}, {"origin", sweep->origin[axis]},
                       {"owned", tiles->owned[axis]},      {"tiles", tiles->counts[axis]}};
        for (int i = 0; i < COUNT_OF(numbers); i++)
            printer_number(&printer, arena_format(printer.arena, "%s%d", numbers[i].stem, axis),
                           sweep->kernel.index_type, numbers[i].value);
    }
    Range margins = march_margins(sweep);
    launch_define(launch, "ROWS_BEFORE", "%d", (int)-margins.low);
    launch_define(launch, "ROWS_AFTER", "%d", (int)margins.high);
    return printer;
}
