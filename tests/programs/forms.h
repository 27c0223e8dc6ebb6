/* The kinds of step, and what they are written with. */
#pragma once

#include "base/dtype.h"
#include "base/error.h"
#include "base/numbers.h"
#include "graph/shape.h"
#include "programs/run.h"
#include "support/samples.h"

/* A piece of C for the listing. */
typedef struct {
    char text[400];
} Code;

/* An array or a scalar, and the expression that gives it. */
typedef struct {
    bk_operand operand;
    bk_array array;
    bk_dtype dtype;
    bk_shape shape;
    int64_t count;
    Code code;
} Value;

enum { MAX_LATE_READS = MAX_READS / 2 };

typedef struct {
    Program *program;
    bk_context cx;
    bk_scope scope;
    int pass;
    Listing *listing;
    Trace *trace;
    bk_array arrays[MAX_STEPS];
    bool is_live[MAX_STEPS];
    int late_count; /* of held arrays, which are read with the results */
    bk_array late_arrays[MAX_LATE_READS];
    char late_names[MAX_LATE_READS][READ_NAME_SIZE];
    Dice cuts;     /* for CUTS_EXTRA */
    bk_array hold; /* likewise */

    /* Of the step in hand. */
    int at;
    Step *step;
    Dice *dice;   /* for structure: the same in every pass */
    Dice *values; /* for data and scalars */
} Run;

typedef enum {
    ROLE_SOURCE,     /* makes an array of the step's type and shape; `x` is NULL */
    ROLE_OPERATION,  /* makes an array from `x`, or returns NO_ARRAY if that does not suit it */
    ROLE_ALONG_AXES, /* the same, and `x` has an axis */
    ROLE_EFFECT      /* makes none */
} FormRole;

struct Form {
    const char *name;
    bk_array (*perform)(Run *run, const Value *x);
    FormRole role;
    int weight;  /* how often it is drawn */
    int kernels; /* roughly how many it adds to a program */
};

#define NO_ARRAY ((bk_array){0})

/* Each list ends with a form that has no name. */
extern const Form source_forms[], arithmetic_forms[], view_forms[], indexing_forms[],
    control_forms[], loop_forms[];
/* It is on no list, and is a program by itself. */
extern const Form stencil_form;
/* Counts through all the lists; NULL past the last. */
const Form *form_at(int index);

static inline bool form_has_trips(const Form *form) {
    return form == loop_forms || form == &stencil_form;
}

/* listing.c */

Code code(const char *format, ...) PRINTF_LIKE(1);
Code code_of_dtype(bk_dtype dtype);
Code code_of_shape(const bk_shape *shape);
Code code_of_ints(int count, const int *numbers);
Code code_of_values(int count, const Value *values);
/* Adds an item to a comma-separated list. */
void code_add(Code *list, Code item);
void say(Run *run, const char *format, ...) PRINTF_LIKE(2);
/* Lists the call that gives the step's value. It precedes the call, which might crash. */
#define SAY_CALL(run, ...) say(run, "bk_array v%d = %s;", (run)->at, code(__VA_ARGS__).text)

/* operands.c. Each slot from 1 up serves one operand of the step. */

Value value_of(bk_array array, Code expression);
Value value_cast(const Value *x, bk_dtype dtype);
Value value_reshaped(const Value *x, bk_shape shape);
/* A C scalar that an array of this type accepts. */
Value draw_scalar(Run *run, bk_dtype dtype);
Value draw_sample(Run *run, bk_dtype dtype, bk_shape shape, SampleKind kind);
/* A sample of any kind. */
Value draw_data(Run *run, bk_dtype dtype, bk_shape shape);
Value draw_filled(Run *run, bk_dtype dtype, bk_shape shape);
/* The first operand: an earlier value, most often the latest. */
Value draw_subject(Run *run);
/* An array of this type and shape: an earlier value, cast or rearranged, or else fresh data. */
Value draw_operand(Run *run, int slot, bk_dtype dtype, bk_shape shape);
/* A scalar, or an array of any type that broadcasts with `x`. */
Value draw_partner(Run *run, int slot, const Value *x);
/* A scalar, or an array that broadcasts to `shape`. */
Value draw_filling(Run *run, int slot, bk_dtype dtype, bk_shape shape);
/* `shape` with some leading axes gone and some extents 1. */
bk_shape draw_thinner(Dice *dice, bk_shape shape);
/* The most elements that a step may make. */
int64_t run_limit(const Run *run);
/* An extent by which something of `count` elements may be multiplied. */
int64_t draw_factor(Run *run, int64_t count);

/* view_spellings.c */

bk_array spelt_roll(const Run *run, bk_array x, int64_t shift, int axis);
bk_array spelt_flip(const Run *run, bk_array x, int axis);
bk_array spelt_slice(const Run *run, bk_array x, int count, const bk_range *ranges);
bk_array spelt_set_slice(const Run *run, bk_array x, const bk_operand *value, int count,
                         const bk_range *ranges);

/* run.c */

/* Reads the values of these steps together, into the trace. */
void run_read(Run *run, int count, const int *steps);
/* Reads an array that is no step's value: at once, or along with the results. */
void run_read_now(Run *run, const Value *x);
void run_read_later(Run *run, const Value *x);
/* With that chance under CUTS_EXTRA, computes `x` or holds it for a while. */
void run_cut_perhaps(Run *run, bk_array x, int percent);
/* Releases all but the values of these steps. */
void run_keep(Run *run, int count, const int *steps);
/* Their arrays, and their names as a list. */
Code run_arrays(const Run *run, int count, const int *steps, bk_array *arrays);
/* The live step that an operand stands for, or OPERAND_FRESH. */
int run_resolve(const Run *run, int operand);
