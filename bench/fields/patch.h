/* Checks a program on an n x n grid by taking its steps in f64, in a square around a corner. */
#pragma once

#include "bench/window.h"
#include "bench/workload.h"

typedef struct {
    Window window;
    double *fields;
} Patch;

/* The row and column of a point of the patch. */
typedef struct {
    int64_t y, x;
} Spot;

typedef void (*PlainStage)(const Patch *patch, Spot spot);

/* The inputs are its first fields, and the outputs are the first of those. */
typedef struct {
    bk_dtype dtype;
    int inputs, outputs, fields;
    int reach;                     /* of one step */
    int extra_columns[MAX_ARRAYS]; /* of a staggered array, which repeat its first */
    PlainStage stages[4];          /* of one step; each visits every point before the next does */
} PlainProgram;

/* A field's value `down` and `across` from a spot, wrapping around. */
double *near(const Patch *patch, int field, Spot spot, int down, int across);
/* Where the spot lies in the whole grid. */
Spot grid_spot(const Patch *patch, Spot spot);
/* The greatest difference of any output. */
double patch_error(const PlainProgram *program, const Evidence *evidence);
/* Uniform f32 numbers, n x n. */
bk_array uniform_grid(const Problem *problem, uint64_t seed, double low, double high);
