/* A box cut from a grid, which a check can step in plain C where the whole would take too long. */
#pragma once

#include <stdint.h>

/* By axis: z, y, x. */
typedef struct {
    int64_t at[3];
} Point;

typedef struct {
    Point grid, extent; /* of the whole, and of the box */
    Point origin;       /* the box wraps around the grid's edges */
} Window;

/* The points within `radius` of `centre`. An axis that is no longer than that is taken whole. */
Window window_around(Point grid, Point centre, int64_t radius);
int64_t window_size(const Window *window);
/* Between the box's row-major positions and its coordinates, which wrap. */
Point window_point(const Window *window, int64_t position);
int64_t window_position(const Window *window, Point point);
/* A position's coordinates in the whole grid, and its row-major position there. */
Point grid_point(const Window *window, int64_t position);
int64_t grid_position(const Window *window, int64_t position);
/* How many points lie between a position and the nearest side at which the grid was cut. */
int64_t depth_in(const Window *window, int64_t position);
