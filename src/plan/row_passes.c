#include "plan/generate.h"
#include "plan/planner.h"

enum {
    MAX_PASSES = 4,
    /* Less than this stays in cache from one kernel to the next anyway. */
    LEAST_POINTS = 1 << 17,
    LEAST_ROWS_PER_UNIT = 8
};

static bool has_many_trailing_rows(const Fusion *fusion, const Target *target) {
    const Domain *domain = &fusion->domain;
    bk_shape kept = shape_without(&domain->shape, domain->reduced);
    int64_t points = shape_count(&domain->shape), rows = shape_count(&kept);
    return domain->reduced >> kept.rank << kept.rank == domain->reduced && domain->reduced &&
           points >= LEAST_POINTS && points / rows <= FOLD_BLOCK && !target->joins_steps &&
           rows >= (int64_t)target->compute_units * LEAST_ROWS_PER_UNIT;
}

static bool is_pass_over(const Fusion *fusion, const Domain *domain) {
    const Node *first = fusion->members.items[0].node;
    return node_fuses(first) && !node_is_product(first) &&
           shape_equal(&fusion->domain.shape, &domain->shape) &&
           (!fusion->domain.reduced || fusion->domain.reduced == domain->reduced);
}

int generate_row_passes(const Planner *planner, int first, Step *step) {
    const Fusion *fusions = &planner->groups.items[first];
    int count = 0;
    while (count < MAX_PASSES && first + count < planner->groups.count &&
           is_pass_over(&fusions[count], &fusions->domain))
        count++;
    if (count < 2 || !has_many_trailing_rows(fusions, step->schedule.target))
        return 0;

    KernelForm form = {JOIN_ROWS, count, .row_axes = fusions->domain.reduced};
    while (form.phase_count > 1 && !generate_kernel(&form, fusions, NULL, planner->arena, step))
        form.phase_count--;
    return form.phase_count > 1 ? form.phase_count : 0;
}
