/*
 * A random program is a list of steps. A step is only a form, a seed and the steps that it uses:
 * the form draws its axes, widths and scalars to suit the operands that it meets, and makes fresh
 * data for any that is missing or does not fit. So whatever the shrinker does leaves a program.
 */
#pragma once

#include "beck/beck.h"
#include "support/dice.h"

enum { MAX_STEPS = 48, MAX_OPERANDS = 4 };

/* What an operand can be besides the number of an earlier step. */
enum { OPERAND_FRESH = -1, OPERAND_UNDECIDED = -2 };

typedef struct Form Form;

typedef struct {
    const Form *form;
    uint64_t seed;
    int operands[MAX_OPERANDS]; /* the first run decides them */
    bool is_dropped;            /* then it stands for its first operand */
    bool is_result;             /* read at the end; the first run decides this too */
    uint32_t omitted;           /* a bit for each part of its loops that the shrinker took out */
    int trips;                  /* the most that any of its loops makes */
    bool has_value;
    bk_dtype dtype; /* of its value: given to a source, and noted down for the others */
    bk_shape shape;
} Step;

typedef enum {
#define KIND(name, description) LOOP_##name,
#include "programs/loop_kinds.h"
#undef KIND
    LOOP_KINDS
} LoopKind;

extern const char *const loop_kind_names[LOOP_KINDS];

typedef enum {
    CUTS_AS_DRAWN,
    CUTS_EXTRA, /* evals, keeps and holds here and there */
    CUTS_NONE   /* no step keeps, releases or evaluates */
} CutSpelling;

/* A loop that cannot be written in the way asked for stays as drawn. */
typedef enum {
    LOOPS_AS_DRAWN,
    LOOPS_ON_HOST, /* the oracle: no bk_while, and each trip is computed before the next */
    LOOPS_WITH_KEEP,
    LOOPS_WITH_ASSIGN,
    LOOPS_UNROLLED,
    LOOPS_AS_WHILE
} LoopSpelling;

/* How a program is written, which must not change what it reads. Its listing is as drawn. */
typedef struct {
    CutSpelling cuts;
    LoopSpelling loops;
    bool respells_views;
} Spelling;

typedef struct {
    uint64_t seed;
    int64_t budget; /* roughly the elements of its arrays */
    Spelling spelling;
    uint64_t loop_kinds; /* a bit for each that a run has met */
    bool is_decided;
    int count;
    Step steps[MAX_STEPS];
    void (*before_step)(bk_context cx); /* or NULL */
} Program;

typedef struct {
    int steps;
    int64_t elements;
    int trips;     /* or 0 for any number */
    bool loops;    /* whether every program has one */
    bool stencils; /* whether every program is a scheme of those: stencil.h */
} ProgramLimits;

Program program_draw(uint64_t seed, ProgramLimits limits);
/* The step with a value that an operand stands for, or a negative number. */
int program_resolve(const Program *program, int operand);

bk_dtype draw_dtype(Dice *dice);
/* From 0 to `most`, and often next to a size at which kernels change their ways. */
int64_t draw_extent(Dice *dice, int64_t most);
/* With at most `budget` elements. */
bk_shape draw_shape(Dice *dice, int64_t budget);
/* Of 1 to 3 axes, each too long for a sweep to spell out. */
bk_shape draw_mesh(Dice *dice, int64_t budget);
/* The numbers from 0 to count - 1 in a random order. */
void draw_order(Dice *dice, int count, int *order);
