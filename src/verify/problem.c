#include "verify/problem.h"

#include <math.h>

#include "base/dtype.h"
#include "graph/names.h"
#include "plan/generate.h"
#include "plan/loops.h"
#include "plan/planner.h"
#include "ref/loops.h"

/* The interpreter's work for one element, beyond the planner's estimate. */
enum { DATA_WORK = 4, VIEW_WORK = 12, PRIMITIVE_WORK = 24, ROW_WORK = 200 };

static const double COPY_WORK = 0.25;

static Problem *new_problem(Arena *arena, int number_count) {
    Problem *problem = ARENA_NEW(arena, Problem, 1);
    *problem = (Problem){.arena = arena,
                         .by_number = ARENA_NEW(arena, Node *, number_count),
                         .elements = ARENA_NEW(arena, void *, number_count),
                         .number_count = number_count};
    return problem;
}

static void add_copy(Problem *problem, const Node *original, bool is_cut) {
    Arena *arena = problem->arena;
    Node *node = ARENA_NEW(arena, Node, 1);
    *node = (Node){.kind = is_cut ? NODE_DATA : original->kind,
                   .dtype = original->dtype,
                   .shape = original->shape,
                   .count = original->count,
                   .attributes = original->attributes,
                   .input_count = is_cut ? 0 : original->input_count,
                   .open_loops = original->open_loops,
                   .moving_starts = original->moving_starts,
                   .number = original->number};
    node->inputs = ARENA_NEW(arena, Node *, node->input_count);
    for (int i = 0; i < node->input_count; i++)
        node->inputs[i] = problem->by_number[original->inputs[i]->number];
    if (node_has_view(node))
        node->view = arena_copy(arena, original->view, sizeof(View));
    if (node->kind == NODE_CONSTANT) {
        node->bits = original->bits;
        problem->elements[node->number] = &node->bits;
    }
    if (node->kind == NODE_LOOP) {
        node->finals = ARENA_NEW(arena, Node *, loop_width(node));
        problem->loop = node;
    }
    if (node->kind == NODE_FINAL)
        problem->loop->finals[node->attributes.final.place] = node;
    problem->by_number[node->number] = node;
    LIST_PUSH(arena, problem->nodes, node);
}

/* `by_number` has some originals. They and all that they need give way to copies. */
static void copy_needed(Problem *problem, const bool *is_cut) {
    for (int n = problem->number_count - 1; n >= 0; n--) {
        const Node *node = problem->by_number[n];
        for (int i = 0; node && !(is_cut && is_cut[n]) && i < node->input_count; i++)
            problem->by_number[node->inputs[i]->number] = node->inputs[i];
    }
    for (int n = 0; n < problem->number_count; n++)
        if (problem->by_number[n])
            add_copy(problem, problem->by_number[n], is_cut && is_cut[n]);
}

Problem *problem_of_step(Arena *arena, const Subgraph *subgraph, const Step *step) {
    Problem *problem = new_problem(arena, subgraph->entries.count);
    problem->form = step->form;
    problem->members = step->members;
    problem->written = step->written;
    for (int i = 0; i < step->outputs.count; i++) {
        int number = step->outputs.items[i].node;
        LIST_PUSH(arena, problem->outputs, number);
        problem->by_number[number] = subgraph->entries.items[number].node;
    }
    copy_needed(problem, NULL);
    return problem;
}

static void share_data(Problem *problem, const Problem *source) {
    for (int i = 0; i < problem->nodes.count; i++) {
        int number = problem->nodes.items[i]->number;
        if (problem->nodes.items[i]->kind == NODE_DATA)
            problem->elements[number] = source->elements[number];
    }
}

Problem *problem_copy(const Problem *problem) {
    Problem *copy = new_problem(problem->arena, problem->number_count);
    copy->form = problem->form;
    copy->members = problem->members;
    copy->outputs = problem->outputs;
    copy->written = problem->written;
    for (int i = 0; i < problem->nodes.count; i++)
        add_copy(copy, problem->nodes.items[i], false);
    share_data(copy, problem);
    return copy;
}

static bool is_listed(const IntList *numbers, const Node *node) {
    for (int i = 0; i < numbers->count; i++)
        if (numbers->items[i] == node->number)
            return true;
    return false;
}

/* Computed afresh for each neighbour, a chain of stencils would grow exponentially. */
static bool is_made_once(const Problem *problem, const Node *node) {
    bool is_member = false;
    for (int i = 0; i < problem->form.phase_count; i++)
        is_member |= is_listed(&problem->members[i], node);
    return is_member && (problem_is_sweep(problem) || problem->form.phase_count > 1);
}

Problem *problem_part(const Problem *problem, const Node *root, const Node *cut) {
    Problem *part = new_problem(problem->arena, problem->number_count);
    bool *is_cut = ARENA_NEW(part->arena, bool, problem->number_count);
    /* On its own, a node shares its kernel with no long reduction. */
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        is_cut[node->number] =
            node == cut ||
            (node != root && (node_is_long_reduction(node) || is_made_once(problem, node)));
    }
    LIST_PUSH(part->arena, part->outputs, root->number);
    part->form = (KernelForm){.phase_count = 1};
    part->members = &part->outputs;
    part->written = part->outputs;
    part->by_number[root->number] = problem->by_number[root->number];
    copy_needed(part, is_cut);
    share_data(part, problem);
    return part;
}

int problem_trips(const Problem *problem) {
    return problem->loop ? (int)loop_count(problem->loop) : 1;
}

void problem_set_trips(Problem *problem, int trips) {
    problem->loop->inputs[LOOP_COUNT]->bits = (uint64_t)trips;
}

static double work_per_element(const Node *node) {
    if (node->kind == NODE_REDUCE)
        return ROW_WORK + (double)node_term_count(node) * 2;
    if (node->kind == NODE_UPDATE && node->open_loops)
        return COPY_WORK + VIEW_WORK * (double)node->inputs[1]->count / (double)node->count;
    if (node_has_view(node))
        return VIEW_WORK;
    if (node->kind == NODE_CARRIED || node->kind == NODE_FINAL)
        return COPY_WORK;
    return node_cost(node) + 1 + (node_is_own_step(node) ? PRIMITIVE_WORK : 0);
}

double problem_work(const Problem *problem) {
    double work = 0, trips = problem_trips(problem);
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        work += (double)node->count * (node_is_pending(node)
                                           ? (node->open_loops ? trips : 1) * work_per_element(node)
                                           : DATA_WORK);
    }
    return work;
}

bool problem_solve(Problem *problem, bk_error *error) {
    Interpretation job = {problem->arena, problem->by_number, (const void **)problem->elements,
                          problem->number_count, .is_by_blocks = false};
    bool is_solved = ref_interpret(&job, error);
    problem->solved_trips = (int)job.trips;
    return is_solved;
}

static void add_member(Fusion *fusion, const Problem *problem, const Node *node) {
    Domain domain = node_domain(node);
    Role role = shape_equal(&domain.shape, &fusion->domain.shape) ? ROLE_BODY : ROLE_EPILOGUE;
    if (domain.reduced) {
        role = ROLE_REDUCTION;
        fusion->domain.reduced = domain.reduced;
        fusion->lanes = fusion->lanes == ANY_LANES ? reduction_lanes(node) : fusion->lanes;
    }
    LIST_PUSH(problem->arena, fusion->members,
              (Member){node, role, is_listed(&problem->written, node),
                       !is_listed(&problem->outputs, node)});
}

static Fusion fusion_of(const Problem *problem, const IntList *members, bool *is_stored) {
    Fusion fusion = {.domain = node_domain(problem->by_number[members->items[0]]),
                     .is_stored = is_stored};
    for (int i = 0; i < members->count; i++) {
        is_stored[members->items[i]] = true;
        add_member(&fusion, problem, problem->by_number[members->items[i]]);
    }
    return fusion;
}

const Step *problem_generate(const Problem *problem, const Target *target) {
    Step *step = ARENA_NEW(problem->arena, Step, 1);
    step->schedule = (Schedule){.arena = problem->arena, .target = target};
    if (problem_is_primitive(problem)) {
        generate_own_step(problem_output(problem, 0), step);
        return step;
    }

    bool *is_stored = ARENA_NEW(problem->arena, bool, problem->number_count);
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        is_stored[node->number] =
            !node_is_pending(node) || (node_is_parameter(node) && problem_is_resident(problem));
    }
    Fusion *fusions = ARENA_NEW(problem->arena, Fusion, problem->form.phase_count);
    for (int i = 0; i < problem->form.phase_count; i++)
        fusions[i] = problem->loop && !problem_is_resident(problem)
                         ? loop_fusion(problem->loop, is_stored, problem->arena)
                         : fusion_of(problem, &problem->members[i], is_stored);
    if (problem_is_sweep(problem))
        return generate_sweep(fusions, problem->form.longest_component, INFINITY, problem->arena,
                              step)
                   ? step
                   : NULL;
    const Node *resident_loop = problem_is_resident(problem) ? problem->loop : NULL;
    return generate_kernel(&problem->form, fusions, resident_loop, problem->arena, step) ? step
                                                                                         : NULL;
}

const char *problem_describe(const Problem *problem, const Node *node) {
    const char *loop = problem->loop
                           ? arena_format(problem->arena, " after %d trips", problem_trips(problem))
                           : "";
    const Node *named = problem->loop && node->kind == NODE_FINAL
                            ? loop_next(problem->loop, node->attributes.final.place)
                            : node;
    return arena_format(problem->arena, "%s %s %s%s", node_name(named),
                        dtype_memory_type(node->dtype), shape_text(&node->shape).text, loop);
}
