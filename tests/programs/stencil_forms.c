/* The step that is a scheme of stencils: its fields, its statements and its trips. */
#include "programs/stencil.h"

#include "programs/forcing.h"

enum { MOST_STATEMENTS = 4, MOST_TRIPS = 17, MOST_COMPONENTS = 4, PROBES = 3 };

bk_shape draw_mesh(Dice *dice, int64_t budget) {
    static const int ranks[] = {1, 1, 2, 2, 2, 2, 2, 2, 3, 3};
    static const int64_t longest[][MAX_GRID_RANK] = {{3000}, {110, 300}, {40, 42, 80}};
    bk_shape mesh = {.rank = DICE_PICK(dice, ranks)};
    int64_t least = SHORTEST_MESH_AXIS + (dice_chance(dice, 10) ? 0 : 4);
    for (int axis = 0; axis < mesh.rank; axis++)
        mesh.dims[axis] = least;
    while (mesh.rank > 1 && shape_count(&mesh) > budget)
        mesh.rank--;
    for (int axis = mesh.rank - 1; axis >= 0; axis--) {
        int64_t room = budget / max_i64(shape_count(&mesh) / least, 1);
        int64_t most = min_i64(longest[mesh.rank - 1][axis], room);
        mesh.dims[axis] = dice_between(dice, least, max_i64(most, least));
    }
    return mesh;
}

static Value stacked(Scheme *scheme, const Field *field, const Value *old) {
    Value parts[MOST_COMPONENTS];
    bk_array arrays[MOST_COMPONENTS];
    int count = (int)old->shape.dims[field->axis], changed = dice_below(&scheme->dice, count);
    bk_range ranges[BK_MAX_RANK];
    whole_ranges(ranges);
    Value stencil = draw_stencil(scheme, old->dtype, &field->grid);
    ranges[field->axis] = BK_AT(changed);
    if (dice_chance(&scheme->dice, 30))
        return scheme_set_slice(scheme, old, &stencil, ranges);
    for (int i = 0; i < count; i++) {
        ranges[field->axis] = BK_AT((i + 1) % count);
        parts[i] = i == changed ? stencil : scheme_slice(scheme, old, ranges);
        arrays[i] = parts[i].array;
    }
    Value all =
        scheme_name(scheme, bk_stack_at(BK_HERE, field->axis, count, arrays),
                    code("bk_stack(%d, %s)", field->axis, code_of_values(count, parts).text));
    return dice_chance(&scheme->dice, 50) ? draw_mixture(scheme, &all, old) : all;
}

static Value replace_all(Scheme *scheme, const Field *field, const Value *old) {
    return field->axis == UNSTACKED ? draw_stencil(scheme, old->dtype, &field->grid)
                                    : stacked(scheme, field, old);
}

/* Subscripts a field as its grid is, and takes one of any components. */
static void ranges_in_field(Scheme *scheme, const Field *field, const bk_range *on_grid,
                            bk_range *ranges) {
    for (int axis = 0; axis < field->grid.rank; axis++)
        ranges[axis + (field->axis == 0)] = on_grid[axis];
    if (field->axis != UNSTACKED)
        ranges[field->axis] = BK_AT(dice_below(&scheme->dice, 2));
}

/* With steps, it is one colour of a red-black sweep. */
static Value replace_interior(Scheme *scheme, const Field *field, const Value *old) {
    Dice *dice = &scheme->dice;
    const bk_shape *grid = &field->grid;
    bool has_steps = dice_chance(dice, 50);
    bk_range inner[BK_MAX_RANK], ranges[BK_MAX_RANK];
    for (int axis = 0; axis < grid->rank; axis++) {
        int64_t start = 1 + dice_below(dice, 2), step = has_steps ? 1 + dice_below(dice, 5) / 2 : 1;
        inner[axis] = BK_STEP(start, grid->dims[axis] - 1, step);
    }
    Value plane = draw_plane(scheme, old->dtype, grid), total = scheme_slice(scheme, &plane, inner);
    for (int neighbours = 1 + dice_below(dice, 2); neighbours > 0; neighbours--) {
        for (int axis = 0; axis < grid->rank; axis++) {
            int64_t shift = dice_between(dice, -1, 1);
            ranges[axis] =
                BK_STEP(inner[axis].start + shift, inner[axis].stop + shift, inner[axis].step);
        }
        Value neighbour = scheme_slice(scheme, &plane, ranges);
        total = draw_mixture(scheme, &total, &neighbour);
    }
    ranges_in_field(scheme, field, inner, ranges);
    return scheme_set_slice(scheme, old, &total, ranges);
}

static bk_range rows_from_end(int64_t extent, bool is_high, int64_t distance, int width) {
    int64_t start = is_high ? extent - distance - max_i64(width, 1) : distance;
    return width == 0 ? BK_AT(start) : BK_RANGE(start, start + width);
}

/* From a number, from the rows beside it or from the far side. */
static Value set_boundary(Scheme *scheme, const Field *field, const Value *old) {
    Dice *dice = &scheme->dice;
    int axis = dice_below(dice, field->grid.rank), width = dice_below(dice, 3);
    int64_t extent = field->grid.dims[axis];
    axis += field->axis == 0;
    bool is_high = dice_chance(dice, 50), is_far = dice_chance(dice, 40);
    bk_range ranges[BK_MAX_RANK];
    whole_ranges(ranges);
    ranges[axis] = rows_from_end(extent, is_high != is_far, dice_between(dice, 1, 2), width);
    Value value = dice_chance(dice, 30) ? draw_amplitude(scheme, old->dtype)
                                        : scheme_slice(scheme, old, ranges);
    if (value.count > 1 && dice_chance(dice, 40)) {
        Value amplitude = draw_amplitude(scheme, old->dtype);
        value = draw_mixture(scheme, &value, &amplitude);
    }
    ranges[axis] = rows_from_end(extent, is_high, 0, width);
    return scheme_set_slice(scheme, old, &value, ranges);
}

static void draw_point(Scheme *scheme, const bk_shape *grid, bk_range *ranges) {
    for (int axis = 0; axis < grid->rank; axis++)
        ranges[axis] = BK_AT(dice_between(&scheme->dice, 0, grid->dims[axis] - 1));
}

static Value add_source(Scheme *scheme, const Field *field, const Value *old) {
    bk_range point[BK_MAX_RANK], ranges[BK_MAX_RANK];
    draw_point(scheme, &field->grid, point);
    ranges_in_field(scheme, field, point, ranges);
    Value before = scheme_slice(scheme, old, ranges);
    Value amplitude = draw_amplitude(scheme, old->dtype);
    Value after = draw_mixture(scheme, &before, &amplitude);
    return scheme_set_slice(scheme, old, &after, ranges);
}

static void set_state(Scheme *scheme, int index, Value value) {
    say(scheme->run, "    s[%d] = %s;\n", index, value.code.text);
    scheme->arrays[index] = value.array;
}

/* Each field is the subject of one of the first statements, which are stencils. */
static void change_field(Scheme *scheme, int statement) {
    static Value (*const changes[])(Scheme *, const Field *, const Value *) = {
        replace_all,  replace_all,  replace_interior, set_boundary,
        set_boundary, set_boundary, replace_interior, add_source};
    bool is_first = statement < scheme->field_count;
    int index = is_first ? statement : dice_below(&scheme->dice, scheme->field_count);
    Value old = scheme_variable(scheme, index);
    int change = dice_below(&scheme->dice, is_first ? 3 : COUNT_OF(changes));
    set_state(scheme, index, changes[change](scheme, &scheme->fields[index], &old));
}

/* A point, a few in a row, or a whole line. */
static void record_probe(Scheme *scheme) {
    Value record = scheme_variable(scheme, STENCIL_RECORD);
    Value plane = draw_plane(scheme, record.dtype, &scheme->mesh);
    int last = scheme->mesh.rank - 1;
    bk_range ranges[BK_MAX_RANK];
    draw_point(scheme, &scheme->mesh, ranges);
    if (record.shape.rank > 1) {
        int64_t start = min_i64(ranges[last].start, plane.shape.dims[last] - record.shape.dims[1]);
        ranges[last] = BK_RANGE(start, start + record.shape.dims[1]);
    }
    Value probe = scheme_slice(scheme, &plane, ranges);
    int divisor = dice_chance(&scheme->dice, 20) ? 3 : 1; /* then later trips replace earlier */
    set_state(scheme, STENCIL_RECORD,
              value_of(bk_set_slice(record.array, probe.array, BK_AT(scheme->trip / divisor)),
                       code("bk_set_slice(%s, %s, BK_AT(trip / %d))", record.code.text,
                            probe.code.text, divisor)));
}

/* False if the shrinker has taken it out. */
static bool begin_statement(Scheme *scheme, int statement) {
    const Run *run = scheme->run;
    scheme->dice = dice_for(run->step->seed, 100 + (uint64_t)statement);
    scheme->values = dice_for(scheme->dice.state, (uint64_t)run->pass);
    return !(run->step->omitted >> statement & 1U);
}

static void make_trip(Scheme *scheme, int statements) {
    for (int statement = 0; statement < statements; statement++)
        if (begin_statement(scheme, statement))
            change_field(scheme, statement);
    if (begin_statement(scheme, MOST_STATEMENTS) && dice_chance(&scheme->dice, 30))
        record_probe(scheme);
    if (begin_statement(scheme, MOST_STATEMENTS + 1) && dice_chance(&scheme->dice, 50))
        set_state(scheme, STENCIL_COUNTER,
                  value_of(bk_add(scheme->arrays[STENCIL_COUNTER], 1),
                           code("bk_add(s[%d], 1)", STENCIL_COUNTER)));
}

static void declare(Scheme *scheme, int index, bk_dtype dtype, bk_shape shape) {
    Run *run = scheme->run;
    Value value = dice_chance(run->dice, 10) && index > 0
                      ? draw_filled(run, dtype, shape)
                      : draw_sample(run, dtype, shape, SAMPLE_MODERATE);
    scheme->arrays[index] = value.array;
    say(run, "s[%d] = %s;\n", index, value.code.text);
}

/* The first lies on the mesh itself. */
static void declare_field(Scheme *scheme, int index) {
    Dice *dice = scheme->run->dice;
    Field *field = &scheme->fields[index];
    *field = (Field){scheme->mesh, UNSTACKED};
    int ticket = index == 0 ? 100 : dice_below(dice, 100);
    for (int axis = 0; ticket < 30 && axis < field->grid.rank; axis++)
        field->grid.dims[axis] += dice_between(dice, -1, 1);
    if (ticket >= 30 && ticket < 38)
        field->grid = coarsened(field->grid);
    bk_shape shape = field->grid;
    if (index > 0 && dice_chance(dice, 35)) {
        int64_t components = dice_between(dice, 2, MOST_COMPONENTS);
        field->axis = dice_chance(dice, 50) ? 0 : shape.rank;
        if (field->axis == 0)
            shape = shape_stacked(&shape, components);
        else
            shape.dims[shape.rank++] = components;
    }
    bool is_alike = index == 0 || dice_chance(dice, 75);
    declare(scheme, index, is_alike ? scheme->run->step->dtype : draw_dtype(dice), shape);
}

static void declare_variables(Scheme *scheme) {
    Dice *dice = scheme->run->dice;
    bk_dtype dtype = scheme->run->step->dtype;
    const bk_shape *mesh = &scheme->mesh;
    const bk_shape records[] = {BK_SHAPE(MOST_TRIPS), BK_SHAPE(MOST_TRIPS, PROBES),
                                BK_SHAPE(MOST_TRIPS, mesh->dims[mesh->rank - 1])};
    say(scheme->run, "bk_array s[%d];\n", STENCIL_VARIABLES);
    for (int index = 0; index < scheme->field_count; index++)
        declare_field(scheme, index);
    declare(scheme, STENCIL_COUNTER, dice_chance(dice, 50) ? BK_I32 : BK_F32, BK_SCALAR_SHAPE);
    declare(scheme, STENCIL_RECORD, dtype, DICE_PICK(dice, records));
    declare(scheme, STENCIL_COEFFICIENTS, dtype, *mesh);
    declare(scheme, STENCIL_PROFILE, dtype, draw_thinner(dice, *mesh));
}

static void keep_states(Scheme *scheme, bk_scope scope) {
    bk_array states[STENCIL_STATES];
    int count = 0;
    for (int index = 0; index < STENCIL_STATES; index++)
        if (index < scheme->field_count || index >= MAX_FIELDS)
            states[count++] = scheme->arrays[index];
    say(scheme->run, "    bk_keep(trips, /* s[0] to s[%d], where they are set */);\n",
        STENCIL_STATES - 1);
    bk_keep_at(BK_HERE, scope, count, states);
}

/* Without bk_keep the trips are one straight chain. Only the first is listed. */
static void make_trips(Scheme *scheme) {
    Run *run = scheme->run;
    bool is_chain = dice_chance(run->dice, 35);
    int statements = (int)dice_between(run->dice, scheme->field_count, MOST_STATEMENTS);
    int trips =
        (int)(is_chain ? dice_between(run->dice, 1, 3) : dice_between(run->dice, 7, MOST_TRIPS));
    run->step->trips = trips = (int)min_i64(trips, run->step->trips);
    trips -= trips > 6 ? run->pass : 0;
    Listing *listing = run->listing;
    bk_scope scope = bk_enter(run->cx);
    say(run, "bk_scope trips = bk_enter(cx);\nfor (int trip = 0; trip < %d; trip++) {\n", trips);
    for (; scheme->trip < trips; scheme->trip++) {
        make_trip(scheme, statements);
        if (!is_chain)
            keep_states(scheme, scope);
        run->listing = NULL;
    }
    run->listing = listing;
    say(run, "}\n");
    for (int index = 1; index < STENCIL_STATES; index++) {
        if (dice_chance(run->dice, 85) && (index < scheme->field_count || index >= MAX_FIELDS)) {
            Value state = scheme_variable(scheme, index);
            run_read_later(run, &state);
        }
    }
    SAY_CALL(run, "bk_leave(trips, s[0])");
    scheme->arrays[0] = bk_leave(scope, scheme->arrays[0]);
}

static bk_array stencils(Run *run, const Value *x) {
    (void)x;
    static const int field_counts[] = {1, 1, 2, 2, 2, MAX_FIELDS};
    Scheme scheme = {.run = run, .mesh = run->step->shape};
    for (int axis = 0; axis < scheme.mesh.rank; axis++)
        if (scheme.mesh.dims[axis] < SHORTEST_MESH_AXIS) /* the shrinker has gone too far */
            return NO_ARRAY;
    if (run->pass == 0)
        force_sweeps(run->cx, run->step->seed, scheme.mesh.rank);
    scheme.field_count = DICE_PICK(run->dice, field_counts);
    declare_variables(&scheme);
    make_trips(&scheme);
    return scheme.arrays[0];
}

const Form stencil_form = {"stencils", stencils, ROLE_SOURCE, 0, 1};
