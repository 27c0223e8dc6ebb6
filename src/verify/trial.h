/* A step with the bits that it should give, and the means to see whether it does. */
#pragma once

#include "runtime/cache/kernels.h"
#include "verify/problem.h"
#include "verify/reader.h"

/* A step's arrays are numbered: inputs, outputs, scratch, tickets, barrier and fault word. */
int array_number(const Step *step, ArgumentKind kind, int index);

static inline int array_count(const Step *step) {
    return array_number(step, ARGUMENT_FAULT, 0) + 1;
}

/* Some elements of one array, as they should be after the launches. */
typedef struct {
    const Node *node;
    int array;
    Layout layout;
    Indices at; /* with NULL items, the first `count` */
    const void *values;
    bool is_of_blocks; /* they are totals of blocks, whose zeros may have either sign */
} Expectation;

typedef struct {
    Problem *problem;
    const Step *step;
    LIST(Expectation) expectations;
    /* By array, the one whose memory it has: an input, if it overwrites that. NULL for
     * their own. */
    const int *homes;
} Trial;

typedef struct {
    const Expectation *expectation; /* NULL if there is none */
    int64_t index;
    uint64_t found, expected;
} Mismatch;

/* How an array starts. */
typedef struct {
    size_t bytes;
    const void *data; /* if NULL, every byte is `fill` */
    uint8_t fill;
} Contents;

/* As a float, a huge number that spoils any sum. */
enum { POISON = 0x7b };

/* Expects all of every output of a solved problem. */
Trial trial_of_solved(Problem *problem, const Step *step);
Contents trial_contents(const Trial *trial, int array);

static inline int trial_home(const Trial *trial, int array) {
    return trial->homes ? trial->homes[array] : array;
}

/* The array that an argument names, or else -1 with its value in `bits`. */
int trial_argument(const Trial *trial, const Argument *argument, uint64_t *bits);

/* Finds the first expectation that the arrays disappoint. All NaNs are alike. */
bool trial_compare(const Trial *trial, const Region *arrays, Mismatch *mismatch, bk_error *error);
/* Runs it in memory of its own, which no counter sees, and compares. `programs` go by launch. */
bool trial_run(const Trial *trial, Device *device, Program *const *programs, int threads,
               Mismatch *mismatch, bk_error *error);

/* Sets all of a region. */
bool region_fill(const Region *region, Contents contents, bk_error *error);
