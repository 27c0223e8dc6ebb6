/*
 * Any rows of any node. A window on a view is a view of a window on its source, so the pads, rolls
 * and slices of a stencil come down to a few rows from each neighbour, and still fuse.
 */
#include "base/numbers.h"
#include "shard/lowering.h"

static bk_rows own_share(const Lowering *lowering, Shares shares) {
    return shares[lowering->sharding->rank];
}

static Node *local_of(Lowering *lowering, Node *node) {
    if (node->spread == SPREAD_WHOLE)
        return node;
    const Note *note = note_of(lowering, node);
    lowering->stage = (int)max_i64(lowering->stage, note->stage);
    return note->local;
}

static Node *window_on_shards(Lowering *lowering, Node *node, Shares wanted) {
    Node *piece = local_of(lowering, node);
    int stage = lowering->stage, round = lowering->stage = note_of(lowering, node)->stage;
    Node *rows = redistribute(lowering, rows_of_piece(&lowering->call, piece, &node->shape),
                              owned_shares(lowering, node->shape.dims[0]), wanted);
    /* The rows that leave are computed apart and first, and the rest while those travel. */
    if (rows && lowering->stage > round)
        LIST_PUSH(&lowering->arena, lowering->tasks,
                  (Task){TASK_STORE, .round = round, .node = piece});
    lowering->stage = (int)max_i64(lowering->stage, stage);
    return rows;
}

Node *lower_rows(Lowering *lowering, Node *node, Shares wanted) {
    if (node->spread != SPREAD_SHARDED)
        return slice_rows(&lowering->call, local_of(lowering, node), own_share(lowering, wanted));
    return note_of(lowering, node)->views ? lower_rearranged(lowering, node, wanted)
                                          : window_on_shards(lowering, node, wanted);
}

Node *lower_whole(Lowering *lowering, Node *node) {
    if (node->spread != SPREAD_SHARDED)
        return local_of(lowering, node);
    return lower_rows(lowering, node, equal_shares(lowering, (bk_rows){0, node->shape.dims[0]}));
}

Node *lower_piece(Lowering *lowering, Node *node) {
    if (node->spread == SPREAD_SHARDED && note_of(lowering, node)->local)
        return local_of(lowering, node);
    int stage = lowering->stage;
    lowering->stage = 0;
    Node *rows = lower_rows(lowering, node, owned_shares(lowering, node->shape.dims[0]));
    Node *piece = piece_of_rows(&lowering->call, rows, &node->shape);
    if (node->spread == SPREAD_SHARDED) {
        note_of(lowering, node)->local = piece;
        note_of(lowering, node)->stage = lowering->stage;
    }
    lowering->stage = (int)max_i64(lowering->stage, stage);
    return piece;
}

Node *lower_operand(Lowering *lowering, Node *operand, const bk_shape *shape, Shares wanted) {
    return shares_rows(operand, shape) ? lower_rows(lowering, operand, wanted)
                                       : lower_whole(lowering, operand);
}

Shares covering_rows(Lowering *lowering, Shares units, int64_t per_row) {
    bk_rows *rows = new_shares(lowering);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        if (row_count(units[rank]))
            rows[rank] =
                (bk_rows){units[rank].first / per_row, divide_up(units[rank].end, per_row)};
    return rows;
}

Node *cut_units(Lowering *lowering, Node *rows, bk_rows units, int64_t per_row, int64_t columns) {
    Call *call = &lowering->call;
    if (call_failed(call))
        return NULL;
    int64_t first = units.first % per_row;
    return slice_rows(call, build_reshape(call, rows, &BK_SHAPE(rows->count / columns, columns)),
                      (bk_rows){first, first + row_count(units)});
}

static Node *lower_reshape(Lowering *lowering, Node *node, Shares wanted) {
    Node *source = node->inputs[0];
    bk_shape shape = with_rows(node->shape, row_count(own_share(lowering, wanted)));
    if (source->shape.rank > 0 && source->shape.dims[0] == node->shape.dims[0])
        return build_reshape(&lowering->call, lower_rows(lowering, source, wanted), &shape);
    bk_rows *elements = new_shares(lowering);
    int64_t size = row_elements(&node->shape), source_size = row_elements(&source->shape);
    for (int rank = 0; rank < lowering->sharding->ranks; rank++)
        elements[rank] = (bk_rows){wanted[rank].first * size, wanted[rank].end * size};
    Node *rows = lower_rows(lowering, source, covering_rows(lowering, elements, source_size));
    return build_reshape(&lowering->call,
                         cut_units(lowering, rows, own_share(lowering, elements), source_size, 1),
                         &shape);
}

/* The coordinates that some rows of a view reach on its source's first axis, edges aside. */
static bk_rows reach_of(const Node *view, bk_rows rows) {
    const Coordinate *rule = &view->view->coordinates[0];
    if (rule->kind == COORDINATE_FIXED)
        return (bk_rows){rule->start, rule->start + 1};
    int64_t a = rule->start + rule->step * rows.first,
            b = rule->start + rule->step * (rows.end - 1);
    return (bk_rows){min_i64(a, b), max_i64(a, b) + 1};
}

/* Rows of a source, within which a view's edge does what it would in the whole. */
typedef struct {
    bk_rows rows;
    bk_rows wrapped; /* more rows, to follow those */
    int64_t origin;  /* the coordinate of the first */
} Window;

static Window window_for(bk_rows reach, Edge edge, int64_t extent) {
    if (edge == EDGE_WRAP && row_count(reach) < extent) {
        int64_t first = reach.first - divide_down(reach.first, extent) * extent;
        int64_t end = first + row_count(reach);
        return (Window){{first, min_i64(end, extent)}, {0, max_i64(end - extent, 0)}, reach.first};
    }
    if (edge == EDGE_WRAP)
        reach = (bk_rows){0, extent};
    if (edge == EDGE_REFLECT && (reach.first < 0 || reach.end > extent))
        reach = (bk_rows){min_i64(reach.first, 2 * extent - 2 - max_i64(reach.end - 1, 0)),
                          max_i64(reach.end, 1 - reach.first)};
    bk_rows rows = {max_i64(reach.first, 0), min_i64(reach.end, extent)};
    if (row_count(rows) <= 0 && edge == EDGE_CLAMP)
        rows = reach.first < 0 ? (bk_rows){0, 1} : (bk_rows){extent - 1, extent};
    return row_count(rows) > 0 ? (Window){.rows = rows, .origin = rows.first} : (Window){0};
}

/* The part of a view's source that this rank needs, whose first row has the coordinate `origin`. */
static Node *lower_source(Lowering *lowering, Node *view, Shares wanted, int64_t *origin) {
    Node *source = view->inputs[0];
    const Coordinate *rule = &view->view->coordinates[0];
    *origin = 0;
    if (source->spread != SPREAD_SHARDED || rule->kind == COORDINATE_INDEXED ||
        (rule->kind == COORDINATE_LINEAR && rule->from != 0))
        return lower_whole(lowering, source);

    bk_rows *rows = new_shares(lowering), *wrapped = new_shares(lowering);
    bool any_wraps = false;
    for (int rank = 0; rank < lowering->sharding->ranks; rank++) {
        if (!row_count(wanted[rank]))
            continue;
        Window window = window_for(reach_of(view, wanted[rank]), view->attributes.view.edge,
                                   source->shape.dims[0]);
        rows[rank] = window.rows;
        wrapped[rank] = window.wrapped;
        any_wraps |= row_count(window.wrapped) > 0;
        if (rank == lowering->sharding->rank)
            *origin = window.origin;
    }
    Node *parts[2] = {lower_rows(lowering, source, rows)};
    if (!any_wraps)
        return parts[0];
    parts[1] = lower_rows(lowering, source, wrapped);
    return build_concatenate(&lowering->call, 0, COUNT_OF(parts), parts);
}

/* The rules of a view or an update, for a window that starts at row `first` of what they map. */
static ViewSpec shifted_rules(const Node *node, int64_t first, int64_t origin) {
    ViewSpec spec = {0};
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        Coordinate rule = node->view->coordinates[axis];
        if (rule.kind == COORDINATE_LINEAR && rule.from == 0)
            rule.start += rule.step * first;
        rule.start -= axis == 0 ? origin : 0;
        spec.coordinates[axis] = rule;
    }
    return spec;
}

static Node *lower_view(Lowering *lowering, Node *node, Shares wanted) {
    if (!wanted)
        wanted = equal_shares(lowering, (bk_rows){0, 1});
    bk_rows rows = own_share(lowering, wanted);
    int64_t origin;
    Node *source = lower_source(lowering, node, wanted, &origin);
    ViewSpec spec = shifted_rules(node, rows.first, origin);
    spec.shape = with_rows(node->shape, row_count(rows));
    spec.edge = node->attributes.view.edge;
    if (spec.edge == EDGE_FILL)
        spec.fill = lower_operand(lowering, node->inputs[1], &node->shape, wanted);
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        Coordinate *rule = &spec.coordinates[axis];
        if (rule->kind != COORDINATE_INDEXED)
            continue;
        spec.indices[axis] =
            lower_operand(lowering, node->inputs[rule->from], &node->shape, wanted);
        rule->from = (int16_t)axis;
    }
    lowering->call.site = node->site;
    Node *view = build_view(&lowering->call, source, &spec);
    if (view && view != source && view->kind == NODE_VIEW)
        view->view->complaint = node->view->complaint;
    return view;
}

Node *lower_rearranged(Lowering *lowering, Node *node, Shares wanted) {
    return (node->kind == NODE_VIEW ? lower_view : lower_reshape)(lowering, node, wanted);
}

/* Which of `count` rows of values land in `owned`, by a linear rule. */
static bk_rows landing_rows(const Coordinate *rule, int64_t count, bk_rows owned) {
    int64_t step = rule->step < 0 ? -rule->step : rule->step;
    int64_t nearest = rule->step < 0 ? rule->start - (owned.end - 1) : owned.first - rule->start;
    bk_rows rows = {max_i64(-divide_down(-nearest, step), 0),
                    min_i64(divide_down(nearest + row_count(owned) - 1, step) + 1, count)};
    return row_count(rows) > 0 ? rows : (bk_rows){0, 0};
}

Node *lower_update(Lowering *lowering, Node *node) {
    const Coordinate *rule = &node->view->coordinates[0];
    Shares owned = owned_shares(lowering, node->shape.dims[0]);
    bk_rows mine = own_share(lowering, owned), landed = {0, 1};
    Node *base = lower_rows(lowering, node->inputs[0], owned), *values;
    if (rule->kind == COORDINATE_FIXED) {
        values = lower_whole(lowering, node->inputs[1]);
        landed.end = rule->start >= mine.first && rule->start < mine.end;
    } else {
        bk_rows *wanted = new_shares(lowering);
        for (int rank = 0; rank < lowering->sharding->ranks; rank++)
            wanted[rank] = landing_rows(rule, node->inputs[1]->shape.dims[0], owned[rank]);
        values = lower_rows(lowering, node->inputs[1], wanted);
        landed = own_share(lowering, wanted);
    }
    ViewSpec place = shifted_rules(node, landed.first, mine.first);
    return row_count(landed) ? build_update(&lowering->call, base, values, &place) : base;
}
