/*
 * Equal extents stay equal, and near ones stay as near, since a kernel's text depends on such
 * coincidences. The rest is guesswork, and a guess that breaks a rule of the graph is thrown away.
 */
#include "verify/resize.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "graph/view.h"
#include "verify/primitives/checks.h"

enum { MAX_EXTENTS = 64, NEAR = 8, LARGEST_KEPT = 20000, TILE = 128, PACK = 4 };

static const int64_t class_floors[SIZE_CLASSES] = {66000, 9000, 4100, 1030, 520,
                                                   260,   130,  66,   17,   5};

/* In ascending order of `before`. */
typedef struct {
    struct {
        int64_t before, after;
    } items[MAX_EXTENTS];
    int count;
} Extents;

static int place_of(const Extents *extents, int64_t extent) {
    int place = 0;
    while (place < extents->count && extents->items[place].before < extent)
        place++;
    return place;
}

static bool is_listed(const Extents *extents, int place, int64_t extent) {
    return place < extents->count && extents->items[place].before == extent;
}

static int64_t new_extent(const Extents *extents, int64_t extent) {
    int place = place_of(extents, extent);
    return is_listed(extents, place, extent) ? extents->items[place].after : extent;
}

static void list_extents(Extents *extents, const bk_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->dims[axis];
        int place = place_of(extents, extent);
        if (extent < 2 || extents->count == MAX_EXTENTS || is_listed(extents, place, extent))
            continue;
        for (int i = extents->count++; i > place; i--)
            extents->items[i] = extents->items[i - 1];
        extents->items[place].before = extent;
    }
}

static int64_t draw_extent(int64_t before, int classes, Rng *rng) {
    if (before <= LARGEST_KEPT && rng_one_in(rng, before <= NEAR ? 2 : 5))
        return before;
    int64_t floor = class_floors[rng_below(rng, classes)];
    int64_t extent = floor + rng_below(rng, floor / 2);
    if (rng_one_in(rng, 4))
        return extent;
    if (before % PACK == 0 && rng_one_in(rng, 2)) /* as many whole tiles */
        return round_up(floor - PACK, min_i64(before & -before, TILE));
    return round_up(extent, PACK) + before % PACK;
}

/* The grids of a multigrid sweep stay in proportion. 0 if the extent is not about twice another. */
static int64_t doubled_extent(const Extents *extents, int place, int64_t longest_component) {
    for (int i = 0; i < place; i++) {
        int64_t excess = extents->items[place].before - 2 * extents->items[i].before;
        if (llabs(excess) <= NEAR && extents->items[i].before > longest_component)
            return 2 * extents->items[i].after + excess;
    }
    return 0;
}

/* A sweep spells its short axes out, so those stay as they are. */
static void draw_extents(Extents *extents, int64_t longest_component, int classes, Rng *rng) {
    int64_t near = rng_one_in(rng, 4) ? 0 : NEAR;
    for (int i = 0; i < extents->count; i++) {
        int64_t before = extents->items[i].before, *after = &extents->items[i].after;
        int64_t gap = i > 0 ? before - extents->items[i - 1].before : INT64_MAX;
        if (before <= longest_component)
            *after = before;
        else if (gap <= (longest_component ? NEAR : near))
            *after = extents->items[i - 1].after + gap;
        else if (!longest_component || !(*after = doubled_extent(extents, i, longest_component)))
            *after = draw_extent(before, classes, rng);
    }
}

/* Where an axis of `joined` is several of `split`, its new extent is their product. */
static void join_axes(Extents *extents, const bk_shape *joined, const bk_shape *split) {
    int64_t passed = 1;
    for (int axis = 0; axis < joined->rank; passed *= joined->dims[axis++]) {
        int64_t before = 1, after = 1, skipped = 1;
        for (int part = 0; part < split->rank && before < joined->dims[axis]; part++) {
            if (skipped < passed) {
                skipped *= split->dims[part];
                continue;
            }
            before *= split->dims[part];
            after = min_i64(after * min_i64(new_extent(extents, split->dims[part]), WHOLE_WORK),
                            WHOLE_WORK);
        }
        int place = place_of(extents, before);
        if (skipped == passed && before == joined->dims[axis] && is_listed(extents, place, before))
            extents->items[place].after = after;
    }
}

static void choose_extents(Extents *extents, const Problem *problem, int classes, Rng *rng) {
    for (int i = 0; i < problem->nodes.count; i++)
        list_extents(extents, &problem->nodes.items[i]->shape);
    draw_extents(extents, problem->form.longest_component, classes, rng);
    for (int i = 0; i < problem->nodes.count; i++) {
        const Node *node = problem->nodes.items[i];
        if (node->kind != NODE_RESHAPE || node->count == 0)
            continue;
        join_axes(extents, &node->shape, &node->inputs[0]->shape);
        join_axes(extents, &node->inputs[0]->shape, &node->shape);
    }
}

/* False if it is too large to count. */
static bool set_shape(Node *node, bk_shape shape) {
    double count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (double)shape.dims[axis];
    node->shape = shape;
    node->count = count <= WHOLE_WORK ? shape_count(&shape) : 0;
    return count <= WHOLE_WORK;
}

static bool resize_matrix(const Node *product) {
    int64_t slices = divide_up(product->shape.dims[0], SPARSE_SLICE);
    bk_shape entries = {1, {slices * SPARSE_SLICE * SMALL_SPARSE_WIDTH}};
    for (int i = SPARSE_SLICES; i <= SPARSE_VALUES; i++)
        if (product->inputs[i]->kind != NODE_DATA)
            return false;
    return set_shape(product->inputs[SPARSE_SLICES], (bk_shape){2, {slices + 1, 2}}) &&
           set_shape(product->inputs[SPARSE_COLUMNS], entries) &&
           set_shape(product->inputs[SPARSE_VALUES], entries);
}

/* A start near either end of its axis, or near an extent, stays so. Others keep
 * their proportion. */
static int64_t move_start(const Extents *extents, int64_t start, int64_t extent) {
    int64_t size = llabs(start), moved = size;
    int place = place_of(extents, size - NEAR);
    if (size > NEAR && place < extents->count && extents->items[place].before <= size + NEAR)
        moved += extents->items[place].after - extents->items[place].before;
    else if (size > NEAR && size < extent)
        moved = (int64_t)((double)size / (double)extent * (double)new_extent(extents, extent));
    return start < 0 ? -moved : moved;
}

static bool move_starts(Node *view, const Node *original, const Extents *extents) {
    const bk_shape *source = &original->inputs[0]->shape;
    for (int axis = 0; axis < source->rank; axis++) {
        Coordinate *rule = &view->view->coordinates[axis];
        if (rule->kind == COORDINATE_INDEXED)
            continue;
        Range starts = view_starts(view, axis);
        if (starts.low > starts.high)
            return false;
        if (rule->start_input)
            continue;
        rule->start =
            move_start(extents, original->view->coordinates[axis].start, source->dims[axis]);
        Edge edge = view->attributes.view.edge;
        if (edge == EDGE_NONE || edge == EDGE_ERROR || view_start_moves(view, axis))
            rule->start = view_clamp_start(view, axis, rule->start);
    }
    return true;
}

/* Equal extents see to the rules of broadcasting. These are the others. */
static bool is_sound(const Node *node, const Node *original) {
    switch (node->kind) {
    case NODE_RESHAPE:
        return node->count == node->inputs[0]->count;
    case NODE_REDUCE:
        return node_is_long_reduction(node) == node_is_long_reduction(original);
    case NODE_PRIMITIVE:
        return !checks_of(node)->is_sound || checks_of(node)->is_sound(node);
    CASE_LEAF:
    CASE_POINTWISE:
    case NODE_IOTA:
    case NODE_RANDOM:
    case NODE_VIEW:
    case NODE_SPARSE_ROWS:
    case NODE_UPDATE:
    CASE_LOOP:
    CASE_OPAQUE:
        break;
    }
    return true;
}

/* A sparse matrix's arrays have shapes of their own. */
static bool *find_exempt(const Problem *problem) {
    bool *is_exempt = ARENA_NEW(problem->arena, bool, problem->number_count);
    for (int n = 0; n < problem->nodes.count; n++) {
        const Node *node = problem->nodes.items[n];
        for (int i = SPARSE_SLICES; node->kind == NODE_SPARSE_ROWS && i <= SPARSE_VALUES; i++)
            is_exempt[node->inputs[i]->number] = true;
    }
    return is_exempt;
}

static bool uses_exempt(const Node *node, const bool *is_exempt) {
    bool uses = false;
    for (int i = node->kind == NODE_SPARSE_ROWS ? SPARSE_VECTOR : 0; i < node->input_count; i++)
        uses |= is_exempt[node->inputs[i]->number];
    return uses;
}

bool problem_resize(Problem *copy, const Problem *original, int classes, Rng *rng) {
    Extents extents = {0};
    choose_extents(&extents, original, classes, rng);
    const bool *is_exempt = find_exempt(original);
    for (int i = 0; i < copy->nodes.count; i++) {
        Node *node = copy->nodes.items[i];
        const Node *model = original->nodes.items[i];
        bk_shape shape = model->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = new_extent(&extents, shape.dims[axis]);
        if (is_exempt[node->number])
            continue;
        if (!set_shape(node, shape) || !is_sound(node, model) || uses_exempt(node, is_exempt) ||
            (node_has_view(node) && !move_starts(node, model, &extents)) ||
            (node->kind == NODE_SPARSE_ROWS && !resize_matrix(node)))
            return false;
    }
    return true;
}
