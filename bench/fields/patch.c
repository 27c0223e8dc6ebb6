#include "bench/fields/patch.h"

#include <math.h>
#include <stdlib.h>

enum { SOUND_RADIUS = 32 };

static int64_t position_of(const Patch *patch, int64_t y, int64_t x) {
    return window_position(&patch->window, (Point){{0, y, x}});
}

double *near(const Patch *patch, int field, Spot spot, int down, int across) {
    int64_t position = position_of(patch, spot.y + down, spot.x + across);
    return &patch->fields[field * window_size(&patch->window) + position];
}

Spot grid_spot(const Patch *patch, Spot spot) {
    Point point = grid_point(&patch->window, position_of(patch, spot.y, spot.x));
    return (Spot){point.at[1], point.at[2]};
}

static double value_of(const PlainProgram *program, const Window *window, const void *const *arrays,
                       int field, int64_t position) {
    Point point = grid_point(window, position);
    int64_t columns = window->grid.at[2] + program->extra_columns[field];
    return element(arrays[field], program->dtype, point.at[1] * columns + point.at[2]);
}

static void take_step(const PlainProgram *program, const Patch *patch) {
    for (const PlainStage *stage = program->stages; *stage; stage++)
        for (int64_t y = 0; y < patch->window.extent.at[1]; y++)
            for (int64_t x = 0; x < patch->window.extent.at[2]; x++)
                (*stage)(patch, (Spot){y, x});
}

double patch_error(const PlainProgram *program, const Evidence *evidence) {
    int64_t n = evidence->size.n, spoiled = evidence->size.steps * program->reach;
    Window window = window_around((Point){{1, n, n}}, (Point){{0}}, spoiled + SOUND_RADIUS);
    int64_t count = window_size(&window);
    Patch patch = {window, calloc((size_t)(program->fields * count), sizeof(double))};
    if (!patch.fields)
        return NAN;
    for (int field = 0; field < program->inputs; field++)
        for (int64_t at = 0; at < count; at++)
            patch.fields[field * count + at] = value_of(program, &window, evidence->in, field, at);
    for (int64_t step = 0; step < evidence->size.steps; step++)
        take_step(program, &patch);
    double error = 0;
    for (int field = 0; field < program->outputs; field++)
        for (int64_t at = 0; at < count; at++)
            if (depth_in(&window, at) >= spoiled) {
                double found = value_of(program, &window, evidence->out, field, at);
                error = worse(error, fabs(found - patch.fields[field * count + at]));
            }
    free(patch.fields);
    return error;
}

bk_array uniform_grid(const Problem *problem, uint64_t seed, double low, double high) {
    int64_t n = problem->size.n;
    return bk_reshape(uniform_vector(problem->cx, seed, n * n, low, high), BK_SHAPE(n, n));
}
