/* A stretch of small groups, such as a multigrid cycle's coarse levels, as one group's kernel. */
#include "base/numbers.h"
#include "plan/generate.h"
#include "plan/planner.h"

enum { SHORTEST_STRETCH = 4 };

static bool is_small(Planner *planner, const Fusion *group) {
    bool suits = shape_count(&group->domain.shape) <= SMALL_ARRAY;
    for (int m = 0; suits && m < group->members.count; m++) {
        const Node *node = group->members.items[m].node;
        suits = node->count <= SMALL_ARRAY && !node_is_own_step(node) && !node_is_product(node) &&
                !node_checks_indices(node) && !node->open_loops;
        const IntList *inlined = &expression_of(planner, node)->inlined;
        for (int i = 0; i < inlined->count; i++)
            suits &= !node_checks_indices(planner_node(planner, inlined->items[i]));
    }
    return suits;
}

int stretch_length(Planner *planner, int first) {
    int length = 0;
    while (length < MAX_PHASES && first + length < planner->groups.count &&
           is_small(planner, &planner->groups.items[first + length]))
        length++;
    return length < SHORTEST_STRETCH ? 0 : length;
}

static bool try_stretch(Planner *planner, int first, int length, Arena *scratch, Step *step) {
    for (int i = first; i < first + length; i++) {
        const Fusion *group = &planner->groups.items[i];
        for (Member *member = group->members.items;
             member < group->members.items + group->members.count; member++)
            member->is_passing = !planner_outlasts(planner, member->node, first + length);
    }
    return generate_kernel(&(KernelForm){.joining = JOIN_GRID, .phase_count = length},
                           &planner->groups.items[first], NULL, scratch, step);
}

int generate_stretch(Planner *planner, int first, Arena *scratch, Step *step) {
    int length = stretch_length(planner, first);
    if (length == 0)
        return 0;
    Target target = target_for_joining(step->schedule.target);
    target.cooperative_groups = 0; /* a refused launch could not be undone in mid-plan */
    /* Doubling keeps the cost of failures in proportion to what is joined. */
    int taken = 0;
    for (int trying = SHORTEST_STRETCH; taken < length; trying = (int)min_i64(2 * trying, length)) {
        Step trial = {.schedule = {.arena = scratch, .target = &target}};
        bool fits = try_stretch(planner, first, trying, scratch, &trial);
        arena_reset(scratch);
        if (!fits)
            break;
        taken = trying;
    }
    if (taken == 0)
        return 0;
    step->schedule.target = arena_copy(step->schedule.arena, &target, sizeof target);
    try_stretch(planner, first, taken, scratch, step);
    return taken;
}
