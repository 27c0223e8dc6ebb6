/*
 * A loop is ordinary nodes between its parameters and a NODE_LOOP:
 *
 *     t = trip(first)
 *     x = carried(t, initial)
 *     next = ... x ... t ...        the body: whatever depends on t
 *     l = loop(t, count, x, next)
 *     final(l)                      x after `count` trips
 *
 * The body names what it needs from outside directly. A number that changes by trip is a view of a
 * table at t, and an output for each trip is a carried array that is updated at t.
 *
 * A conditional loop's first carried array is a bool, its flag, and it ends early once no element
 * of that is true. A trip leaves all that a false element covers as it was, the flag included.
 */
#pragma once

#include "graph/loop_strategy.h"

/* The count is an i64 scalar. The carried arrays are followed by their next values. */
typedef enum { LOOP_TRIP, LOOP_COUNT, LOOP_CARRIED } LoopInput;

enum {
    LOOP_FLAG = 0,
    LOOP_LEVELS = 8,
    MAX_TRIPS = 4096 /* in one launch, so that no kernel runs without bound */
};

static inline int loop_width(const Node *loop) {
    return loop->attributes.loop.width;
}

static inline bool loop_is_conditional(const Node *loop) {
    return loop->attributes.loop.is_conditional;
}

static inline Node *loop_carried(const Node *loop, int place) {
    return loop->inputs[LOOP_CARRIED + place];
}

static inline Node *loop_initial(const Node *loop, int place) {
    return loop_carried(loop, place)->inputs[1];
}

static inline Node *loop_next(const Node *loop, int place) {
    return loop->inputs[LOOP_CARRIED + loop_width(loop) + place];
}

/* Of a loop or its trip: its bit in Node.open_loops. */
static inline uint8_t loop_bit(const Node *loop) {
    return (uint8_t)(1U << loop->attributes.loop.level);
}

/* The most trips, of a loop whose count is a constant. */
static inline int64_t loop_count(const Node *loop) {
    return (int64_t)loop->inputs[LOOP_COUNT]->bits;
}

/* Whether its flag has several elements, which stop one by one. */
static inline bool loop_stops_by_element(const Node *loop) {
    return loop_is_conditional(loop) && loop_carried(loop, LOOP_FLAG)->count > 1;
}

/* Where a NODE_CARRIED of the loop stands among the others. */
int loop_place(const Node *loop, const Node *carried);
/* Whether a trip changes the array only by replacing slices of it. */
bool loop_walks(const Node *loop, int place);
/* What a trip makes of the array: its last new slice if it is walked, or else all of it. */
const Node *loop_product(const Node *loop, int place);
/* The largest product. A kernel that runs the loop has a point for each of its elements. */
const Node *loop_points(const Node *loop);
/* Whether each of those points could make its own part of the array. */
bool loop_points_fit(const Node *loop, const Node *points, int place);
/* Whether a flag has an element for each element of such an array, or for each of its rows. */
bool flag_covers(const Node *flag, const bk_shape *shape);
/* Whether a carried array stands still, element by element, where the loop's flag is false. */
bool loop_flag_covers(const Node *loop, int place);
/* Whether a point can compute the node's elements alone, on a trip. */
bool node_suits_a_trip(const Node *node);
