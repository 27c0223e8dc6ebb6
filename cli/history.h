/* --history: the residual after each iteration of a solve, as CSV or as an SVG plot. */
#pragma once

#include "beck/beck.h"

/* Starts zeroed but for its path. With a NULL one, the functions do nothing. */
typedef struct {
    const char *path;
    bk_cg_progress *points; /* without their arrays */
    size_t count, capacity;
    bool is_incomplete;
} History;

/* Fails the context if the path is no .csv or .svg that could be written. */
void history_check(bk_context cx, const History *history);
void history_add(History *history, const bk_cg_progress *progress);
/* Writes the file unless the context holds an error, and frees the points. */
void history_finish(bk_context cx, History *history, double tolerance);
