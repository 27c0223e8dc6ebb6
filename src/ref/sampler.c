/*
 * A demand is a node with a list of its elements. Meeting one asks for others, and if any of those
 * is not met yet, it is stacked above and the attempt is made again later. So nothing recurses.
 */
#include "ref/sampler.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/loop.h"
#include "graph/view.h"
#include "ref/elementwise.h"
#include "ref/folds.h"
#include "ref/random.h"
#include "ref/views.h"

/* In additions. */
enum { DEMAND_WORK = 100, INDEX_WORK = 8, GROUP_BYTES = 16 };

/* Indices with their hash, which most nodes pass on to their operands unchanged. */
typedef struct {
    Indices indices;
    Hash hash;
} Places;

struct Demand {
    const Node *node;
    int trip;
    Places at;
    const void *values; /* NULL until it is met */
};

typedef enum { MET, WAITING, FAILED } Outcome;

typedef struct {
    Sampler *sampler;
    const Node *node;
    Places at;
    void *values;
    bk_error *error;
} Attempt;

static Places places_of(int64_t count, const int64_t *items) {
    return (Places){{count, items}, hash_bytes(items, (size_t)count * sizeof *items)};
}

static int64_t *new_indices(Sampler *sampler, int64_t count) {
    sampler->work += count * INDEX_WORK;
    return ARENA_NEW(sampler->arena, int64_t, count);
}

static const void *element_at(const void *values, int64_t index, bk_dtype dtype) {
    return (const char *)values + (size_t)index * dtype_size(dtype);
}

/* The values if they are known. Otherwise NULL, and their demand is stacked. */
static const void *ask_on_trip(Sampler *sampler, const Node *node, int trip, Places at) {
    const int words[] = {node->number, node->open_loops ? trip : 0};
    Hash key = hash_extend(at.hash, words, sizeof words);
    int place = map_get(&sampler->known, key);
    if (place == MAP_ABSENT) {
        place = sampler->demands.count;
        LIST_PUSH(sampler->arena, sampler->demands, (Demand){node, words[1], at, NULL});
        map_put(sampler->arena, &sampler->known, key, place);
    }
    if (!sampler->demands.items[place].values)
        LIST_PUSH(sampler->arena, sampler->stack, place);
    return sampler->demands.items[place].values;
}

static const void *ask(Sampler *sampler, const Node *node, Places at) {
    return ask_on_trip(sampler, node, sampler->trip, at);
}

static Hash element_key(const Sampler *sampler, const Node *node, int64_t index) {
    const int64_t words[] = {node->number, node->open_loops ? sampler->trip : 0, index};
    return hash_bytes(words, sizeof words);
}

/* The same, but no element is computed twice. The views of a chain of stencils reach each by more
 * paths than could be followed. */
static const void *ask_singly(Sampler *sampler, const Node *node, Indices at) {
    if (!node_is_pending(node) || (sampler->is_loaded && sampler->is_loaded[node->number]))
        return ask(sampler, node, places_of(at.count, at.items));
    size_t size = dtype_size(node->dtype);
    int64_t *missing = new_indices(sampler, at.count), count = 0;
    for (int64_t i = 0; i < at.count; i++)
        if (map_get(&sampler->elements, element_key(sampler, node, at.items[i])) == MAP_ABSENT)
            missing[count++] = at.items[i];
    const void *found = count > 0 ? ask(sampler, node, places_of(count, missing)) : NULL;
    if (count > 0 && !found)
        return NULL;
    void *values = arena_allocate(sampler->arena, (size_t)at.count * size);
    for (int64_t i = 0, next = 0; i < at.count; i++) {
        Hash key = element_key(sampler, node, at.items[i]);
        int place = map_get(&sampler->elements, key);
        if (place == MAP_ABSENT) {
            place = sampler->bits.count;
            LIST_PUSH(sampler->arena, sampler->bits, 0);
            copy_element(sampler->bits.items + place, 0, found, next, size);
            map_put(sampler->arena, &sampler->elements, key, place);
        }
        next += next < count && missing[next] == at.items[i];
        copy_element(values, i, sampler->bits.items + place, 0, size);
    }
    return values;
}

/* Where an operand has the elements that stand at these places of a shape it is broadcast to. */
static Places broadcast_places(Sampler *sampler, const Node *operand, const bk_shape *shape,
                               Places at) {
    if (operand->count == shape_count(shape))
        return at;
    Strided strided = strided_broadcast(operand, NULL, shape);
    int64_t *items = new_indices(sampler, at.indices.count), position[BK_MAX_RANK];
    for (int64_t i = 0; operand->count > 1 && i < at.indices.count; i++) {
        find_position(shape, at.indices.items[i], position);
        items[i] = strided_index(&strided, position);
    }
    return places_of(at.indices.count, items);
}

/* Asks for the inputs from number `first` on. False if any has to be waited for. */
static bool ask_broadcast(const Attempt *attempt, int first, const void **operands) {
    const Node *node = attempt->node;
    bool has_all = true;
    for (int i = first; i < node->input_count; i++) {
        Places at = broadcast_places(attempt->sampler, node->inputs[i], &node->shape, attempt->at);
        operands[i] = ask(attempt->sampler, node->inputs[i], at);
        has_all &= operands[i] != NULL;
    }
    return has_all;
}

static Outcome try_pointwise(const Attempt *attempt) {
    const Node *node = attempt->node;
    int64_t count = attempt->at.indices.count;
    const void *operands[MAX_ARITY] = {0};
    if (!ask_broadcast(attempt, 0, operands))
        return WAITING;
    if (node->kind == NODE_ELEMENTWISE) {
        Op op = node->attributes.elementwise.op;
        attempt->sampler->work += count * op_infos[op].cost;
        ref_apply(op, node->attributes.elementwise.type, operands, attempt->values, count);
    } else if (node->kind == NODE_CAST) {
        ref_cast(node->inputs[0]->dtype, node->dtype, operands[0], attempt->values, count);
    } else { /* between equal types, as for a reshape, this copies */
        ref_bitcast(node->inputs[0]->dtype, node->dtype, operands[0], attempt->values, count);
    }
    return MET;
}

/* Each run of neighbours is a short draw of its own. */
static Outcome try_random(const Attempt *attempt) {
    const Node *node = attempt->node;
    static const int64_t only_element = 0;
    const void *words[3];
    for (int i = 0; i < COUNT_OF(words); i++)
        words[i] = ask(attempt->sampler, node->inputs[i], places_of(1, &only_element));
    if (!words[0] || !words[1] || !words[2])
        return WAITING;
    uint64_t first_group = *(const uint64_t *)words[2];
    Indices at = attempt->at.indices;
    int64_t size = (int64_t)dtype_size(node->dtype), per_group = GROUP_BYTES / size;
    Node part = *node;
    for (int64_t i = 0; i < at.count; i += part.count) {
        part.count = 1;
        while (i + part.count < at.count && at.items[i + part.count] == at.items[i] + part.count)
            part.count++;
        int64_t number = node->attributes.random.skip + at.items[i];
        uint64_t group = first_group + (uint64_t)(number / per_group);
        part.attributes.random.skip = (int32_t)(number % per_group);
        words[2] = &group;
        ref_random(&part, words, (char *)attempt->values + i * size);
        attempt->sampler->work +=
            (part.count + per_group) * random_cost(node->attributes.random.distribution);
    }
    return MET;
}

static int64_t locate_one(const Node *node, const void *const *operands, int64_t i, int64_t index) {
    Strided singles[MAX_VIEW_INPUTS];
    for (int k = 1; k < node->input_count; k++)
        singles[k] = (Strided){.elements = element_at(operands[k], i, node->inputs[k]->dtype)};
    int64_t position[BK_MAX_RANK];
    find_position(&node->shape, index, position);
    return ref_locate(node, singles, position);
}

static Outcome try_view(const Attempt *attempt) {
    const Node *node = attempt->node;
    Indices at = attempt->at.indices;
    const void *operands[MAX_VIEW_INPUTS] = {0};
    if (!ask_broadcast(attempt, 1, operands))
        return WAITING;
    int64_t *places = new_indices(attempt->sampler, at.count), inside = 0;
    int64_t *sources = new_indices(attempt->sampler, at.count);
    for (int64_t i = 0; i < at.count; i++) {
        places[i] = locate_one(node, operands, i, at.items[i]);
        if (places[i] != OUTSIDE) {
            sources[inside++] = places[i];
        } else if (node->attributes.view.edge != EDGE_FILL) {
            error_set(attempt->error, BK_ERROR_INDEX, "an index is out of range");
            return FAILED;
        }
    }
    const void *source = ask_singly(attempt->sampler, node->inputs[0], (Indices){inside, sources});
    for (int64_t i = 0, next = 0; source && i < at.count; i++) {
        bool fills = operands[1] && places[i] == OUTSIDE;
        copy_element(attempt->values, i, fills ? operands[1] : source, fills ? i : next++,
                     dtype_size(node->dtype));
    }
    return source ? MET : WAITING;
}

/* Which of an update's new values lands at an index, or OUTSIDE. */
static int64_t new_value_at(const Node *update, const int64_t *starts, int64_t index) {
    int64_t position[BK_MAX_RANK], strides[BK_MAX_RANK], found = 0;
    find_position(&update->shape, index, position);
    shape_strides(&update->inputs[1]->shape, strides);
    for (int axis = 0; axis < update->shape.rank; axis++) {
        const Coordinate *rule = &update->view->coordinates[axis];
        bool is_linear = rule->kind == COORDINATE_LINEAR;
        int64_t distance = position[axis] - starts[axis], step = is_linear ? rule->step : 1;
        if (distance % step != 0 || distance / step < 0 ||
            distance / step >= view_length(update, axis))
            return OUTSIDE;
        found += is_linear ? distance / step * strides[rule->from] : 0;
    }
    return found;
}

static Outcome try_update(const Attempt *attempt) {
    static const int64_t only_element = 0;
    Sampler *sampler = attempt->sampler;
    const Node *node = attempt->node;
    Indices at = attempt->at.indices;
    int64_t starts[BK_MAX_RANK];
    for (int axis = 0; axis < node->shape.rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        starts[axis] = rule->start;
        if (!rule->start_input)
            continue;
        const Node *input = node->inputs[rule->start_input];
        const void *start = ask(sampler, input, places_of(1, &only_element));
        if (!start)
            return WAITING;
        ref_cast(input->dtype, BK_I64, start, &starts[axis], 1);
        starts[axis] = view_clamp_start(node, axis, starts[axis]);
    }
    int64_t *places = new_indices(sampler, at.count), counts[2] = {0};
    int64_t *wanted[] = {new_indices(sampler, at.count), new_indices(sampler, at.count)};
    for (int64_t i = 0; i < at.count; i++) {
        places[i] = new_value_at(node, starts, at.items[i]);
        bool is_new = places[i] != OUTSIDE;
        wanted[is_new][counts[is_new]++] = is_new ? places[i] : at.items[i];
    }
    const void *sources[2];
    for (int k = 0; k < 2; k++)
        sources[k] = ask(sampler, node->inputs[k], places_of(counts[k], wanted[k]));
    if (!sources[0] || !sources[1])
        return WAITING;
    for (int64_t i = 0, taken[2] = {0}; i < at.count; i++) {
        bool is_new = places[i] != OUTSIDE;
        copy_element(attempt->values, i, sources[is_new], taken[is_new]++, dtype_size(node->dtype));
    }
    return MET;
}

/* A carried array or a final, which is what the trips so far have left. */
static Outcome try_state(const Attempt *attempt, int place, int trips) {
    const Node *loop = attempt->sampler->loop;
    const Node *source = trips == 0 ? loop_initial(loop, place) : loop_next(loop, place);
    const void *values = ask_on_trip(attempt->sampler, source, trips - 1, attempt->at);
    if (values)
        memcpy(attempt->values, values,
               (size_t)attempt->at.indices.count * dtype_size(source->dtype));
    return values ? MET : WAITING;
}

static Outcome try_trip(const Attempt *attempt) {
    uint32_t number = (uint32_t)attempt->node->inputs[0]->bits + (uint32_t)attempt->sampler->trip;
    for (int64_t i = 0; i < attempt->at.indices.count; i++)
        copy_element(attempt->values, i, &number, 0, sizeof number);
    return MET;
}

/* Where an operand has `count` terms, from number `first`, of each of some rows. */
static Places term_places(Sampler *sampler, const Node *node, const Node *operand, Indices rows,
                          int64_t first, int64_t count) {
    bk_shape whole = node_reduced_shape(node);
    Strided strided = strided_broadcast(operand, NULL, &whole);
    strided = strided_move_last(&strided, node->attributes.reduce.axes);
    int64_t *items = new_indices(sampler, rows.count * count), position[BK_MAX_RANK];
    for (int64_t row = 0; row < rows.count && count > 0; row++) {
        find_position(&strided.shape, rows.items[row] * node_term_count(node) + first, position);
        for (int64_t i = 0; i < count; i++) {
            items[row * count + i] = strided_index(&strided, position);
            advance_position(&strided.shape, position);
        }
    }
    return places_of(rows.count * count, items);
}

static uint64_t block_total(const Node *node, const void *const *operands, int64_t first,
                            int64_t count) {
    const void *b = node->input_count == 2 ? element_at(operands[1], first, node->dtype) : NULL;
    return ref_block_total(node->attributes.reduce.fold, node->dtype,
                           element_at(operands[0], first, node->dtype), b, count);
}

static bool can_afford(const Sampler *sampler, double work, bk_error *error) {
    return (double)sampler->work + work <= (double)sampler->work_limit ||
           FAIL(error, BK_ERROR_ARGUMENT, "a sample would take too long");
}

static Outcome try_reduce(const Attempt *attempt) {
    Sampler *sampler = attempt->sampler;
    const Node *node = attempt->node;
    Indices rows = attempt->at.indices;
    int64_t terms = node_term_count(node), blocks = divide_up(terms, FOLD_BLOCK);
    if (!can_afford(sampler, (double)rows.count * (double)terms * INDEX_WORK, attempt->error))
        return FAILED;
    const void *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++)
        operands[i] = ask(sampler, node->inputs[i],
                          term_places(sampler, node, node->inputs[i], rows, 0, terms));
    if (!operands[0] || !operands[node->input_count - 1])
        return WAITING;

    uint64_t *totals = ARENA_NEW(sampler->arena, uint64_t, blocks);
    for (int64_t row = 0; row < rows.count; row++) {
        for (int64_t first = 0; first < terms; first += FOLD_BLOCK) {
            uint64_t total = block_total(node, operands, row * terms + first,
                                         min_i64(FOLD_BLOCK, terms - first));
            copy_element(totals, first / FOLD_BLOCK, &total, 0, dtype_size(node->dtype));
        }
        uint64_t total = ref_row_total(node->attributes.reduce.fold, node->dtype, totals, blocks);
        copy_element(attempt->values, row, &total, 0, dtype_size(node->dtype));
    }
    sampler->work += rows.count * DEMAND_WORK;
    return MET;
}

/* A slice's entry in SPARSE_SLICES, and the next one's. */
typedef struct {
    int64_t values, columns, next_values, next_columns;
} Slice;

static int64_t slice_width(const Slice *slice) {
    return slice->next_values - slice->values;
}

static bool is_banded(const Slice *slice) {
    return slice->next_columns - slice->columns == slice_width(slice);
}

static const Slice *ask_slices(const Attempt *attempt, Indices rows) {
    enum { WORDS = sizeof(Slice) / sizeof(int64_t) };
    int64_t *items = new_indices(attempt->sampler, rows.count * WORDS);
    for (int64_t i = 0; i < rows.count * WORDS; i++)
        items[i] = rows.items[i / WORDS] / SPARSE_SLICE * 2 + i % WORDS;
    return ask(attempt->sampler, attempt->node->inputs[SPARSE_SLICES],
               places_of(rows.count * WORDS, items));
}

static const int32_t *ask_columns(const Attempt *attempt, Indices rows, const Slice *slices,
                                  int64_t entries) {
    int64_t *items = new_indices(attempt->sampler, entries), *next = items;
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t k = 0; k < slice_width(&slices[i]); k++)
            *next++ = slices[i].columns +
                      (is_banded(&slices[i]) ? k : k * SPARSE_SLICE + rows.items[i] % SPARSE_SLICE);
    return ask(attempt->sampler, attempt->node->inputs[SPARSE_COLUMNS], places_of(entries, items));
}

/* Asks for each row's values and their factors, one row after another, and notes where
 * each ends. */
static bool ask_entries(const Attempt *attempt, const void **operands, int64_t *ends) {
    Indices at = attempt->at.indices;
    int64_t breadth = attempt->node->count / attempt->node->shape.dims[0];
    int64_t *row_of = new_indices(attempt->sampler, at.count);
    for (int64_t i = 0; i < at.count; i++)
        row_of[i] = at.items[i] / breadth;
    Indices rows = {at.count, row_of};
    const Slice *slices = ask_slices(attempt, rows);
    int64_t room = 0, count = 0;
    for (int64_t i = 0; slices && i < rows.count; i++)
        room += slice_width(&slices[i]);
    const int32_t *columns = slices ? ask_columns(attempt, rows, slices, room) : NULL;
    if (!columns)
        return false;
    int64_t *values = new_indices(attempt->sampler, room);
    int64_t *factors = new_indices(attempt->sampler, room);
    for (int64_t i = 0; i < rows.count; columns += slice_width(&slices[i]), ends[i++] = count) {
        int64_t row = rows.items[i], shift = is_banded(&slices[i]) ? row : 0;
        for (int64_t k = 0; k < slice_width(&slices[i]) && columns[k] + shift >= 0; k++) {
            values[count] = (slices[i].values + k) * SPARSE_SLICE + row % SPARSE_SLICE;
            factors[count++] = (columns[k] + shift) * breadth + at.items[i] % breadth;
        }
    }
    Node *const *inputs = attempt->node->inputs;
    operands[0] = ask(attempt->sampler, inputs[SPARSE_VALUES], places_of(count, values));
    operands[1] = ask(attempt->sampler, inputs[SPARSE_VECTOR], places_of(count, factors));
    return operands[0] && operands[1];
}

static Outcome try_sparse_rows(const Attempt *attempt) {
    bk_dtype dtype = attempt->node->dtype;
    const void *operands[2];
    int64_t *ends = new_indices(attempt->sampler, attempt->at.indices.count);
    if (!ask_entries(attempt, operands, ends))
        return WAITING;
    for (int64_t i = 0, start = 0; i < attempt->at.indices.count; start = ends[i++]) {
        uint64_t total = ref_block_total(FOLD_CHAIN, dtype, element_at(operands[0], start, dtype),
                                         element_at(operands[1], start, dtype), ends[i] - start);
        total = ref_row_total(FOLD_CHAIN, dtype, &total, 1);
        copy_element(attempt->values, i, &total, 0, dtype_size(dtype));
    }
    return MET;
}

static Outcome try_node(const Attempt *attempt) {
    Sampler *sampler = attempt->sampler;
    const Node *node = attempt->node;
    Indices at = attempt->at.indices;
    if (at.count == 0)
        return MET;
    bool is_loaded = sampler->is_loaded && sampler->is_loaded[node->number];
    NodeKind kind = is_loaded ? NODE_DATA : node->kind;
    switch (kind) {
    case NODE_DATA:
        return sampler->load(sampler->state, node, at, attempt->values, attempt->error) ? MET
                                                                                        : FAILED;
    case NODE_CONSTANT:
        for (int64_t i = 0; i < at.count; i++)
            copy_element(attempt->values, i, &node->bits, 0, dtype_size(node->dtype));
        return MET;
    case NODE_IOTA:
        ref_cast(BK_I64, node->dtype, at.items, attempt->values, at.count);
        return MET;
    case NODE_RANDOM:
        return try_random(attempt);
    case NODE_VIEW:
        return try_view(attempt);
    case NODE_REDUCE:
        return try_reduce(attempt);
    case NODE_SPARSE_ROWS:
        return try_sparse_rows(attempt);
    CASE_POINTWISE:
    case NODE_RESHAPE:
        return try_pointwise(attempt);
    case NODE_UPDATE:
        return try_update(attempt);
    case NODE_FINAL:
        sampler->loop = node->inputs[0];
        return try_state(attempt, node->attributes.final.place, (int)loop_count(sampler->loop));
    case NODE_CARRIED:
        return try_state(attempt, loop_place(sampler->loop, node), sampler->trip);
    case NODE_TRIP:
        return try_trip(attempt);
    case NODE_FAILED:
    case NODE_PRIMITIVE:
    case NODE_LOOP:
    CASE_OPAQUE:
        break;
    }
    error_set(attempt->error, BK_ERROR_ARGUMENT, "a node of kind %d cannot be sampled", (int)kind);
    return FAILED;
}

static bool meet_stacked(Sampler *sampler, bk_error *error) {
    while (sampler->stack.count > 0) {
        int place = sampler->stack.items[sampler->stack.count - 1];
        Demand demand = sampler->demands.items[place];
        if (demand.values) {
            sampler->stack.count--;
            continue;
        }
        int64_t count = demand.at.indices.count;
        sampler->work += DEMAND_WORK + count;
        sampler->trip = demand.trip;
        void *values =
            arena_allocate(sampler->arena, (size_t)count * dtype_size(demand.node->dtype));
        Outcome outcome = can_afford(sampler, 0, error)
                              ? try_node(&(Attempt){sampler, demand.node, demand.at, values, error})
                              : FAILED;
        if (outcome == FAILED) {
            sampler->stack.count = 0;
            return false;
        }
        if (outcome == MET)
            sampler->demands.items[place].values = values;
    }
    return true;
}

static const void *obtain(Sampler *sampler, const Node *node, Places at, bk_error *error) {
    ask(sampler, node, at);
    return meet_stacked(sampler, error) ? ask(sampler, node, at) : NULL;
}

const void *ref_sample(Sampler *sampler, const Node *node, Indices at, bk_error *error) {
    return obtain(sampler, node, places_of(at.count, at.items), error);
}

bool ref_sample_block(Sampler *sampler, const Node *node, int64_t row, int64_t block,
                      uint64_t *total, bk_error *error) {
    int64_t first = block * FOLD_BLOCK, count = min_i64(FOLD_BLOCK, node_term_count(node) - first);
    const void *operands[2] = {0};
    for (int i = 0; i < node->input_count; i++) {
        Places at = term_places(sampler, node, node->inputs[i], (Indices){1, &row}, first, count);
        operands[i] = obtain(sampler, node->inputs[i], at, error);
        if (!operands[i])
            return false;
    }
    *total = block_total(node, operands, 0, count);
    return true;
}
