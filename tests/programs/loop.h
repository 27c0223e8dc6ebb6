/*
 * A random nest of loops over some variables. A body is not stored: each trip draws it again from
 * the same seed, so it repeats but for what depends on a counter. The listing comes from one trip
 * of each loop, rehearsed beforehand and thrown away.
 */
#pragma once

#include "programs/forms.h"

enum { MAX_DEPTH = 3, MAX_STATEMENTS = 8, MAX_STATES = 150, MAX_VARIABLES = MAX_STATES + 4 };
enum { MAX_OUTPUTS = 2 };

/* The bits of Step.omitted: one for each statement of each loop, and then this. */
enum { OMIT_MANY_STATES = MAX_DEPTH * MAX_STATEMENTS };

typedef struct {
    bk_dtype dtype;
    bk_shape shape;
    AxisSet walked; /* the axes that a loop subscripts */
    bk_shape line;  /* what that leaves */
    bool shrinks;   /* on each trip, and so takes no part in expressions */
} Variable;

typedef struct {
    uint64_t seed;
    LoopKind type;     /* LOOP_KEEP, LOOP_ASSIGN or LOOP_WHILE */
    LoopKind miss;     /* what keeps it from being one kernel, or LOOP_KINDS */
    LoopKind walk;     /* from LOOP_FORWARDS to LOOP_IRREGULAR */
    bool is_steady;    /* nothing in it depends on a counter in C */
    bool is_in_while;  /* it is a bk_while, or within one */
    bool is_per_point; /* its condition is an array */
    int outputs;
    int first, count; /* the variables that it carries */
    int trips;        /* for a bk_while, the most */

    /* While it runs. */
    int trip;
    bk_array counter; /* of a bk_while */
    bk_array *held;   /* what bk_assign assigns, by variable; or NULL */
} Loop;

typedef struct {
    Run *run;
    int states, count; /* the variables after the states are only read */
    Variable variables[MAX_VARIABLES];
    bk_array arrays[MAX_VARIABLES];
    int depth;
    Loop loops[MAX_DEPTH]; /* each holds the next */
    bool is_rehearsal;
    int temporaries; /* named so far */
} Nest;

static inline void note_kind(const Nest *nest, LoopKind kind) {
    nest->run->program->loop_kinds |= UINT64_C(1) << kind;
}

/* loop_bodies.c */

Value variable_value(const Nest *nest, int index);
void record_body(Nest *nest, Loop *loop);
Value record_condition(Nest *nest, Loop *loop);
Value record_output(Nest *nest, Loop *loop, int index);
/* Lets the stacked outputs of a finished loop show in the program's results. */
void use_record(Nest *nest, Loop *loop, int index, const Value *record);

/* loop_spellings.c */

/* Runs the loop as the program's spelling asks, or in a rehearsal lists it. */
void perform_loop(Nest *nest, Loop *loop);
void set_variable(Nest *nest, Loop *loop, int index, const Value *value);
