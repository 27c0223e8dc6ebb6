#include "bench/window.h"

Window window_around(Point grid, Point centre, int64_t radius) {
    Window window = {.grid = grid, .extent = grid};
    for (int axis = 0; axis < 3; axis++)
        if (2 * radius + 1 < grid.at[axis]) {
            window.extent.at[axis] = 2 * radius + 1;
            window.origin.at[axis] = (centre.at[axis] - radius + grid.at[axis]) % grid.at[axis];
        }
    return window;
}

int64_t window_size(const Window *window) {
    return window->extent.at[0] * window->extent.at[1] * window->extent.at[2];
}

Point window_point(const Window *window, int64_t position) {
    const int64_t *extent = window->extent.at;
    int64_t row = position / extent[2];
    return (Point){{row / extent[1], row % extent[1], position % extent[2]}};
}

static int64_t position_in(Point extent, Point point) {
    int64_t position = 0;
    for (int axis = 0; axis < 3; axis++) {
        int64_t at = point.at[axis], count = extent.at[axis];
        position = position * count + (at < 0 ? at + count : at < count ? at : at - count);
    }
    return position;
}

int64_t window_position(const Window *window, Point point) {
    return position_in(window->extent, point);
}

Point grid_point(const Window *window, int64_t position) {
    Point point = window_point(window, position);
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = (point.at[axis] + window->origin.at[axis]) % window->grid.at[axis];
    return point;
}

int64_t grid_position(const Window *window, int64_t position) {
    return position_in(window->grid, grid_point(window, position));
}

int64_t depth_in(const Window *window, int64_t position) {
    Point point = window_point(window, position);
    int64_t depth = INT64_MAX;
    for (int axis = 0; axis < 3; axis++) {
        int64_t before = point.at[axis], after = window->extent.at[axis] - 1 - before;
        int64_t nearer = before < after ? before : after;
        if (window->extent.at[axis] < window->grid.at[axis] && nearer < depth)
            depth = nearer;
    }
    return depth;
}
