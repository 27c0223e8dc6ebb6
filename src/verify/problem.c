#include "verify/problem.h"

#include "base/dtype.h"
#include "graph/names.h"
#include "plan/generate.h"
#include "plan/planner.h"
#include "ref/ref.h"

/* The interpreter's work for one element, beyond the planner's estimate. */
enum { DATA_WORK = 4, VIEW_WORK = 12, ALGORITHM_WORK = 24, ROW_WORK = 200 };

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
    problem->repeat = subgraph->loop.repeat;
    for (int i = 0; i < step->outputs.count; i++) {
        int number = step->outputs.items[i].node;
        LIST_PUSH(arena, problem->outputs, number);
        problem->by_number[number] = subgraph->entries.items[number].node;
    }
    if (problem->repeat) {
        problem->by_number[problem->repeat->trips] = subgraph->loop.trips;
        problem->by_number[problem->repeat->table] = subgraph->loop.table;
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
    copy->repeat = problem->repeat;
    for (int i = 0; i < problem->nodes.count; i++)
        add_copy(copy, problem->nodes.items[i], false);
    share_data(copy, problem);
    return copy;
}

Problem *problem_part(const Problem *problem, const Node *root, const Node *cut) {
    Problem *part = new_problem(problem->arena, problem->number_count);
    bool *is_cut = ARENA_NEW(part->arena, bool, problem->number_count);
    /* On its own, a node shares its kernel with no long reduction. */
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        is_cut[node->number] = node == cut || (node != root && node_is_long_reduction(node));
    }
    LIST_PUSH(part->arena, part->outputs, root->number);
    part->form = (KernelForm){.phase_count = 1};
    part->members = &part->outputs;
    part->by_number[root->number] = problem->by_number[root->number];
    copy_needed(part, is_cut);
    share_data(part, problem);
    return part;
}

int problem_trips(const Problem *problem) {
    return problem->repeat ? (int)problem->by_number[problem->repeat->trips]->bits : 1;
}

void problem_set_trips(Problem *problem, int trips) {
    Node *table = problem->by_number[problem->repeat->table];
    problem->by_number[problem->repeat->trips]->bits = (uint64_t)trips;
    table->shape.dims[0] = trips;
    table->count = shape_count(&table->shape);
}

void problem_enter_trip(Problem *problem, int trip) {
    const Repeat *repeat = problem->repeat;
    for (int i = 0; repeat && i < repeat->scalar_count; i++) {
        const uint64_t *table = problem->elements[repeat->table];
        uint64_t bits = trip == NO_TRIP ? 0 : table[trip * repeat->scalar_count + i];
        Node *node = problem->by_number[repeat->scalars[i].node];
        if (repeat->scalars[i].axis == WHOLE_CONSTANT)
            node->bits = bits;
        else
            node->view->coordinates[repeat->scalars[i].axis].start = (int64_t)bits;
    }
}

static double work_per_element(const Node *node) {
    if (node->kind == NODE_REDUCE)
        return ROW_WORK + (double)node_term_count(node) * 2;
    if (node_has_view(node))
        return VIEW_WORK;
    return node_cost(node) + 1 + (node_is_primitive(node) ? ALGORITHM_WORK : 0);
}

double problem_work(const Problem *problem) {
    double work = 0, trips = problem_trips(problem);
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        work += (double)node->count *
                (node_is_pending(node) ? trips * work_per_element(node) : DATA_WORK);
    }
    return work;
}

static bool solve_trip(const Problem *problem, void *const *elements, bk_error *error) {
    for (int n = 0; n < problem->nodes.count; n++) {
        const Node *node = problem->nodes.items[n];
        const void *inputs[MAX_VIEW_INPUTS] = {0};
        for (int i = 0; i < node->input_count; i++)
            inputs[i] = elements[node->inputs[i]->number];
        if (node_is_pending(node) && !ref_compute(node, inputs, elements[node->number], error))
            return false;
    }
    return true;
}

bool problem_solve(Problem *problem, bk_error *error) {
    Arena *arena = problem->arena;
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        if (node_is_pending(node))
            problem->elements[node->number] = arena_allocate(arena, node_bytes(node));
    }
    /* A loop's state goes on in memory of its own, so that the problem keeps its start. */
    void **now = arena_copy(arena, problem->elements, (size_t)problem->number_count * sizeof *now);
    int carry_count = problem->repeat ? problem->repeat->carry_count : 0;
    for (int i = 0; i < carry_count; i++) {
        int state = problem->repeat->carries[i].state;
        now[state] = arena_copy(arena, now[state], node_bytes(problem->by_number[state]));
    }

    bool solved = true, goes_on = true;
    for (int trip = 0; solved && goes_on && trip < problem_trips(problem); trip++) {
        problem_enter_trip(problem, trip);
        solved = solve_trip(problem, now, error);
        problem->solved_trips = trip + 1;
        goes_on =
            !is_resident(problem->repeat) || *(const uint8_t *)now[problem->repeat->condition];
        for (int i = 0; i < carry_count; i++) {
            Carry carry = problem->repeat->carries[i];
            memcpy(now[carry.state], now[carry.result],
                   node_bytes(problem->by_number[carry.state]));
        }
    }
    problem_enter_trip(problem, NO_TRIP);
    return solved;
}

static bool is_output(const Problem *problem, int number) {
    for (int i = 0; i < problem->outputs.count; i++)
        if (problem->outputs.items[i] == number)
            return true;
    return false;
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
              (Member){node, role, is_output(problem, node->number)});
}

static Fusion fusion_of(const Problem *problem, const IntList *members, bool *is_stored) {
    Fusion fusion = {.domain = node_domain(problem->by_number[members->items[0]]),
                     .is_stored = is_stored,
                     .repeat = problem->form.loop ? NULL : problem->repeat};
    for (int i = 0; i < members->count; i++) {
        is_stored[members->items[i]] = true;
        add_member(&fusion, problem, problem->by_number[members->items[i]]);
    }
    return fusion;
}

static const PhaseLoop *resized_loop(const Problem *problem) {
    PhaseLoop loop = *problem->form.loop;
    CarriedArray *carried = ARENA_NEW(problem->arena, CarriedArray, loop.carried_count);
    for (int i = 0; i < loop.carried_count; i++) {
        carried[i] = loop.carried[i];
        carried[i].bytes = node_bytes(problem->by_number[carried[i].result]);
    }
    loop.carried = carried;
    return arena_copy(problem->arena, &loop, sizeof loop);
}

const Step *problem_generate(const Problem *problem, const Target *target) {
    Step *step = ARENA_NEW(problem->arena, Step, 1);
    step->schedule = (Schedule){.arena = problem->arena, .target = target};
    if (node_is_primitive(problem_output(problem, 0))) {
        generate_primitive(problem_output(problem, 0), step);
        return step;
    }

    bool *is_stored = ARENA_NEW(problem->arena, bool, problem->number_count);
    for (int i = 0; i < problem->nodes.count; i++)
        is_stored[problem->nodes.items[i]->number] = !node_is_pending(problem->nodes.items[i]);
    KernelForm form = problem->form;
    if (form.loop)
        form.loop = resized_loop(problem);
    Fusion fusions[MAX_PHASES];
    for (int i = 0; i < form.phase_count; i++)
        fusions[i] = fusion_of(problem, &problem->members[i], is_stored);
    return generate_kernel(&form, fusions, problem->arena, step) ? step : NULL;
}

const char *problem_describe(const Problem *problem, const Node *node) {
    const char *loop = problem->repeat
                           ? arena_format(problem->arena, " after %d trips", problem_trips(problem))
                           : "";
    return arena_format(problem->arena, "%s %s %s%s", node_name(node),
                        dtype_memory_type(node->dtype), shape_text(&node->shape).text, loop);
}
