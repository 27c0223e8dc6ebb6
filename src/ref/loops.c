#include "ref/loops.h"

#include <string.h>

#include "base/dtype.h"
#include "graph/loop.h"
#include "ref/blocks/blocks.h"
#include "ref/ref.h"

typedef struct {
    Interpretation *job;
    void **rooms, **spares; /* a carried array takes its next value in the spare, and they swap */
    IntList *bodies;        /* by loop: what each of its trips computes, in order */
    Blocks *blocks;         /* or NULL */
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

/* Loops can share their parameters, so each takes its finals before another runs. */
static bool run_loop(const Interpreter *interpreter, const Node *loop, bk_error *error) {
    IntList *body = &interpreter->bodies[loop->number];
    if (body->count == 0)
        *body = list_body(interpreter, loop);
    for (int place = 0; place < loop_width(loop); place++)
        assign(interpreter, loop_carried(loop, place),
               elements_of(interpreter, loop_initial(loop, place)));

    const Node *trip = loop->inputs[LOOP_TRIP];
    int64_t count = *(const int64_t *)elements_of(interpreter, loop->inputs[LOOP_COUNT]), made = 0;
    uint32_t number = *(const uint32_t *)elements_of(interpreter, trip->inputs[0]);
    for (; made < count && goes_on(interpreter, loop); made++, number++) {
        assign(interpreter, trip, &number);
        for (int i = 0; i < body->count; i++)
            if (!compute(interpreter, interpreter->job->nodes[body->items[i]], error))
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
        ARENA_NEW(job->arena, IntList, job->count), job->is_by_blocks ? &blocks : NULL};
    for (int n = 0; n < job->count; n++) {
        const Node *node = job->nodes[n];
        if (node && node_is_pending(node) && !node->open_loops &&
            !compute(&interpreter, node, error))
            return false;
    }
    return true;
}
