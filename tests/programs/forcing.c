#include "programs/forcing.h"

#include "api/context.h"
#include "base/numbers.h"
#include "codegen/sweep/schedule.h"
#include "matmul/trials.h"
#include "runtime/state.h"

_Static_assert(SHORTEST_MESH_AXIS == MAX_COMPONENTS + 1, "shorter axes are spelt out");

/* Deep ones are rarer, since they suit fewer schemes and take longer to compile. */
static Variant draw_variant(Dice *dice, const Target *target, int rank) {
    enum { PLANE_PARAMETER = 2 }; /* HEIGHT or WIDTH, whose least value is for fewer axes */
    FamilyId id = target->shape == SHAPE_CPU ? FAMILY_CPU_SWEEP : FAMILY_GPU_SWEEP;
    for (;;) {
        Variant variant = family_member(id, dice_between(dice, 0, family_size(id) - 1));
        if (variant_is_valid(&variant, target, BK_F32) &&
            (variant.values[PLANE_PARAMETER] > 1) == (rank == MESH_AXES) &&
            dice_below(dice, 2 * variant.values[SWEEP_DEPTH]) < 4)
            return variant;
    }
}

void force_sweeps(bk_context cx, uint64_t seed, int rank) {
    Dice dice = dice_for(seed, 50);
    bk_set(cx, "sweeps", "always");
    if (dice_chance(&dice, 30))
        bk_set(cx, "stream_kib", "1");
    const Device *device = session_fixed_device(context_find(cx.id)->session);
    if (device && device->backend && dice_chance(&dice, 70)) {
        Target target = target_of(cx);
        Variant variant = draw_variant(&dice, &target, rank);
        force_variant(cx, &variant);
    }
}

void join_at_once(bk_context cx) {
    bk_set(cx, "compile", "wait");
    context_find(cx.id)->session->settings.joins_at_once = true;
}

SweepCounts count_sweeps(bk_context cx) {
    const PlanCache *cache = &context_find(cx.id)->session->plans;
    SweepCounts counts = {0};
    for (int i = 0; i < cache->plans.count; i++) {
        const Plan *plan = &cache->plans.items[i]->plan;
        for (int s = 0; s < plan->steps.count; s++) {
            const Step *step = &plan->steps.items[s];
            if (step->form.longest_component == 0)
                continue;
            ++*(plan->strategy == STRATEGY_SWEPT ? &counts.loops : &counts.chains);
            counts.forced += step->schedule.is_tuned;
            counts.depth = (int)max_i64(counts.depth, plan->depth);
        }
    }
    return counts;
}
