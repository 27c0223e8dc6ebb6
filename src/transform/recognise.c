#include "transform/recognise.h"

#include <string.h>

#include "graph/view.h"

enum {
    /* A loop is run when its tables are full, so that a device works while the host records. They
     * are enlarged once, if that would be too little work to repay a launch. */
    FIRST_ROOM = 256,
    AMPLE_WORK = 1 << 26,
    /* A tape costs about a trip to cut, so no two are cut within this many. */
    TAPING_PAUSE = 8,
    NOT_CARRIED = -1,
    IS_CONSTANT = -1, /* for an axis */
    IS_FIXED = -1     /* for a column */
};

typedef struct {
    Recogniser *recogniser;
    Node *const *kept;
    const char *site;
    Obstacle *obstacle;
    Builder *builder;
    Node *loop; /* with this trip, and the builder's */
} Offer;

static uint64_t value_of(const Node *node, int axis) {
    return axis == IS_CONSTANT ? node->bits : (uint64_t)node->view->coordinates[axis].start;
}

static void list_numbers(Recogniser *recogniser) {
    recogniser->numbers.count = 0;
    recogniser->trip_work = 0;
    for (int i = 0; i < recogniser->matches.count; i++) {
        const Node *node = recogniser->matches.items[i].node;
        int role = recogniser->matches.items[i].role;
        if (role == MATCHED_NUMBER)
            LIST_PUSH(&recogniser->arena, recogniser->numbers,
                      (TripNumber){i, IS_CONSTANT, node->dtype, .column = IS_FIXED});
        if (role != MATCHED_OPERATION)
            continue;
        const Node *points = node->kind == NODE_UPDATE ? node->inputs[1] : node;
        recogniser->trip_work += (double)points->count * node_cost(node);
        for (int axis = 0; node_has_view(node) && axis < node->inputs[0]->shape.rank; axis++) {
            bool is_narrow = node->count <= INT32_MAX && node->inputs[0]->count <= INT32_MAX;
            if (view_start_is_movable(node, axis))
                LIST_PUSH(&recogniser->arena, recogniser->numbers,
                          (TripNumber){i, axis, is_narrow ? BK_I32 : BK_I64, .column = IS_FIXED});
        }
    }
}

static const uint64_t *row_of(const Recogniser *recogniser, int trip) {
    return recogniser->rows.items + trip * recogniser->numbers.count;
}

static bool have_been_equal(const Recogniser *recogniser, int a, int b) {
    bool equal = recogniser->numbers.items[a].dtype == recogniser->numbers.items[b].dtype;
    for (int trip = recogniser->trips - 1; equal && trip >= 0; trip--)
        equal = row_of(recogniser, trip)[a] == row_of(recogniser, trip)[b];
    return equal;
}

/* Numbers that have always been equal share a column, so that a kernel knows them to be. */
static void assign_column(Recogniser *recogniser, int place) {
    TripNumber *numbers = recogniser->numbers.items, *number = &numbers[place];
    number->leader = 0;
    while (!have_been_equal(recogniser, number->leader, place))
        number->leader++;
    number->column = number->leader < place ? numbers[number->leader].column
                                            : recogniser->tables[number->dtype].columns++;
}

/* Whether a number has changed for the first time, or has left its leader. */
static bool is_news(const Recogniser *recogniser, const uint64_t *row, int place) {
    const TripNumber *number = &recogniser->numbers.items[place];
    return row[place] !=
           (number->column == IS_FIXED ? row_of(recogniser, 0)[place] : row[number->leader]);
}

/* True if any number is news. */
static bool add_row(Recogniser *recogniser, bool is_of_earlier) {
    for (int i = 0; i < recogniser->numbers.count; i++) {
        const TripNumber *number = &recogniser->numbers.items[i];
        const Match *match = &recogniser->matches.items[number->match];
        LIST_PUSH(&recogniser->arena, recogniser->rows,
                  value_of(is_of_earlier ? match->earlier : match->node, number->axis));
    }
    const uint64_t *row = row_of(recogniser, recogniser->trips++);
    bool has_news = false;
    for (int i = 0; i < recogniser->numbers.count; i++) {
        if (is_news(recogniser, row, i)) {
            assign_column(recogniser, i);
            has_news = true;
        }
    }
    return has_news;
}

static void tabulate(const Recogniser *recogniser, int trip) {
    const uint64_t *row = row_of(recogniser, trip);
    for (int i = 0; i < recogniser->numbers.count; i++) {
        const TripNumber *number = &recogniser->numbers.items[i];
        if (number->column != IS_FIXED && number->leader == i)
            copy_element(recogniser->tables[number->dtype].elements,
                         trip * recogniser->tables[number->dtype].columns + number->column, &row[i],
                         0, dtype_size(number->dtype));
    }
}

/* Rows past a loop's count are no part of its value, so later trips may fill them in. */
static void make_tables(Offer *offer, Node *tables[DTYPE_COUNT]) {
    Recogniser *recogniser = offer->recogniser;
    for (bk_dtype dtype = 0; (int)dtype < DTYPE_COUNT; dtype++) {
        bk_shape shape = {2, {recogniser->room, recogniser->tables[dtype].columns}};
        void *elements = NULL;
        if (shape.dims[1] == 0)
            continue;
        tables[dtype] = builder_own(
            offer->builder, recogniser->new_data(recogniser->maker, dtype, &shape, &elements));
        recogniser->tables[dtype].elements = memset(elements, 0, node_bytes(tables[dtype]));
    }
    for (int trip = 0; trip < recogniser->trips; trip++)
        tabulate(recogniser, trip);
}

static Node *table_entry(Builder *builder, Node *table, Node *trip, int column) {
    Node *entry =
        builder_node(builder, NODE_VIEW, table->dtype, &(bk_shape){0}, 2, (Node *[]){table, trip});
    entry->view->coordinates[0].start_input = 1;
    entry->view->coordinates[1].start = column;
    return entry;
}

/* The node over the body's copies of its inputs, and over these starts where they are not NULL. */
static Node *copy_operation(Builder *builder, Node *node, Node *const *copies,
                            Node *const *starts) {
    Node *inputs[MAX_VIEW_INPUTS];
    Node model = *node;
    View view = node_has_view(node) ? *node->view : (View){0};
    bool changes = false;
    for (int k = 0; k < node->input_count; k++) {
        inputs[k] = copies[node->inputs[k]->number];
        changes |= inputs[k] != node->inputs[k];
    }
    for (int axis = 0; axis < BK_MAX_RANK; axis++) {
        if (!starts[axis])
            continue;
        view.coordinates[axis].start = 0;
        view.coordinates[axis].start_input = (int16_t)model.input_count;
        inputs[model.input_count++] = starts[axis];
        model.view = &view;
        changes = true;
    }
    return changes ? builder_own(builder, node_clone(builder->graph, &model, inputs)) : node;
}

static void copy_body(Offer *offer, const LoopParts *parts, Node **copies) {
    const Recogniser *recogniser = offer->recogniser;
    Node *tables[DTYPE_COUNT] = {0};
    make_tables(offer, tables);
    for (int i = 0, n = 0; i < recogniser->matches.count; i++) {
        const Match *match = &recogniser->matches.items[i];
        Node *starts[BK_MAX_RANK] = {0};
        copies[i] = match->role >= MATCHED_STATE
                        ? parts->carried.items[recogniser->kept[match->role - MATCHED_STATE].place]
                        : match->node;
        for (; n < recogniser->numbers.count && recogniser->numbers.items[n].match == i; n++) {
            const TripNumber *number = &recogniser->numbers.items[n];
            if (number->column != IS_FIXED)
                *(number->axis == IS_CONSTANT ? &copies[i] : &starts[number->axis]) =
                    table_entry(offer->builder, tables[number->dtype], parts->trip, number->column);
        }
        if (match->role == MATCHED_OPERATION)
            copies[i] = copy_operation(offer->builder, match->node, copies, starts);
    }
}

/* What the first trip read in place of a kept array. If it read nothing, anything will do. */
static Node *initial_value(Offer *offer, const Kept *kept) {
    const Recogniser *recogniser = offer->recogniser;
    if (recogniser->loop)
        return loop_initial(recogniser->loop, kept->place);
    if (kept->state->visit == recogniser->graph->visit &&
        recogniser->matches.items[kept->state->number].role >= MATCHED_STATE)
        return recogniser->matches.items[kept->state->number].earlier;
    return builder_zeros(offer->builder, kept->state->dtype, &kept->state->shape);
}

static Node *build_loop(Offer *offer) {
    Recogniser *recogniser = offer->recogniser;
    Builder *builder = offer->builder;
    LoopParts parts = builder_begin_loop(builder, 0, builder_constant(builder, BK_I32, 0));
    for (int i = 0; i < recogniser->kept_count; i++)
        if (recogniser->kept[i].place == parts.carried.count)
            builder_carry(builder, &parts, initial_value(offer, &recogniser->kept[i]));
    Node **copies = ARENA_NEW(&builder->arena, Node *, recogniser->matches.count);
    copy_body(offer, &parts, copies);
    for (int i = 0; i < recogniser->kept_count; i++)
        if (recogniser->kept[i].place != NOT_CARRIED)
            parts.next.items[recogniser->kept[i].place] = copies[offer->kept[i]->number];
    Node *count = builder_constant(builder, BK_I64, (uint64_t)recogniser->trips);
    return builder_end_loop(builder, &parts, count, false, offer->site);
}

/* An array that is kept twice is carried once. */
static void assign_places(const Offer *offer) {
    Recogniser *recogniser = offer->recogniser;
    for (int i = 0, width = 0; i < recogniser->kept_count; i++) {
        Kept *kept = &recogniser->kept[i];
        int first = 0;
        while (offer->kept[first] != offer->kept[i])
            first++;
        kept->place = !is_carried(&recogniser->matches, offer->kept[i]) ? NOT_CARRIED
                      : first < i ? recogniser->kept[first].place
                                  : width++;
    }
}

/* Whether the iteration matched just the nodes that the loop's last trip did, in the same roles. */
static bool repeats_last_trip(const Recogniser *recogniser) {
    const MatchList *now = &recogniser->matches, *last = &recogniser->last_matches;
    bool repeats = now->count == last->count;
    for (int i = 0; repeats && i < now->count; i++)
        repeats = now->items[i].earlier == last->items[i].node &&
                  now->items[i].role == last->items[i].role;
    return repeats;
}

static bool take_trip(Offer *offer) {
    Recogniser *recogniser = offer->recogniser;
    MatchList spare = recogniser->last_matches;
    recogniser->last_matches = recogniser->matches;
    recogniser->matches = spare;
    if (!match_iteration(recogniser, offer->kept, offer->obstacle))
        return false;
    if (!recogniser->loop) {
        list_numbers(recogniser);
        assign_places(offer);
        memset(recogniser->tables, 0, sizeof recogniser->tables);
        recogniser->rows.count = recogniser->trips = 0;
        recogniser->room = FIRST_ROOM;
        recogniser->taping_trip = 0;
        add_row(recogniser, true);
    } else if (!repeats_last_trip(recogniser)) {
        return false;
    }
    recogniser->has_new_body = add_row(recogniser, false) || !recogniser->loop;
    bool outgrows = recogniser->trips > recogniser->room;
    if (outgrows)
        recogniser->room = MAX_TRIPS;
    if (recogniser->has_new_body || outgrows) {
        offer->loop = build_loop(offer);
    } else {
        tabulate(recogniser, recogniser->trips - 1);
        offer->loop = builder_recount(offer->builder, recogniser->loop, recogniser->trips);
    }
    for (int place = 0; place < loop_width(offer->loop); place++)
        builder_final(offer->builder, offer->loop, place);
    return true;
}

/* The builder's arena serves one offer, and the recogniser's lasts. */
static bool take_trip_in_arenas(void *state, bk_error *error) {
    (void)error;
    Offer *offer = state;
    arena_join_run(&offer->builder->arena, &offer->recogniser->arena);
    return take_trip(offer);
}

bool recogniser_offer(Recogniser *recogniser, int count, Node *const *kept, const char *site,
                      Node **finals, Obstacle *obstacle) {
    *obstacle = (Obstacle){0};
    if (recogniser->tape.state == TAPE_PLAYING)
        tape_drop(&recogniser->tape);
    if (count == 0 || count != recogniser->kept_count)
        return false;
    Offer offer = {recogniser, kept, site, obstacle, &recogniser->builder, NULL};
    recogniser->builder.graph = recogniser->graph;
    bk_error ignored; /* without the memory for a loop, the iterations stay as they are */
    bool is_trip = arena_run(&recogniser->arena, take_trip_in_arenas, &offer, &ignored);
    for (int i = 0; is_trip && i < count; i++) {
        int place = recogniser->kept[i].place;
        finals[i] = node_retain(place == NOT_CARRIED ? kept[i] : offer.loop->finals[place]);
    }
    recogniser->loop = is_trip ? offer.loop : NULL;
    builder_reset(offer.builder);
    return is_trip;
}

static void release_kept(Recogniser *recogniser) {
    while (recogniser->kept_count > 0) {
        const Kept *kept = &recogniser->kept[--recogniser->kept_count];
        node_release(recogniser->graph, kept->node);
        node_release(recogniser->graph, kept->state);
    }
}

/* A state's own handles must move on before others move to it. False if some go round in a ring. */
static bool order_handles(Recogniser *recogniser) {
    const Kept *kept = recogniser->kept;
    bool has_moved[MAX_KEPT_IN_LOOP] = {0};
    int moved = 0, count = recogniser->kept_count;
    for (int before = -1; before < moved && moved < count;) {
        before = moved;
        for (int i = 0; i < count; i++) {
            bool is_ready = !has_moved[i];
            for (int k = 0; is_ready && k < count; k++)
                is_ready = has_moved[k] || kept[k].taped != kept[i].state ||
                           kept[k].state == kept[i].state;
            if (is_ready)
                recogniser->order[moved++] = i;
            has_moved[i] |= is_ready;
        }
    }
    return moved == count;
}

/* The references to the tape's nodes and to the loop's finals. */
static int64_t count_references(const Recogniser *recogniser) {
    int64_t references = tape_references(&recogniser->tape);
    for (int i = 0; i < recogniser->kept_count; i++)
        if (recogniser->kept[i].is_first && recogniser->kept[i].place != NOT_CARRIED)
            references += recogniser->kept[i].state->references;
    return references;
}

/* The matches are those of the trip that has just ended. */
static void cut_tape(Recogniser *recogniser, Node *const *states) {
    Tape *tape = &recogniser->tape;
    tape_cut(tape, recogniser->graph, &recogniser->matches, states);
    if (tape->state != TAPE_PLAYING)
        return;
    recogniser->tape_references = count_references(recogniser);
    for (int i = 0; i < recogniser->kept_count; i++) {
        Kept *kept = &recogniser->kept[i];
        bool is_carried = kept->place != NOT_CARRIED;
        kept->taped = is_carried ? tape->slots.items[kept->node->number].node : kept->state;
        recogniser->tape_references -= is_carried && kept->is_first ? kept->state->handles : 0;
    }
    if (!order_handles(recogniser))
        tape_drop(tape);
}

/* After a trip that did not come from the tape. */
static void tend_tape(Recogniser *recogniser, Node *const *states) {
    Tape *tape = &recogniser->tape;
    bool is_steady = recogniser->loop && !recogniser->has_new_body;
    if (is_steady && tape->state == TAPE_LISTENING) {
        recogniser->taping_trip = recogniser->trips + TAPING_PAUSE;
        cut_tape(recogniser, states);
    } else if (recogniser->loop && recogniser->trips > recogniser->taping_trip) {
        tape_listen(tape);
    } else {
        tape_drop(tape);
    }
}

void recogniser_advance(Recogniser *recogniser, int count, Node **kept, Node **states) {
    release_kept(recogniser);
    for (int i = 0; i < count; i++) {
        recogniser->kept[i].node = kept[i];
        recogniser->kept[i].state = states[i];
    }
    for (int i = 0; i < count; i++) {
        recogniser->kept[i].idle_references = states[i]->references - states[i]->handles;
        recogniser->kept[i].is_first = is_first_of_its_node(states, i);
    }
    recogniser->kept_count = count;
    recogniser->mark = recogniser->graph->serial;
    tend_tape(recogniser, states);
}

/* Nothing may refer to the trip or to the state before it, but the handles that are to move. */
static bool has_only_kept_handles(const Recogniser *recogniser, Node *const *kept) {
    int64_t others = count_references(recogniser) - recogniser->tape_references;
    for (int i = 0; i < recogniser->kept_count; i++) {
        const Kept *expected = &recogniser->kept[i];
        if (kept[i] != expected->taped)
            return false;
        others -= expected->is_first && expected->place != NOT_CARRIED ? kept[i]->handles : 0;
    }
    return others == 0;
}

/* False if any number is news. Most trips have the numbers of the one before. */
static bool add_taped_row(void *state, bk_error *error) {
    (void)error;
    Recogniser *recogniser = state;
    int count = recogniser->numbers.count;
    while (recogniser->rows.capacity < recogniser->rows.count + count) {
        int capacity = recogniser->rows.capacity;
        recogniser->rows.items = arena_grow(&recogniser->arena, recogniser->rows.items, capacity,
                                            &recogniser->rows.capacity, sizeof(uint64_t));
    }
    if (count == 0)
        return true;
    uint64_t *row = recogniser->rows.items + recogniser->rows.count;
    recogniser->rows.count += count;
    if (!recogniser->tape.has_taken_numbers) {
        memcpy(row, row - count, (size_t)count * sizeof *row);
        return true;
    }
    for (int i = 0; i < count; i++) {
        const TripNumber *number = &recogniser->numbers.items[i];
        row[i] = value_of(recogniser->tape.slots.items[number->match].node, number->axis);
        if (is_news(recogniser, row, i))
            return false;
    }
    return true;
}

bool recogniser_repeat(Recogniser *recogniser, int count, Node *const *kept) {
    Tape *tape = &recogniser->tape;
    if (tape->state != TAPE_PLAYING || tape->next != tape->end || count != recogniser->kept_count ||
        recogniser->trips == recogniser->room || !has_only_kept_handles(recogniser, kept))
        return false;
    bk_error ignored;
    if (!arena_run(&recogniser->arena, add_taped_row, recogniser, &ignored)) {
        recogniser->rows.count = recogniser->trips * recogniser->numbers.count;
        return false;
    }
    tabulate(recogniser, recogniser->trips++);
    recogniser->loop->inputs[LOOP_COUNT]->bits = (uint64_t)recogniser->trips;
    tape->next = tape->calls.items;
    tape->has_taken_numbers = false;
    return true;
}

bool recogniser_is_full(const Recogniser *recogniser) {
    return recogniser->trips == recogniser->room &&
           (recogniser->room == MAX_TRIPS || recogniser->is_slow ||
            recogniser->trips * recogniser->trip_work >= AMPLE_WORK);
}

void recogniser_forget(Recogniser *recogniser) {
    tape_drop(&recogniser->tape);
    release_kept(recogniser);
    recogniser->loop = NULL;
}

static bool is_in_use(const Recogniser *recogniser) {
    const Tape *tape = &recogniser->tape;
    if (tape->state == TAPE_PLAYING) {
        const Node *latest = tape->next > tape->calls.items ? tape->next[-1].node : NULL;
        return (latest && latest->handles > 0) ||
               count_references(recogniser) > recogniser->tape_references;
    }
    for (int i = 0; i < recogniser->kept_count; i++)
        if (node_is_pending(recogniser->kept[i].state) &&
            recogniser->kept[i].state->references > recogniser->kept[i].idle_references)
            return true;
    return false;
}

void recogniser_forget_if_idle(Recogniser *recogniser) {
    if (!is_in_use(recogniser))
        recogniser_forget(recogniser);
}

void recogniser_free(Recogniser *recogniser) {
    recogniser_forget(recogniser);
    tape_free(&recogniser->tape);
    builder_clear(&recogniser->builder);
    arena_free(&recogniser->arena);
}
