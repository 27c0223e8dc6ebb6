#include "ref/blocks/runs.h"

#include <stdlib.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/view.h"
#include "ref/elementwise.h"
#include "ref/views.h"

enum {
    GATHERED = 128, /* elements at a time, or short lines */
    SHORT_LINE = 16
};

/* A view on its way through its domain, in row-major order. */
typedef struct {
    const Node *node;
    const bk_shape *domain;
    int along; /* the axis of its lines, or -1 if it has one element */
    int64_t starts[BK_MAX_RANK];
    bool gathers;
    Strided operands[MAX_VIEW_INPUTS];
    int64_t position[BK_MAX_RANK];
} Walk;

/* Elements of the source along that axis. */
typedef struct {
    int64_t first, step, length; /* `first` may be OUTSIDE */
} Run;

/* The last that has an extent above 1, or -1. */
static int long_axis_before(const bk_shape *shape, int axis) {
    while (--axis >= 0 && shape->dims[axis] == 1)
        continue;
    return axis;
}

static void start_walk(Walk *walk, const Node *node, const void *const *inputs, int64_t first) {
    walk->node = node;
    walk->domain = view_domain(node);
    walk->along = long_axis_before(walk->domain, walk->domain->rank);
    for (int k = 1; k < node->input_count; k++)
        walk->operands[k] = strided_broadcast(node->inputs[k], inputs[k], walk->domain);
    walk->gathers = false;
    for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
        const Coordinate *rule = &node->view->coordinates[axis];
        walk->starts[axis] =
            rule->start_input ? read_start(node, axis, walk->operands) : rule->start;
        walk->gathers |= rule->kind == COORDINATE_INDEXED;
    }
    find_position(walk->domain, first, walk->position);
}

static int64_t rest_of_line(const Walk *walk) {
    return walk->along < 0 ? 1 : walk->domain->dims[walk->along] - walk->position[walk->along];
}

static void advance(Walk *walk, int64_t length) {
    if (walk->along >= 0)
        walk->position[walk->along] += length - 1;
    advance_position(walk->domain, walk->position);
}

/* An operand's next elements. */
static void read_along(const Walk *walk, int input, int64_t length, void *result) {
    const Strided *operand = &walk->operands[input];
    copy_run(result, 1,
             element_in(operand->elements, strided_index(operand, walk->position), operand->size),
             walk->along < 0 ? 0 : operand->strides[walk->along], length, operand->size);
}

/* Of an axis of the source that is not indexed: its coordinate here, before any edge, and what each
 * element along the line adds to that. */
static int64_t coordinate_at(const Walk *walk, int axis, int64_t *step) {
    const Coordinate *rule = &walk->node->view->coordinates[axis];
    bool is_linear = rule->kind == COORDINATE_LINEAR;
    *step = is_linear && rule->from == walk->along ? rule->step : 0;
    return walk->starts[axis] + (is_linear ? rule->step * walk->position[rule->from] : 0);
}

/* The run of one coordinate that moves, on an axis of the source. */
static Run run_on_axis(Edge edge, int64_t coordinate, int64_t step, int64_t extent) {
    int64_t landed = apply_edge(edge, coordinate, extent);
    bool is_inside = coordinate >= 0 && coordinate < extent;
    if (!is_inside && edge != EDGE_WRAP && edge != EDGE_REFLECT) {
        int64_t gap = step > 0 ? -coordinate : coordinate - (extent - 1);
        return (Run){landed, 0, gap > 0 ? divide_up(gap, llabs(step)) : INT64_MAX};
    }
    if (!is_inside && edge == EDGE_REFLECT && apply_edge(edge, coordinate + 1, extent) < landed)
        step = -step;
    return (Run){landed, step, (step > 0 ? extent - 1 - landed : landed) / llabs(step) + 1};
}

static Run find_run(const Walk *walk, int64_t most) {
    const bk_shape *source = &walk->node->inputs[0]->shape;
    Edge edge = walk->node->attributes.view.edge;
    Run run = {.length = most};
    for (int axis = 0; axis < source->rank; axis++) {
        int64_t extent = source->dims[axis], step, coordinate = coordinate_at(walk, axis, &step);
        Run own = step ? run_on_axis(edge, coordinate, step, extent)
                       : (Run){apply_edge(edge, coordinate, extent), 0, most};
        if (own.first == OUTSIDE)
            return (Run){OUTSIDE, 0, min_i64(most, own.length)};
        run = (Run){run.first * extent + own.first,
                    run.step * extent + (own.length > 1 ? own.step : 0),
                    min_i64(run.length, own.length)};
    }
    return run;
}

static void read_coordinates(const Walk *walk, int axis, int64_t length, int64_t *coordinates) {
    const Coordinate *rule = &walk->node->view->coordinates[axis];
    if (rule->kind != COORDINATE_INDEXED) {
        int64_t step, first = coordinate_at(walk, axis, &step);
        for (int64_t i = 0; i < length; i++)
            coordinates[i] = first + i * step;
        return;
    }
    uint64_t indices[GATHERED];
    bk_dtype dtype = walk->node->inputs[rule->from]->dtype;
    read_along(walk, rule->from, length, indices);
    ref_cast(dtype, BK_I64, indices, coordinates, length);
    for (int64_t i = 0; i < length; i++)
        coordinates[i] =
            index_as_coordinate(dtype, coordinates[i], walk->node->inputs[0]->shape.dims[axis]);
}

static bool gather(const Walk *walk, const void *source, int64_t length, void *result) {
    const bk_shape *shape = &walk->node->inputs[0]->shape;
    Edge edge = walk->node->attributes.view.edge;
    int64_t places[GATHERED], coordinates[GATHERED];
    memset(places, 0, (size_t)length * sizeof *places);
    for (int axis = 0; axis < shape->rank; axis++) {
        read_coordinates(walk, axis, length, coordinates);
        for (int64_t i = 0, extent = shape->dims[axis]; i < length; i++) {
            int64_t landed = apply_edge(edge, coordinates[i], extent);
            places[i] =
                landed == OUTSIDE || places[i] == OUTSIDE ? OUTSIDE : places[i] * extent + landed;
        }
    }
    if (edge == EDGE_FILL)
        read_along(walk, 1, length, result);
    size_t size = dtype_size(walk->node->dtype);
    for (int64_t i = 0; i < length; i++) {
        if (places[i] != OUTSIDE)
            copy_element(result, i, source, places[i], size);
        else if (edge != EDGE_FILL)
            return false;
    }
    return true;
}

/* Returns how many elements it has taken, or 0 for a bad index. */
static int64_t take(const Walk *walk, const void *source, int64_t most, void *result) {
    if (walk->gathers) {
        most = min_i64(most, GATHERED);
        return gather(walk, source, most, result) ? most : 0;
    }
    Run run = find_run(walk, most);
    size_t size = dtype_size(walk->node->dtype);
    if (run.first != OUTSIDE)
        copy_run(result, 1, element_in(source, run.first, size), run.step, run.length, size);
    else if (walk->node->attributes.view.edge == EDGE_FILL)
        read_along(walk, 1, run.length, result);
    else
        return 0;
    return run.length;
}

/* The same for several short lines from the start of one, by runs that cross them. */
static int64_t take_lines(Walk *walk, const void *source, int64_t lines, void *result) {
    int along = walk->along, across = walk->along = long_axis_before(walk->domain, along);
    int64_t width = walk->domain->dims[along], first = walk->position[across];
    size_t size = dtype_size(walk->node->dtype);
    uint64_t column[GATHERED];
    for (int64_t j = 0; j < width; j++) {
        walk->position[along] = j;
        for (int64_t done = 0, length; done < lines; done += length) {
            walk->position[across] = first + done;
            length = take(walk, source, lines - done, element_in(column, done, size));
            if (length == 0)
                return 0;
        }
        copy_run(element_in(result, j, size), width, column, 1, lines, size);
    }
    walk->along = along;
    walk->position[across] = first + lines - 1;
    advance_position(walk->domain, walk->position);
    return lines * width;
}

/* How many whole lines within `most` elements could be crossed. */
static int64_t short_lines_ahead(const Walk *walk, int64_t most) {
    int across = long_axis_before(walk->domain, walk->along);
    if (across < 0 || walk->position[walk->along] > 0 || rest_of_line(walk) >= SHORT_LINE)
        return 0;
    return min_i64(min_i64(most / rest_of_line(walk), GATHERED),
                   walk->domain->dims[across] - walk->position[across]);
}

bool view_by_runs(const Node *node, const void *const *inputs, int64_t first, int64_t count,
                  void *result) {
    Walk walk;
    start_walk(&walk, node, inputs, first);
    for (int64_t done = 0, length; done < count; done += length) {
        void *next = element_in(result, done, dtype_size(node->dtype));
        int64_t lines = short_lines_ahead(&walk, count - done);
        if (lines > rest_of_line(&walk)) {
            length = take_lines(&walk, inputs[0], lines, next);
        } else {
            length = take(&walk, inputs[0], min_i64(count - done, rest_of_line(&walk)), next);
            advance(&walk, length);
        }
        if (length == 0)
            return false;
    }
    return true;
}

void update_by_runs(const Node *node, const void *const *inputs, void *result) {
    size_t size = dtype_size(node->dtype);
    memcpy(result, inputs[0], node_bytes(node));
    int64_t count = node->inputs[1]->count;
    if (count == 0)
        return;
    Walk walk;
    start_walk(&walk, node, inputs, 0);
    for (int64_t done = 0; done < count;) {
        Run run = find_run(&walk, rest_of_line(&walk));
        copy_run(element_in(result, run.first, size), run.step, element_in(inputs[1], done, size),
                 1, run.length, size);
        advance(&walk, run.length);
        done += run.length;
    }
}
