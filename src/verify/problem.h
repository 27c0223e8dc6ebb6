/* A step's part of the graph, copied so that it can be resized, cut and given other data. */
#pragma once

#include "codegen/step.h"
#include "plan/subgraph.h"

/* Everything lives in the arena. Nodes keep their numbers, so the step serves the copy too. */
typedef struct {
    Arena *arena;
    LIST(Node *) nodes; /* inputs first */
    Node **by_number;   /* NULL for those of other steps */
    void **elements;    /* likewise: of data once it is given, and of the rest once solved */
    int number_count;
    KernelForm form;
    const IntList *members; /* of each phase */
    IntList written, outputs;
    Node *loop; /* or NULL */
    int solved_trips;
} Problem;

/* The work, roughly in additions, of a problem that is interpreted whole. */
enum { WHOLE_WORK = 2 << 20 };

Problem *problem_of_step(Arena *arena, const Subgraph *subgraph, const Step *step);
Problem *problem_copy(const Problem *problem);
/* The part of a solved problem that one node needs, with `cut`, unless NULL, turned into data. */
Problem *problem_part(const Problem *problem, const Node *root, const Node *cut);

static inline Node *problem_output(const Problem *problem, int index) {
    return problem->by_number[problem->outputs.items[index]];
}

static inline bool problem_is_primitive(const Problem *problem) {
    return problem_output(problem, 0)->kind == NODE_PRIMITIVE;
}

/* The most, or 1 if it is no loop. */
int problem_trips(const Problem *problem);
void problem_set_trips(Problem *problem, int trips);

static inline bool problem_is_resident(const Problem *problem) {
    return problem->loop && problem->form.joining == JOIN_GRID;
}

static inline bool problem_is_sweep(const Problem *problem) {
    return problem->form.longest_component > 0;
}

double problem_work(const Problem *problem);
/* Interprets every node. An index out of range is BK_ERROR_INDEX. */
bool problem_solve(Problem *problem, bk_error *error);
/* The step that the planner would make of it, or NULL if its phases cannot be joined at these
 * extents. `target` must last as long. */
const Step *problem_generate(const Problem *problem, const Target *target);
/* Such as "mul f32 (3, 4)". */
const char *problem_describe(const Problem *problem, const Node *node);
