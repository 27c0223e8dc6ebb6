#include "codegen/sweep/mesh.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "graph/view.h"

static bool is_member(const Fusion *fusion, const Node *node) {
    for (int i = 0; i < fusion->members.count; i++)
        if (fusion->members.items[i].node == node)
            return true;
    return false;
}

static bool is_loaded(const Fusion *fusion, const Node *node) {
    return fusion->is_stored[node->number] && !is_member(fusion, node);
}

static void list_nodes(Mesh *mesh, const Fusion *fusion, Arena *arena) {
    for (int i = 0; i < fusion->members.count; i++)
        mesh->node_count =
            (int)max_i64(mesh->node_count, fusion->members.items[i].node->number + 1);
    mesh->nodes = ARENA_NEW(arena, const Node *, mesh->node_count);
    for (int i = 0; i < fusion->members.count; i++)
        mesh->nodes[fusion->members.items[i].node->number] = fusion->members.items[i].node;
    for (int n = mesh->node_count - 1; n >= 0; n--) {
        const Node *node = mesh->nodes[n];
        for (int k = 0; node && !is_loaded(fusion, node) && k < node->input_count; k++)
            mesh->nodes[node->inputs[k]->number] = node->inputs[k];
    }
}

/* A bad index is an error even where nothing looks, and a sweep makes the trips of one loop only.
 */
static bool has_unsuited_node(const Mesh *mesh, const Fusion *fusion) {
    const Node *own_trip = fusion->loop ? fusion->loop->inputs[LOOP_TRIP] : NULL;
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        if (node && ((node->kind == NODE_TRIP && node != own_trip) ||
                     (node->kind == NODE_CARRIED && node->inputs[0] != own_trip) ||
                     (node_checks_indices(node) && !is_loaded(fusion, node))))
            return true;
    }
    return false;
}

static bool has_plain_inputs(const Mesh *mesh, const Node *node) {
    for (int k = 0; k < node->input_count; k++)
        if (!mesh->is_plain[node->inputs[k]->number])
            return false;
    return true;
}

static bool may_be_plain(const Mesh *mesh, const Fusion *fusion, const Node *node) {
    if (node->kind == NODE_CARRIED)
        return node->count == 1 && !loop_walks(fusion->loop, loop_place(fusion->loop, node));
    if (is_loaded(fusion, node) || node->kind == NODE_TRIP)
        return true;
    return !is_member(fusion, node) && node_suits_a_trip(node) && node->kind != NODE_UPDATE &&
           has_plain_inputs(mesh, node);
}

/* A carried number, such as the time, is plain if its next value is. */
static void find_plain(Mesh *mesh, const Fusion *fusion, Arena *arena) {
    const Node *loop = fusion->loop;
    bool *is_ruled_out = ARENA_NEW(arena, bool, mesh->node_count);
    mesh->is_plain = ARENA_NEW(arena, bool, mesh->node_count);
    for (bool has_changed = true; has_changed;) {
        for (int n = 0; n < mesh->node_count; n++)
            mesh->is_plain[n] =
                mesh->nodes[n] && !is_ruled_out[n] && may_be_plain(mesh, fusion, mesh->nodes[n]);
        has_changed = false;
        for (int place = 0; loop && place < loop_width(loop); place++) {
            int carried = loop_carried(loop, place)->number;
            if (mesh->is_plain[carried] && !(mesh->is_plain[loop_next(loop, place)->number] &&
                                             mesh->is_plain[loop_initial(loop, place)->number]))
                has_changed = is_ruled_out[carried] = true;
        }
    }
}

static bool has_moving_start(const Node *view) {
    for (int axis = 0; axis < view->inputs[0]->shape.rank; axis++)
        if (view_start_moves(view, axis))
            return true;
    return false;
}

/* Only the array's own final starts with the slices that earlier passes wrote. */
bool mesh_final_is_record(const Mesh *mesh, const Node *final) {
    return mesh->is_record[loop_carried(final->inputs[0], final->attributes.final.place)->number];
}

static void find_records(Mesh *mesh, const Node *loop, Arena *arena) {
    mesh->is_record = ARENA_NEW(arena, bool, mesh->node_count);
    for (int place = 0; loop && place < loop_width(loop); place++) {
        if (!loop_walks(loop, place) || !has_moving_start(loop_next(loop, place)))
            continue;
        for (const Node *version = loop_next(loop, place); version->kind == NODE_UPDATE;
             version = version->inputs[0])
            mesh->is_record[version->number] = true;
        mesh->is_record[loop_carried(loop, place)->number] = true;
    }
}

static int64_t find_longest_component(const Mesh *mesh) {
    int64_t longest = 1;
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        for (int axis = 0; node && !mesh->is_record[n] && axis < node->shape.rank; axis++)
            if (node->shape.dims[axis] <= MAX_COMPONENTS && !mesh->is_plain[n])
                longest = max_i64(longest, node->shape.dims[axis]);
    }
    return longest;
}

static bk_shape long_axes(const Mesh *mesh, const Node *node) {
    bk_shape shape = {0};
    for (int axis = 0; axis < node->shape.rank; axis++)
        if (node->shape.dims[axis] > mesh->longest_component)
            shape.dims[shape.rank++] = node->shape.dims[axis];
    return shape;
}

/* For the long axis of an array that has `left` of them after it. */
static int mesh_axis(const Mesh *mesh, int left) {
    return left > 0 && mesh->rank == 2 ? AXIS_MARCH : AXIS_ACROSS - left;
}

static bool find_extents(Mesh *mesh) {
    bk_shape largest = {0};
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        if (!node || mesh->is_plain[n] || mesh->is_record[n] || node->kind == NODE_FINAL)
            continue;
        bk_shape shape = long_axes(mesh, node);
        if (shape_count(&shape) > shape_count(&largest))
            largest = shape;
    }
    mesh->rank = largest.rank;
    for (int axis = 0; axis < MESH_AXES; axis++)
        mesh->extents[axis] = 1;
    for (int axis = 0; axis < largest.rank && largest.rank <= MESH_AXES; axis++)
        mesh->extents[mesh_axis(mesh, largest.rank - 1 - axis)] = largest.dims[axis];
    return largest.rank > 0 && largest.rank <= MESH_AXES;
}

bool mesh_is_field(const Mesh *mesh, const Node *node) {
    bk_shape shape = long_axes(mesh, node);
    bool spans = shape.rank == mesh->rank && !mesh->is_record[node->number];
    for (int axis = 0; spans && axis < shape.rank; axis++) {
        int64_t extent = mesh->extents[mesh_axis(mesh, shape.rank - 1 - axis)];
        spans = llabs(shape.dims[axis] - extent) <= min_i64(2 * MAX_SHIFT, extent / 3);
    }
    return spans;
}

Range alignment_span(Alignment alignment, int64_t extent) {
    return (Range){alignment.start, alignment.start + alignment.step * (extent - 1)};
}

/* The long axes go to the mesh's last, and the array to position 0 on any others. */
static Placement centred(const Mesh *mesh, const Node *node) {
    Placement home = {0};
    for (int axis = node->shape.rank - 1, left = 0; axis >= 0; axis--) {
        int64_t extent = node->shape.dims[axis];
        home.alignments[axis] = fixed_at(0);
        if (extent <= mesh->longest_component || left == mesh->rank)
            continue;
        int along = mesh_axis(mesh, left++);
        home.alignments[axis] =
            (Alignment){along, divide_down(mesh->periods[along] - extent, 2), 1};
        home.needed[along] = alignment_span(home.alignments[axis], extent);
    }
    return home;
}

Placement field_home(const Mesh *mesh, const Node *field) {
    return centred(mesh, field);
}

static bool wraps(const Node *view, int axis) {
    const Coordinate *rule = &view->view->coordinates[axis];
    return rule->start < 0 || rule->start + rule->step * (view_length(view, axis) - 1) >=
                                  view->inputs[0]->shape.dims[axis];
}

/* Where the period is that of a roll, the roll is a plain shift. Lowering widens one that is too
 * short. */
static void find_periods(Mesh *mesh) {
    int64_t widest[MESH_AXES] = {1, 1, 1}, wrapped[MESH_AXES] = {0};
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        if (!node)
            continue;
        bool is_wrap = node->kind == NODE_VIEW && node->attributes.view.edge == EDGE_WRAP &&
                       mesh->nodes[node->inputs[0]->number];
        const Node *field = is_wrap ? node->inputs[0] : node;
        Placement home = centred(mesh, field);
        for (int axis = 0; axis < field->shape.rank && mesh_is_field(mesh, field); axis++) {
            int64_t along = home.alignments[axis].axis, extent = field->shape.dims[axis];
            if (along == NO_AXIS)
                continue;
            widest[along] = max_i64(widest[along], extent);
            if (is_wrap && wraps(node, axis))
                wrapped[along] = max_i64(wrapped[along], extent);
        }
    }
    for (int axis = 0; axis < MESH_AXES; axis++)
        mesh->periods[axis] = wrapped[axis] ? wrapped[axis] : widest[axis];
}

bool mesh_find(Mesh *mesh, const Fusion *fusion, int64_t longest_component, Arena *arena) {
    *mesh = (Mesh){0};
    list_nodes(mesh, fusion, arena);
    if (has_unsuited_node(mesh, fusion))
        return false;
    find_plain(mesh, fusion, arena);
    find_records(mesh, fusion->loop, arena);
    mesh->longest_component = longest_component ? longest_component : find_longest_component(mesh);
    if (!find_extents(mesh))
        return false;
    find_periods(mesh);
    return true;
}

static Placement home_of_view(const Node *view, const Placement *source) {
    Placement home = *source;
    for (int axis = 0; axis < BK_MAX_RANK; axis++)
        home.alignments[axis] = axis < view->shape.rank ? fixed_at(0) : (Alignment){0};
    for (int axis = 0; axis < view->inputs[0]->shape.rank; axis++) {
        const Coordinate *rule = &view->view->coordinates[axis];
        Alignment under = source->alignments[axis];
        if (under.axis == NO_AXIS || rule->kind == COORDINATE_INDEXED)
            continue;
        Alignment over = {under.axis, under.start + under.step * rule->start,
                          under.step * max_i64(rule->step, 1)};
        home.needed[under.axis] = alignment_span(over, view_length(view, axis));
        if (view_length(view, axis) > 1)
            home.alignments[rule->from] = over;
    }
    return home;
}

static Placement home_of_reduction(const Node *reduction, const Placement *operand, int rank) {
    Placement home = *operand;
    int kept = 0;
    for (int axis = 0; axis < rank; axis++) {
        Alignment alignment = operand->alignments[axis];
        if (!axis_in(reduction->attributes.reduce.axes, axis))
            home.alignments[kept++] = alignment;
        else if (alignment.axis != NO_AXIS) /* or several positions would store each element */
            home.needed[alignment.axis] = alignment_span(alignment, 1);
    }
    while (kept < rank)
        home.alignments[kept++] = (Alignment){0};
    return home;
}

/* An input that is made on the mesh and decides where the node lies, or NULL. */
static const Node *leading_input(const Mesh *mesh, const Node *node) {
    bk_shape shape = node->kind == NODE_REDUCE ? node_reduced_shape(node) : node->shape;
    for (int k = 0; k < node->input_count; k++) {
        const Node *input = node->inputs[k];
        if (!mesh->is_plain[input->number] &&
            (node->kind == NODE_VIEW ? k == 0 : shape_equal(&input->shape, &shape)))
            return input;
    }
    return NULL;
}

const Placement *mesh_homes(const Mesh *mesh, Arena *arena) {
    Placement *homes = ARENA_NEW(arena, Placement, mesh->node_count);
    for (int n = 0; n < mesh->node_count; n++) {
        const Node *node = mesh->nodes[n];
        if (!node)
            continue;
        const Node *input =
            mesh->is_plain[n] || mesh_is_field(mesh, node) ? NULL : leading_input(mesh, node);
        if (!input)
            homes[n] = centred(mesh, node);
        else if (node->kind == NODE_VIEW)
            homes[n] = home_of_view(node, &homes[input->number]);
        else if (node->kind == NODE_REDUCE)
            homes[n] = home_of_reduction(node, &homes[input->number], input->shape.rank);
        else
            homes[n] = homes[input->number];
    }
    return homes;
}
