/* Views and updates on the mesh: new alignments, and selects near the edges. */
#include <stdlib.h>

#include "base/numbers.h"
#include "codegen/sweep/demands.h"
#include "graph/view.h"

enum { MAX_COURSES = 2 * MAX_SHIFT + 1, MAX_COMBINED_COURSES = 128 };

/* Positions at which a view finds its source under one alignment. */
typedef struct {
    Range positions;
    int64_t start;
} Course;

typedef struct {
    Course items[MAX_COURSES]; /* the longest first */
    int count;
} Courses;

/* Some values laid over others, as those of a pad or an update are. */
typedef struct {
    Placement over, under;
    Value *is_covered;
    int bounded_axes;
    bool is_empty;
} Overlay;

static bool has_fixed_rules(const Node *view) {
    for (int axis = 0; axis < view->inputs[0]->shape.rank; axis++)
        if (view->view->coordinates[axis].kind == COORDINATE_INDEXED ||
            view_start_moves(view, axis))
            return false;
    return !node_checks_indices(view);
}

static Overlay begin_overlay(const Placement *placement) {
    Overlay overlay = {.under = *placement};
    for (int axis = 0; axis < MESH_AXES; axis++)
        overlay.over.needed[axis] = placement->needed[axis];
    return overlay;
}

/* A concatenation's pieces each cover an end of what is left, which spares the first its clamps. */
static void bound_overlay(Locator *locator, Overlay *overlay, int axis, Range span) {
    Range known = overlay->over.needed[axis];
    Range covered = {max_i64(span.low, known.low), min_i64(span.high, known.high)};
    overlay->is_empty |= covered.low > covered.high;
    if (overlay->is_empty || range_length(covered) == range_length(known))
        return;
    overlay->over.needed[axis] = covered;
    overlay->is_covered =
        both(locator->body, overlay->is_covered, is_within(locator, axis, covered, &known));
    overlay->bounded_axes++;
    if (covered.low == known.low)
        overlay->under.needed[axis].low = covered.high + 1;
    else if (covered.high == known.high)
        overlay->under.needed[axis].high = covered.low - 1;
}

static const Placement *placement_under(const Overlay *overlay, const Placement *whole) {
    return overlay->bounded_axes == 1 && !overlay->is_empty ? &overlay->under : whole;
}

static int64_t confined(Edge edge, int64_t index, int64_t extent) {
    if (edge != EDGE_WRAP && edge != EDGE_REFLECT)
        return min_i64(max_i64(index, 0), extent - 1);
    int64_t period = edge == EDGE_WRAP ? extent : max_i64(2 * (extent - 1), 1);
    int64_t phase = index - divide_down(index, period) * period;
    return phase < extent ? phase : period - phase;
}

/* `source` is the alignment that the view's rule gives, before any rule for edges. */
static bool find_courses(Courses *courses, Edge edge, Alignment source, int64_t extent,
                         Range needed) {
    int64_t last = divide_down(needed.high - source.start, source.step);
    for (int64_t index = -divide_down(source.start - needed.low, source.step); index <= last;) {
        int64_t element = confined(edge, index, extent);
        int64_t length = edge == EDGE_WRAP || element == index ? extent - element : 1;
        length = min_i64(length, last - index + 1);
        if (courses->count == MAX_COURSES)
            return false;
        Alignment from_here = {source.axis, source.start + source.step * index, source.step};
        Course course = {alignment_span(from_here, length),
                         from_here.start - source.step * element};
        courses->items[courses->count++] = course;
        if (range_length(course.positions) > range_length(courses->items[0].positions)) {
            courses->items[courses->count - 1] = courses->items[0];
            courses->items[0] = course;
        }
        index += length;
    }
    return courses->count > 0;
}

/* False if the source's axis cannot be laid on the mesh. */
static bool place_source_axis(SweepLowering *lowering, const Demand *demand, int axis,
                              Overlay *overlay, Courses courses[MESH_AXES]) {
    const Node *view = demand->node, *source = view->inputs[0];
    const Coordinate *rule = &view->view->coordinates[axis];
    Edge edge = view->attributes.view.edge;
    int64_t extent = source->shape.dims[axis];
    Alignment over =
        rule->kind == COORDINATE_LINEAR ? demand->placement.alignments[rule->from] : fixed_at(0);
    Alignment *placed = &overlay->over.alignments[axis];
    if (over.axis == NO_AXIS) {
        int64_t index = rule->start + rule->step * over.start;
        *placed = fixed_at(confined(edge, index, extent));
        overlay->is_empty |= edge == EDGE_FILL && placed->start != index;
        return true;
    }
    if (rule->step <= 0 || over.step % rule->step != 0 || courses[over.axis].count > 0 ||
        llabs(rule->start) > MAX_ELEMENTS / MAX_MESH_STEP)
        return false;
    int along = (int)over.axis;
    *placed = (Alignment){along, over.start - rule->start * (over.step / rule->step),
                          over.step / rule->step};
    if (edge == EDGE_FILL)
        bound_overlay(&lowering->locator, overlay, along, alignment_span(*placed, extent));
    if (extent == 1 || overlay->is_empty) {
        *placed = fixed_at(0);
        return true;
    }
    bool is_oversized = lowering->mesh->is_plain[source->number] &&
                        !mesh_is_field(lowering->mesh, source) &&
                        placed->step * (extent - 1) >= lowering->mesh->periods[along];
    if (is_oversized ||
        !find_courses(&courses[along], edge, *placed, extent, overlay->over.needed[along]))
        return false;
    placed->start = courses[along].items[0].start;
    if (courses[along].count > 1)
        overlay->over.needed[along] = alignment_span(*placed, extent);
    return true;
}

/* Each course on this axis and the later ones is a shift of the source, as it lies for the first.
 */
static Value *follow_courses(Locator *locator, Value *source, const Courses *courses,
                             const Placement *placement, int axis, int64_t offsets[MESH_AXES]) {
    if (axis == MESH_AXES)
        return shifted(locator, source, offsets);
    offsets[axis] = 0;
    Value *result = follow_courses(locator, source, courses, placement, axis + 1, offsets);
    for (int i = 1; result && i < courses[axis].count; i++) {
        const Course *course = &courses[axis].items[i];
        offsets[axis] = courses[axis].items[0].start - course->start;
        if (offsets[axis] % locator->axes[axis].extent == 0)
            continue;
        Value *other = follow_courses(locator, source, courses, placement, axis + 1, offsets);
        if (!other)
            return NULL;
        result = choose(locator->body,
                        is_within(locator, axis, course->positions, &placement->needed[axis]),
                        other, result);
    }
    return result;
}

Value *lower_mesh_view(SweepLowering *lowering, const Demand *demand) {
    const Node *view = demand->node;
    const Placement *placement = &demand->placement;
    Overlay overlay = begin_overlay(placement);
    Courses courses[MESH_AXES] = {0};
    bool is_placed = has_fixed_rules(view);
    for (int axis = 0; is_placed && axis < view->inputs[0]->shape.rank; axis++)
        is_placed = place_source_axis(lowering, demand, axis, &overlay, courses);
    int64_t combined = 1, offsets[MESH_AXES];
    for (int axis = 0; axis < MESH_AXES; axis++)
        combined *= max_i64(courses[axis].count, 1);
    if (!is_placed || combined > MAX_COMBINED_COURSES)
        return lower_plainly(lowering, demand);
    Value *fill = NULL;
    if (overlay.is_empty || overlay.is_covered) {
        fill = demand_broadcast(lowering, demand, 1, &view->shape,
                                placement_under(&overlay, placement));
        if (!fill || overlay.is_empty)
            return fill;
    }
    Value *source = demand_input(lowering, demand, 0, &overlay.over);
    if (!source)
        return NULL;
    source = follow_courses(&lowering->locator, source, courses, placement, 0, offsets);
    return source ? choose(lowering->locator.body, overlay.is_covered, source, fill)
                  : lower_plainly(lowering, demand);
}

static bool place_update_axis(Locator *locator, const Demand *demand, int axis, Overlay *overlay) {
    const Coordinate *rule = &demand->node->view->coordinates[axis];
    Alignment under = demand->placement.alignments[axis];
    int64_t length = view_length(demand->node, axis), step = length > 1 ? rule->step : 1;
    if (under.axis == NO_AXIS) {
        int64_t distance = under.start - rule->start, element = distance / step;
        overlay->is_empty |= distance % step != 0 || element < 0 || element >= length;
        if (length > 1)
            overlay->over.alignments[rule->from] = fixed_at(element);
        return true;
    }
    if (step < 0 || step > MAX_MESH_STEP / under.step)
        return false;
    Alignment over = {under.axis, under.start + under.step * rule->start, under.step * step};
    if (length > 1)
        overlay->over.alignments[rule->from] = over;
    bound_overlay(locator, overlay, (int)over.axis, alignment_span(over, length));
    if (step > 1) {
        overlay->is_covered =
            both(locator->body, overlay->is_covered, is_in_step(locator, over, length));
        overlay->bounded_axes = MESH_AXES; /* what is under shows between the steps too */
    }
    return true;
}

Value *lower_mesh_update(SweepLowering *lowering, const Demand *demand) {
    const Node *update = demand->node;
    Overlay overlay = begin_overlay(&demand->placement);
    for (int axis = 0; axis < update->inputs[1]->shape.rank; axis++)
        overlay.over.alignments[axis] = fixed_at(0);
    bool is_placed = has_fixed_rules(update);
    for (int axis = 0; is_placed && axis < update->shape.rank; axis++)
        is_placed = place_update_axis(&lowering->locator, demand, axis, &overlay);
    if (!is_placed)
        return lower_plainly(lowering, demand);
    Value *old = NULL;
    if (overlay.is_empty || overlay.is_covered) {
        old = demand_input(lowering, demand, 0, placement_under(&overlay, &demand->placement));
        if (!old || overlay.is_empty)
            return old;
    }
    Value *new = demand_input(lowering, demand, 1, &overlay.over);
    return new ? choose(lowering->locator.body, overlay.is_covered, new, old) : NULL;
}
