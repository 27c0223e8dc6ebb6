#include "plan/sweeps.h"

#include <math.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/ir/folds.h"
#include "codegen/sweep/schedule.h"
#include "graph/view.h"
#include "plan/generate.h"
#include "plan/loops.h"

enum { MAX_CHAIN = 96, MAX_TRIED = 8, LOAD_COST = 2 };

/* The model is rough, so a sweep has to promise a clear gain. */
static const double LEAST_GAIN = 0.9;

/* In three dimensions some of an ordinary kernel's views fetch a plane again from an outer cache.
 */
static const double PLANE_SHARE = 0.15;

static bool is_large(SweepMode mode, int64_t points) {
    return mode == SWEEP_ALWAYS || (mode == SWEEP_AUTO && points >= LEAST_SWEPT_POINTS);
}

/* One group of a chain. */
typedef struct {
    int64_t points;
    double cycles;       /* of it and all before it, as kernels of their own */
    double gain_at_most; /* of a sweep that ends with it; 0 if none should */
    bool looks_aside;
} Link;

typedef struct {
    Planner *planner;
    const Target *target;
    int first;
    const Fusion *groups; /* from that one */
    Link links[MAX_CHAIN];
    int length;
} Chain;

static int64_t points_of(const Node *node) {
    int64_t points = 1;
    for (int axis = 0; axis < node->shape.rank; axis++)
        points *= node->shape.dims[axis] > MAX_COMPONENTS ? node->shape.dims[axis] : 1;
    return points;
}

/* A broadcast, or a slice of a stack, makes no stencil. */
static bool moves_along_long_axis(const Node *node) {
    for (int axis = 0; node_has_view(node) && axis < node->inputs[0]->shape.rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        int64_t extent = node->inputs[0]->shape.dims[axis];
        if (extent > MAX_COMPONENTS && rule->kind == COORDINATE_LINEAR &&
            (rule->start != 0 || view_length(node, axis) != extent))
            return true;
    }
    return false;
}

static bool suits_a_sweep(const Fusion *group) {
    for (int m = 0; m < group->members.count; m++) {
        const Node *node = group->members.items[m].node;
        if (node_is_own_step(node) || node_reads_stored(node) || node->open_loops ||
            (node->kind == NODE_REDUCE && node_term_count(node) > MAX_SPELT_TERMS))
            return false;
    }
    return true;
}

static bool outlasts(const Chain *chain, int length, const Node *member) {
    return planner_outlasts(chain->planner, member, chain->first + length);
}

/* `seen_in` holds, by node, 1 + the last group that read or computed it. Adds the group's cycles to
 * the link's, and returns the bytes that no earlier group has. */
static double weigh_link(Planner *planner, const Target *target, int place, int *seen_in,
                         Link *link) {
    const Fusion *group = &planner->groups.items[place];
    double points = (double)shape_count(&group->domain.shape), bytes = 0, new_bytes = 0, cost = 0;
    for (int m = 0; m < group->members.count; m++) {
        const Member *member = &group->members.items[m];
        const Expression *expression = expression_of(planner, member->node);
        link->points = max_i64(link->points, points_of(member->node));
        seen_in[member->node->number] = place + 1;
        cost += node_size(member->node).cost;
        link->looks_aside |= moves_along_long_axis(member->node);
        if (member->is_output)
            bytes +=
                fmin((double)member->node->count, points) * (double)dtype_size(member->node->dtype);
        for (int i = 0; i < expression->inlined.count; i++) {
            const Node *node = planner_node(planner, expression->inlined.items[i]);
            bool is_new = seen_in[node->number] <= place && node->count > 1;
            cost += is_new ? node_size(node).cost : 0;
            link->looks_aside |= moves_along_long_axis(node);
            if (is_new && node->kind == NODE_VIEW) {
                cost += LOAD_COST;
                if (group->domain.shape.rank >= MESH_AXES)
                    bytes += PLANE_SHARE * points * (double)dtype_size(node->dtype);
            }
            seen_in[node->number] = place + 1;
        }
        for (int i = 0; i < expression->reads.count; i++) {
            const Read *read = &expression->reads.items[i];
            const Node *node = planner_node(planner, read->node);
            double taken =
                fmin((double)node->count, MAX_MESH_STEP * points) * (double)dtype_size(node->dtype);
            bytes += seen_in[read->node] <= place ? taken : 0;
            new_bytes += seen_in[read->node] == 0 ? taken : 0;
            seen_in[read->node] = place + 1;
        }
    }
    link->cycles += map_cycles(target, bytes, cost * points);
    return new_bytes;
}

static double bytes_left(const Chain *chain, int length) {
    double bytes = 0;
    for (const Fusion *group = chain->groups; group < chain->groups + length; group++)
        for (int m = 0; m < group->members.count; m++)
            if (outlasts(chain, length, group->members.items[m].node))
                bytes += (double)node_bytes(group->members.items[m].node);
    return bytes;
}

/* A chain keeps to one level of a multigrid cycle: it starts on its finest grid, and goes no
 * further than the first array of a coarser. */
static void weigh_chain(Chain *chain, int most, Arena *scratch) {
    int *seen_in = ARENA_NEW(scratch, int, chain->planner->subgraph->entries.count);
    double bytes_read = 0;
    bool looks_aside = false;
    for (int place = 0; place < most && suits_a_sweep(&chain->groups[place]); place++) {
        const Link *first = chain->links;
        Link *link = &chain->links[place];
        link->cycles = place > 0 ? link[-1].cycles : 0;
        bytes_read +=
            weigh_link(chain->planner, chain->target, chain->first + place, seen_in, link);
        if (link->points > 2 * first->points)
            return;
        chain->length++;
        looks_aside |= link->looks_aside;
        bool has_one_level =
            2 * link->points > first->points || 2 * link[-1].points > first->points;
        if (looks_aside && has_one_level)
            link->gain_at_most =
                LEAST_GAIN * link->cycles -
                map_cycles(chain->target, bytes_read + bytes_left(chain, place + 1), 0);
        if (looks_aside && has_one_level && chain->target->sweeps == SWEEP_ALWAYS)
            link->gain_at_most = place + 1;
    }
}

static Fusion fusion_of(const Chain *chain, int length, Arena *arena) {
    Fusion fusion = {.is_stored = chain->planner->is_stored};
    for (const Fusion *group = chain->groups; group < chain->groups + length; group++) {
        for (int m = 0; m < group->members.count; m++) {
            const Node *node = group->members.items[m].node;
            LIST_PUSH(arena, fusion.members,
                      (Member){node, ROLE_BODY, .is_output = outlasts(chain, length, node)});
        }
    }
    return fusion;
}

/* The length that could gain the most, if that is more than `gain`, or else 0. */
static int most_promising(const Chain *chain, double gain) {
    int best = 0;
    for (int place = 0; place < chain->length; place++) {
        if (chain->links[place].gain_at_most > gain) {
            gain = chain->links[place].gain_at_most;
            best = place + 1;
        }
    }
    return best;
}

static int best_length(Chain *chain, const Schedule *schedule, Arena *scratch) {
    int best = 0;
    double best_gain = 0;
    for (int tried = 0, length; tried < MAX_TRIED && (length = most_promising(chain, best_gain));
         tried++) {
        Link *last = &chain->links[length - 1];
        Fusion fusion = fusion_of(chain, length, scratch);
        Schedule trial = *schedule;
        SweepChoice choice = choose_sweep(&fusion, 0, &trial, scratch);
        double gain = choice.sweep && chain->target->sweeps == SWEEP_ALWAYS
                          ? last->gain_at_most
                          : LEAST_GAIN * last->cycles - choice.cycles;
        if (gain > best_gain) {
            best_gain = gain;
            best = length;
        }
        last->gain_at_most = 0;
        if (!choice.sweep)
            chain->length = length - 1 - length / 8;
        arena_reset(scratch);
    }
    return best;
}

int generate_stencil_chain(Planner *planner, int first, Arena *scratch, Step *step) {
    const Fusion *groups = &planner->groups.items[first];
    int most = (int)min_i64(planner->groups.count - first, MAX_CHAIN);
    if (!is_large(step->schedule.target->sweeps, points_of(groups->members.items[0].node)))
        return 0;
    Chain chain = {planner, step->schedule.target, first, groups, {{0}}, 0};
    weigh_chain(&chain, most, scratch);
    int length = best_length(&chain, &step->schedule, scratch);
    if (length == 0)
        return 0;
    Fusion fusion = fusion_of(&chain, length, scratch);
    if (!generate_sweep(&fusion, 0, INFINITY, scratch, step))
        return 0;
    for (const Fusion *group = groups; group < groups + length; group++)
        for (int i = 0; i < group->members.count; i++)
            group->members.items[i].is_output =
                outlasts(&chain, length, group->members.items[i].node);
    return length;
}

bool loop_may_be_swept(const Node *loop, const bool *is_stored, SweepMode mode, Arena *arena) {
    Fusion fusion = loop_fusion(loop, is_stored, arena);
    Mesh mesh;
    return !loop_is_conditional(loop) && mesh_find(&mesh, &fusion, 0, arena) &&
           is_large(mode, (int64_t)fmin(mesh_points(&mesh), LEAST_SWEPT_POINTS)) &&
           lower_sweep(&fusion, &mesh, 2, arena);
}

static double cycles_apart(Planner *planner, const Target *target, Arena *scratch) {
    double cycles = 0;
    int *seen_in = ARENA_NEW(scratch, int, planner->subgraph->entries.count);
    for (int group = 0; group < planner->groups.count; group++) {
        Link link = {0};
        weigh_link(planner, target, group, seen_in, &link);
        cycles += link.cycles;
    }
    return cycles;
}

int generate_swept_loop(const Node *loop, const bool *is_stored, Planner *trip, Arena *scratch,
                        Step *step) {
    const Target *target = step->schedule.target;
    Fusion fusion = loop_fusion(loop, is_stored, scratch);
    double most_cycles =
        target->sweeps == SWEEP_ALWAYS ? INFINITY : cycles_apart(trip, target, scratch);
    return generate_sweep(&fusion, 0, most_cycles, scratch, step)
               ? step->schedule.variant.values[SWEEP_DEPTH]
               : 0;
}
