#include "graph/function.h"

/* The place of a node that depends on no parameter, and so serves every application. */
enum { SHARED_INPUT = -1 };

typedef struct {
    Node *node;
    int next_input;
} Frame;

typedef struct {
    GraphFunction *function;
    uint64_t visit;
    Node *const *parameters;
    int result_count;
    LIST(Frame) stack;
} Capture;

static void descend(Capture *capture, Node *node) {
    if (node->visit == capture->visit)
        return;
    node->visit = capture->visit;
    node->number = SHARED_INPUT;
    if (node_is_pending(node) && node->serial > capture->parameters[0]->serial)
        LIST_PUSH(&capture->function->arena, capture->stack, (Frame){node, 0});
}

static void add_if_dependent(GraphFunction *function, Node *node) {
    bool depends = false;
    for (int k = 0; k < node->input_count; k++)
        depends |= node->inputs[k]->number != SHARED_INPUT;
    if (!depends)
        return;
    node->number = function->nodes.count;
    LIST_PUSH(&function->arena, function->nodes, node);
    for (int k = 0; k < node->input_count; k++)
        LIST_PUSH(&function->arena, function->inputs, node->inputs[k]->number);
}

static void add_result(Capture *capture, Node *result) {
    descend(capture, result);
    while (capture->stack.count > 0) {
        Frame *top = &capture->stack.items[capture->stack.count - 1];
        if (top->next_input < top->node->input_count) {
            descend(capture, top->node->inputs[top->next_input++]);
        } else {
            capture->stack.count--;
            add_if_dependent(capture->function, top->node);
        }
    }
    LIST_PUSH(&capture->function->arena, capture->function->results, result->number);
}

static bool capture_all(void *state, bk_error *error) {
    (void)error;
    Capture *capture = state;
    GraphFunction *function = capture->function;
    for (int i = 0; i < function->parameter_count; i++) {
        capture->parameters[i]->visit = capture->visit;
        capture->parameters[i]->number = i;
        LIST_PUSH(&function->arena, function->nodes, capture->parameters[i]);
    }
    for (int i = 0; i < capture->result_count; i++)
        add_result(capture, function->result_nodes[i]);
    /* The room past the copies is for the inputs of one. */
    function->copies =
        ARENA_NEW(&function->arena, Node *, function->nodes.count + function->inputs.count);
    return true;
}

bool graph_function_capture(GraphFunction *function, Graph *graph, int parameter_count,
                            Node *const *parameters, int result_count, Node *const *results,
                            bk_error *error) {
    function->parameter_count = parameter_count;
    function->result_nodes = results;
    Capture capture = {function, ++graph->visit, parameters, result_count, {0}};
    return arena_run(&function->arena, capture_all, &capture, error);
}

bool graph_function_apply(const GraphFunction *function, Graph *graph, Node *const *arguments,
                          Node **results) {
    Node **copies = function->copies, **inputs = copies + function->nodes.count;
    const int *place = function->inputs.items;
    int made = 0;
    for (; made < function->parameter_count; made++)
        copies[made] = node_retain(arguments[made]);
    for (; made < function->nodes.count; made++) {
        const Node *node = function->nodes.items[made];
        for (int k = 0; k < node->input_count; k++, place++)
            inputs[k] = *place == SHARED_INPUT ? node->inputs[k] : copies[*place];
        copies[made] = node_clone(graph, node, inputs);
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

void graph_function_free(GraphFunction *function) {
    arena_free(&function->arena);
}
