#include "graph/function.h"

#include "graph/loop.h"

typedef struct {
    Node *node;
    int next_input;
} Frame;

typedef struct {
    GraphFunction *function;
    Arena *arena;
    uint64_t visit;
    LIST(Frame) stack;
} Capture;

static void descend(Capture *capture, Node *node) {
    if (node->visit == capture->visit)
        return;
    node->visit = capture->visit;
    node->number = SHARED_INPUT;
    if (node_is_pending(node) && node->serial > capture->function->nodes.items[0]->serial)
        LIST_PUSH(capture->arena, capture->stack, (Frame){node, 0});
}

static void add_if_dependent(Capture *capture, Node *node) {
    GraphFunction *function = capture->function;
    bool depends = false;
    for (int k = 0; k < node->input_count; k++)
        depends |= node->inputs[k]->number != SHARED_INPUT;
    if (!depends)
        return;
    node->number = function->nodes.count;
    LIST_PUSH(capture->arena, function->nodes, node);
    for (int k = 0; k < node->input_count; k++)
        LIST_PUSH(capture->arena, function->inputs, node->inputs[k]->number);
}

static void add_result(Capture *capture, Node *result) {
    descend(capture, result);
    while (capture->stack.count > 0) {
        Frame *top = &capture->stack.items[capture->stack.count - 1];
        if (top->next_input < top->node->input_count) {
            descend(capture, top->node->inputs[top->next_input++]);
        } else {
            capture->stack.count--;
            add_if_dependent(capture, top->node);
        }
    }
    LIST_PUSH(capture->arena, capture->function->results, result->number);
}

GraphFunction graph_function(Arena *arena, Graph *graph, int parameter_count,
                             Node *const *parameters, int result_count, Node *const *results) {
    GraphFunction function = {.parameter_count = parameter_count, .result_nodes = results};
    Capture capture = {&function, arena, ++graph->visit, {0}};
    for (int i = 0; i < parameter_count; i++) {
        parameters[i]->visit = capture.visit;
        parameters[i]->number = i;
        LIST_PUSH(arena, function.nodes, parameters[i]);
    }
    for (int i = 0; i < result_count; i++)
        add_result(&capture, results[i]);
    /* The room past the copies is for the inputs of one. */
    function.copies = ARENA_NEW(arena, Node *, function.nodes.count + function.inputs.count);
    return function;
}

GraphFunction loop_body(Arena *arena, Graph *graph, const Node *loop) {
    int width = loop_width(loop);
    Node **parameters = ARENA_NEW(arena, Node *, 1 + width);
    parameters[0] = loop->inputs[LOOP_TRIP];
    for (int place = 0; place < width; place++)
        parameters[1 + place] = loop_carried(loop, place);
    return graph_function(arena, graph, 1 + width, parameters, width,
                          loop->inputs + LOOP_CARRIED + width);
}

bool *graph_function_dependents(const GraphFunction *function, Arena *arena, const bool *marked) {
    bool *depends = ARENA_NEW(arena, bool, function->nodes.count);
    const int *input = function->inputs.items;
    for (int place = 0; place < function->parameter_count; place++)
        depends[place] = marked[place];
    for (int place = function->parameter_count; place < function->nodes.count; place++)
        for (int k = 0; k < function->nodes.items[place]->input_count; k++, input++)
            depends[place] |= *input != SHARED_INPUT && depends[*input];
    return depends;
}

bool graph_function_apply(const GraphFunction *function, Graph *graph, Node *const *arguments,
                          const Copier *copier, Node **results) {
    Node **copies = function->copies, **inputs = copies + function->nodes.count;
    const int *place = function->inputs.items;
    int made = 0;
    for (; made < function->parameter_count; made++)
        copies[made] = node_retain(arguments[made]);
    for (; made < function->nodes.count; made++) {
        const Node *node = function->nodes.items[made];
        for (int k = 0; k < node->input_count; k++, place++)
            inputs[k] = *place == SHARED_INPUT ? node->inputs[k] : copies[*place];
        copies[made] = copier ? copier->copy(copier->state, node, made, inputs)
                              : node_clone(graph, node, inputs);
        if (!copies[made])
            break;
    }
    bool is_whole = made == function->nodes.count;
    for (int i = 0; is_whole && i < function->results.count; i++) {
        int result = function->results.items[i];
        results[i] =
            node_retain(result == SHARED_INPUT ? function->result_nodes[i] : copies[result]);
    }
    while (made > 0)
        node_release(graph, copies[--made]);
    return is_whole;
}
