#include "plan/planner.h"

Size node_size(const Node *node) {
    int copies = node->kind == NODE_REDUCE && !node_is_long_reduction(node) ? SHORT_REDUCTION : 1;
    return (Size){.arguments = node->kind == NODE_VIEW, .cost = copies * node_cost(node)};
}

/* A view's inputs after its source are broadcast to it. */
static bool passes_index_on(const Node *node, int place) {
    const Node *input = node->inputs[place];
    if (node_is_long_reduction(node))
        return input->count == node->count * node_term_count(node);
    return (node_is_pointwise(node) || node->kind == NODE_RESHAPE ||
            (node->kind == NODE_VIEW && place > 0)) &&
           input->count == node->count;
}

/* A walk marks a node with twice its own number, plus 1 once any path to it is not aligned. */
static void reach_inputs(Planner *planner, const Node *node, bool is_aligned) {
    Expression *expression = &planner->expression;
    for (int i = 0; i < node->input_count; i++) {
        const Node *input = node->inputs[i];
        Read read = {input->number, is_aligned && passes_index_on(node, i)};
        int *mark = &planner->marks[read.node], wanted = 2 * planner->walks + !read.is_aligned;
        if (*mark >= wanted)
            continue;
        bool is_new = *mark < 2 * planner->walks, is_stored = planner->is_stored[read.node];
        *mark = wanted;
        if (!is_stored)
            LIST_PUSH(planner->arena, planner->stack, read);
        if (is_new && is_stored)
            LIST_PUSH(planner->arena, expression->reads, read);
        else if (is_new)
            LIST_PUSH(planner->arena, expression->inlined, read.node);
    }
}

const Expression *expression_of(Planner *planner, const Node *node) {
    Expression *expression = &planner->expression;
    expression->reads.count = expression->inlined.count = 0;
    planner->walks++;
    reach_inputs(planner, node, true);
    while (planner->stack.count > 0) {
        Read next = planner->stack.items[--planner->stack.count];
        reach_inputs(planner, planner_node(planner, next.node), next.is_aligned);
    }

    expression->size = size_sum(node_size(node), (Size){.arguments = expression->reads.count});
    for (int i = 0; i < expression->inlined.count; i++)
        expression->size = size_sum(expression->size,
                                    node_size(planner_node(planner, expression->inlined.items[i])));
    for (int i = 0; i < expression->reads.count; i++)
        expression->reads.items[i].is_aligned =
            planner->marks[expression->reads.items[i].node] % 2 == 0;
    return expression;
}
