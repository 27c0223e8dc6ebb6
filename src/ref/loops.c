#include "ref/loops.h"

#include <string.h>

#include "base/dtype.h"
#include "graph/loop.h"
#include "ref/blocks/blocks.h"
#include "ref/ref.h"

typedef struct {
    IntList nodes;  /* that each trip computes, in order */
    Blocks *blocks; /* if they go by passes */
} Body;

typedef struct {
    Interpretation *job;
    void **rooms, **spares; /* a carried array takes its next value in the spare, and they swap */
    Body *bodies;           /* by loop */
    Blocks *blocks;         /* for single nodes, or NULL */
} Interpreter;

static void *room_for(const Interpreter *interpreter, void **rooms, const Node *node) {
    if (!rooms[node->number])
        rooms[node->number] = arena_allocate(interpreter->job->arena, node_bytes(node));
    return rooms[node->number];
}

static void assign(const Interpreter *interpreter, const Node *node, const void *elements) {
    interpreter->job->elements[node->number] =
        memcpy(room_for(interpreter, interpreter->rooms, node), elements, node_bytes(node));
}

static const void *elements_of(const Interpreter *interpreter, const Node *node) {
    return interpreter->job->elements[node->number];
}

/* The nodes of an inner loop's body are left to that loop. */
static IntList list_body(const Interpreter *interpreter, const Node *loop) {
    const Interpretation *job = interpreter->job;
    bool *is_needed = ARENA_NEW(job->arena, bool, loop->number + 1);
    is_needed[loop->number] = true;
    for (int n = loop->number; n >= 0; n--)
        for (int k = 0; is_needed[n] && k < job->nodes[n]->input_count; k++)
            if (job->nodes[n]->inputs[k]->open_loops & loop_bit(loop))
                is_needed[job->nodes[n]->inputs[k]->number] = true;
    IntList body = {0};
    for (int n = 0; n < loop->number; n++) {
        const Node *node = job->nodes[n];
        if (node && is_needed[n] && !(node->open_loops & (loop_bit(loop) - 1)) &&
            !node_is_parameter(node))
            LIST_PUSH(job->arena, body, n);
    }
    return body;
}

/* A body that holds a loop goes node by node. */
static void divide_body(const Interpreter *interpreter, const Node *loop, Body *body) {
    const Interpretation *job = interpreter->job;
    Node **nodes = ARENA_NEW(job->arena, Node *, loop->number);
    for (int i = 0; i < body->nodes.count; i++) {
        Node *node = nodes[body->nodes.items[i]] = job->nodes[body->nodes.items[i]];
        if (node->kind == NODE_LOOP || node->kind == NODE_FINAL || node_is_opaque(node))
            return;
    }
    bool *is_stored = ARENA_NEW(job->arena, bool, loop->number);
    for (int place = 0; place < loop_width(loop); place++)
        is_stored[loop_next(loop, place)->number] = true;
    body->blocks = ARENA_NEW(job->arena, Blocks, 1);
    *body->blocks = blocks_new(job->arena, loop->number, nodes, job->elements);
    blocks_divide(body->blocks, is_stored);
    for (int n = 0; n < loop->number; n++)
        if (nodes[n] && is_stored[n])
            job->elements[n] = room_for(interpreter, interpreter->rooms, nodes[n]);
}

static bool goes_on(const Interpreter *interpreter, const Node *loop) {
    const Node *flag = loop_carried(loop, LOOP_FLAG);
    return !loop_is_conditional(loop) ||
           memchr(elements_of(interpreter, flag), true, (size_t)flag->count);
}

/* One array's next value may be another's present one, so none is replaced before all are read. */
static void pass_on(const Interpreter *interpreter, const Node *loop) {
    for (int place = 0; place < loop_width(loop); place++) {
        const Node *carried = loop_carried(loop, place);
        memcpy(room_for(interpreter, interpreter->spares, carried),
               elements_of(interpreter, loop_next(loop, place)), node_bytes(carried));
    }
    for (int place = 0; place < loop_width(loop); place++) {
        int n = loop_carried(loop, place)->number;
        void *next = interpreter->spares[n];
        interpreter->spares[n] = interpreter->rooms[n];
        interpreter->job->elements[n] = interpreter->rooms[n] = next;
    }
}

static bool compute(const Interpreter *interpreter, const Node *node, bk_error *error);

static bool make_trip(const Interpreter *interpreter, const Body *body, bk_error *error) {
    bool is_sound = true;
    if (body->blocks)
        for (int i = 0; is_sound && i < body->blocks->passes.count; i++)
            is_sound = blocks_run(body->blocks, &body->blocks->passes.items[i], error);
    else
        for (int i = 0; is_sound && i < body->nodes.count; i++)
            is_sound = compute(interpreter, interpreter->job->nodes[body->nodes.items[i]], error);
    return is_sound;
}

/* Loops can share their parameters, so each takes its finals before another runs. */
static bool run_loop(const Interpreter *interpreter, const Node *loop, bk_error *error) {
    Body *body = &interpreter->bodies[loop->number];
    if (body->nodes.count == 0) {
        body->nodes = list_body(interpreter, loop);
        if (interpreter->blocks && body->nodes.count > 0)
            divide_body(interpreter, loop, body);
    }
    for (int place = 0; place < loop_width(loop); place++)
        assign(interpreter, loop_carried(loop, place),
               elements_of(interpreter, loop_initial(loop, place)));

    const Node *trip = loop->inputs[LOOP_TRIP];
    int64_t count = *(const int64_t *)elements_of(interpreter, loop->inputs[LOOP_COUNT]), made = 0;
    uint32_t number = *(const uint32_t *)elements_of(interpreter, trip->inputs[0]);
    for (; made < count && goes_on(interpreter, loop); made++, number++) {
        assign(interpreter, trip, &number);
        if (!make_trip(interpreter, body, error))
            return false;
        pass_on(interpreter, loop);
    }
    interpreter->job->trips = made;

    for (int n = loop->number + 1; n < interpreter->job->count; n++) {
        const Node *node = interpreter->job->nodes[n];
        if (node && node->kind == NODE_FINAL && node->inputs[0] == loop)
            assign(interpreter, node,
                   elements_of(interpreter, loop_carried(loop, node->attributes.final.place)));
    }
    return true;
}

static bool compute(const Interpreter *interpreter, const Node *node, bk_error *error) {
    if (node->kind == NODE_LOOP)
        return run_loop(interpreter, node, error);
    if (node->kind == NODE_FINAL)
        return true;
    void *room = room_for(interpreter, interpreter->rooms, node);
    interpreter->job->elements[node->number] = room;
    if (interpreter->blocks)
        return blocks_compute(interpreter->blocks, node, error);
    const void *inputs[MAX_VIEW_INPUTS] = {0};
    for (int k = 0; k < node->input_count && !node_is_opaque(node); k++)
        inputs[k] = elements_of(interpreter, node->inputs[k]);
    return ref_compute(node, inputs, room, error);
}

bool ref_interpret(Interpretation *job, bk_error *error) {
    Blocks blocks = blocks_new(job->arena, job->count, job->nodes, job->elements);
    Interpreter interpreter = {
        job, ARENA_NEW(job->arena, void *, job->count), ARENA_NEW(job->arena, void *, job->count),
        ARENA_NEW(job->arena, Body, job->count), job->is_by_blocks ? &blocks : NULL};
    for (int n = 0; n < job->count; n++) {
        const Node *node = job->nodes[n];
        if (node && node_is_pending(node) && !node->open_loops &&
            !compute(&interpreter, node, error))
            return false;
    }
    return true;
}
