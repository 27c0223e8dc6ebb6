#include "transform/split.h"

#include "base/numbers.h"

enum {
    LEAST_STACK_ROWS = 256,
    LARGE_STATE = 1 << 16, /* a loop of less may be resident, condition and all */
    /* What passes between the two may be this large, or as large as the largest carried array. */
    SMALL_STACKS = 1 << 20
};

typedef struct {
    Builder *builder;
    const Node *loop;
    int width;
    GraphFunction body; /* whose parameter 1 + p is the carried array at place p */
    bool *is_apart;     /* by place: it goes into a loop of its own */
    Split *split;
} Splitter;

/* By the body's places: whether a node depends on the arrays that are apart, or on the others. */
static const bool *find_dependents(const Splitter *splitter, bool are_apart) {
    bool *marked = ARENA_NEW(&splitter->builder->arena, bool, 1 + splitter->width);
    for (int place = 0; place < splitter->width; place++)
        marked[1 + place] = splitter->is_apart[place] == are_apart;
    return graph_function_dependents(&splitter->body, &splitter->builder->arena, marked);
}

/* Sets apart all that those which are apart need. False if that is everything. */
static bool close_apart(const Splitter *splitter) {
    const GraphFunction *body = &splitter->body;
    bool *is_needed = ARENA_NEW(&splitter->builder->arena, bool, body->nodes.count);
    int apart = 0;
    for (int before = -1; apart > before;) {
        before = apart;
        for (int place = 0; place < splitter->width; place++)
            if (splitter->is_apart[place] && body->results.items[place] != SHARED_INPUT)
                is_needed[body->results.items[place]] = true;
        const int *input = body->inputs.items + body->inputs.count;
        for (int n = body->nodes.count - 1; n >= body->parameter_count; n--)
            for (int k = 0; k < body->nodes.items[n]->input_count; k++)
                if (*--input != SHARED_INPUT && is_needed[n])
                    is_needed[*input] = true;
        apart = 0;
        for (int place = 0; place < splitter->width; place++)
            apart += splitter->is_apart[place] |= is_needed[1 + place];
    }
    return apart > 0 && apart < splitter->width;
}

typedef struct {
    LoopParts parts;
    Node **arguments; /* of the body; an array that is not carried here stands still */
    int *places;      /* of the whole loop's arrays in this one, or negative */
} Half;

static Half begin_half(const Splitter *splitter, bool takes_apart, bool takes_others) {
    Builder *builder = splitter->builder;
    const Node *loop = splitter->loop;
    Half half = {builder_begin_loop(builder, loop->attributes.loop.level,
                                    loop->inputs[LOOP_TRIP]->inputs[0]),
                 ARENA_NEW(&builder->arena, Node *, 1 + splitter->width),
                 ARENA_NEW(&builder->arena, int, splitter->width)};
    half.arguments[0] = half.parts.trip;
    for (int place = 0; place < splitter->width; place++) {
        bool is_taken = splitter->is_apart[place] ? takes_apart : takes_others;
        Node *initial = loop_initial(loop, place);
        half.places[place] = is_taken ? half.parts.carried.count : -1;
        half.arguments[1 + place] =
            is_taken ? builder_carry(builder, &half.parts, initial) : initial;
    }
    return half;
}

static void set_next(const Splitter *splitter, Half *half, Node *const *results) {
    for (int place = 0; place < splitter->width; place++)
        if (half->places[place] >= 0)
            half->parts.next.items[half->places[place]] = results[place];
}

static void take_finals(const Splitter *splitter, const Half *half, Node *loop, bool are_apart) {
    for (int place = 0; place < splitter->width; place++)
        if (splitter->is_apart[place] == are_apart && splitter->loop->finals[place])
            splitter->split->finals[place] =
                builder_final(splitter->builder, loop, half->places[place]);
}

/* Where elements stop one by one, no point knows how an array that the flag does not cover ends. So
 * each counts its own trips, and a second loop makes the most of those for such arrays alone. */
static bool split_off_uncovered(const Splitter *splitter) {
    Builder *builder = splitter->builder;
    const Node *loop = splitter->loop, *flag = loop_carried(loop, LOOP_FLAG);
    bool is_any_needed = false;
    for (int place = 0; place < splitter->width; place++) {
        splitter->is_apart[place] = !loop_flag_covers(loop, place);
        is_any_needed |= splitter->is_apart[place] && loop->finals[place];
    }
    if (!is_any_needed || !close_apart(splitter))
        return false;
    for (int place = 0; place < splitter->width; place++)
        if (splitter->is_apart[place] && (loop_walks(loop, place) || loop_flag_covers(loop, place)))
            return false;

    Half all = begin_half(splitter, true, true);
    set_next(splitter, &all, builder_apply(builder, &splitter->body, all.arguments, NULL));
    Node *trips = builder_carry(builder, &all.parts, builder_zeros(builder, BK_I32, &flag->shape));
    Node *one_or_none =
        builder_node(builder, NODE_CAST, BK_I32, &flag->shape, 1, &all.arguments[1 + LOOP_FLAG]);
    all.parts.next.items[splitter->width] =
        builder_op(builder, OP_add, (Node *[]){one_or_none, trips});
    Node *first = builder_end_loop(builder, &all.parts, loop->inputs[LOOP_COUNT], true, loop->site);
    take_finals(splitter, &all, first, false);

    Node *most = builder_max(builder, builder_final(builder, first, splitter->width));
    Node *count = builder_node(builder, NODE_CAST, BK_I64, &most->shape, 1, &most);
    Half apart = begin_half(splitter, true, false);
    set_next(splitter, &apart, builder_apply(builder, &splitter->body, apart.arguments, NULL));
    Node *second = builder_end_loop(builder, &apart.parts, count, false, loop->site);
    take_finals(splitter, &apart, second, true);
    splitter->split->first = first;
    splitter->split->second = second;
    return true;
}

/* Where the condition follows from numbers alone, as a counter's does, a first loop finds out how
 * many trips there are. The second is then a counted one, which a sweep can take. */
static bool split_off_condition(const Splitter *splitter) {
    Builder *builder = splitter->builder;
    const Node *loop = splitter->loop;
    splitter->is_apart[LOOP_FLAG] = true;
    if (loop_points(loop)->count < LARGE_STATE || !close_apart(splitter))
        return false;
    for (int place = 0; place < splitter->width; place++)
        if (splitter->is_apart[place] && loop_carried(loop, place)->count > 1)
            return false;

    Half apart = begin_half(splitter, true, false);
    set_next(splitter, &apart, builder_apply(builder, &splitter->body, apart.arguments, NULL));
    int counter = apart.parts.carried.count;
    Node *trips = builder_carry(builder, &apart.parts, builder_constant(builder, BK_I64, 0));
    apart.parts.next.items[counter] =
        builder_op(builder, OP_add, (Node *[]){trips, builder_constant(builder, BK_I64, 1)});
    Node *first =
        builder_end_loop(builder, &apart.parts, loop->inputs[LOOP_COUNT], true, loop->site);
    take_finals(splitter, &apart, first, true);

    Half all = begin_half(splitter, true, true);
    set_next(splitter, &all, builder_apply(builder, &splitter->body, all.arguments, NULL));
    Node *second = builder_end_loop(builder, &all.parts, builder_final(builder, first, counter),
                                    false, loop->site);
    take_finals(splitter, &all, second, false);
    splitter->split->first = first;
    splitter->split->second = second;
    return true;
}

/* The places of the nodes that the first loop computes and the second uses. */
static IntList find_crossings(const Splitter *splitter) {
    const GraphFunction *body = &splitter->body;
    const bool *needs_first = find_dependents(splitter, true);
    const bool *needs_second = find_dependents(splitter, false);
    bool *is_used = ARENA_NEW(&splitter->builder->arena, bool, body->nodes.count);
    const int *input = body->inputs.items;
    for (int n = body->parameter_count; n < body->nodes.count; n++)
        for (int k = 0; k < body->nodes.items[n]->input_count; k++, input++)
            if (*input != SHARED_INPUT && needs_second[n])
                is_used[*input] = true;
    for (int place = 0; place < splitter->width; place++)
        if (!splitter->is_apart[place] && body->results.items[place] != SHARED_INPUT)
            is_used[body->results.items[place]] = true;
    IntList crossings = {0};
    for (int n = 0; n < body->nodes.count; n++)
        if (is_used[n] && needs_first[n] && !needs_second[n])
            LIST_PUSH(&splitter->builder->arena, crossings, n);
    return crossings;
}

static bool can_stack(const Splitter *splitter, const IntList *crossings, int64_t rows) {
    int64_t room = SMALL_STACKS;
    for (int place = 0; place < splitter->width; place++)
        room = max_i64(room, loop_carried(splitter->loop, place)->count);
    for (int i = 0; i < crossings->count; i++) {
        const Node *node = splitter->body.nodes.items[crossings->items[i]];
        if (node->shape.rank == BK_MAX_RANK || node->count > room / rows)
            return false;
        room -= node->count * rows;
    }
    return true;
}

static Node *row_of_trip(Builder *builder, const Half *half) {
    Node *trip = half->parts.trip;
    return builder_op(builder, OP_sub, (Node *[]){trip, trip->inputs[0]});
}

typedef struct {
    Graph *graph;
    Node **nodes; /* by the body's places, or NULL */
} Substitutes;

static Node *substitute_or_copy(void *state, const Node *node, int place, Node **inputs) {
    const Substitutes *given = state;
    return given->nodes[place] ? node_retain(given->nodes[place])
                               : node_clone(given->graph, node, inputs);
}

/* The first loop stacks, trip by trip, what the second needs of it. */
static bool split_with_stacks(const Splitter *splitter) {
    Builder *builder = splitter->builder;
    const Node *loop = splitter->loop;
    IntList crossings = find_crossings(splitter);
    int64_t rows = power_of_two_above(max_i64(loop_count(loop), LEAST_STACK_ROWS));
    if (!can_stack(splitter, &crossings, rows))
        return false;

    Half apart = begin_half(splitter, true, false);
    GraphFunction body = splitter->body; /* with the crossings as further results */
    for (int i = 0; i < crossings.count; i++)
        LIST_PUSH(&builder->arena, body.results, crossings.items[i]);
    Node **results = builder_apply(builder, &body, apart.arguments, NULL);
    set_next(splitter, &apart, results);
    int first_stack = apart.parts.carried.count;
    Node *row = row_of_trip(builder, &apart);
    for (int i = 0; i < crossings.count; i++) {
        Node *value = results[splitter->width + i];
        bk_shape shape = shape_stacked(&value->shape, rows);
        Node *stack =
            builder_carry(builder, &apart.parts, builder_zeros(builder, value->dtype, &shape));
        apart.parts.next.items[first_stack + i] = builder_set_row(builder, stack, row, value);
    }
    Node *first =
        builder_end_loop(builder, &apart.parts, loop->inputs[LOOP_COUNT], false, loop->site);
    take_finals(splitter, &apart, first, true);

    Half others = begin_half(splitter, false, true);
    Substitutes given = {builder->graph, ARENA_NEW(&builder->arena, Node *, body.nodes.count)};
    row = row_of_trip(builder, &others);
    for (int i = 0; i < crossings.count; i++) {
        int n = crossings.items[i];
        *(n <= splitter->width ? &others.arguments[n] : &given.nodes[n]) =
            builder_row(builder, builder_final(builder, first, first_stack + i), row);
    }
    set_next(splitter, &others,
             builder_apply(builder, &splitter->body, others.arguments,
                           &(Copier){substitute_or_copy, &given}));
    Node *second =
        builder_end_loop(builder, &others.parts, loop->inputs[LOOP_COUNT], false, loop->site);
    take_finals(splitter, &others, second, false);
    splitter->split->first = first;
    splitter->split->second = second;
    return true;
}

bool split_loop(Builder *builder, const Node *loop, ObstacleKind obstacle, Split *split) {
    bool is_tested = loop_is_conditional(loop) && !loop_stops_by_element(loop);
    if (is_tested ? obstacle == OBSTACLE_NONE
                  : obstacle != OBSTACLE_SHAPES && obstacle != OBSTACLE_SIZE)
        return false;
    int width = loop_width(loop);
    Splitter splitter = {builder,
                         loop,
                         width,
                         loop_body(&builder->arena, builder->graph, loop),
                         ARENA_NEW(&builder->arena, bool, width),
                         split};
    split->finals = ARENA_NEW(&builder->arena, Node *, width);
    if (is_tested)
        return split_off_condition(&splitter);
    if (loop_is_conditional(loop))
        return obstacle == OBSTACLE_SHAPES && split_off_uncovered(&splitter);

    const Node *points = loop_points(loop);
    for (int place = 0; place < width; place++)
        splitter.is_apart[place] = obstacle == OBSTACLE_SIZE
                                       ? 2 * place + 1 < width
                                       : !loop_points_fit(loop, points, place);
    return close_apart(&splitter) && split_with_stacks(&splitter);
}
