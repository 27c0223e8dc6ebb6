/*
 * Every array function but the ops of the table, under NumPy's name, for languages that call them
 * by name. A language converts its values to the kinds of the parameters and calls the row.
 */
#pragma once

#include "beck/indexing.h"
#include "beck/views.h"

enum { MAX_PARAMETERS = 5 };

typedef enum {
    KIND_ARRAY,     /* dense */
    KIND_MATRIX,    /* an array that may be sparse */
    KIND_ARRAYS,    /* one or more */
    KIND_TUPLE,     /* a result: an array for each axis */
    KIND_OPERAND,   /* an array or a scalar */
    KIND_NUMBER,    /* an operand that is a scalar */
    KIND_BOUND,     /* the same, and whole; 2^64 is a float */
    KIND_INTEGER,   /* this and the next are in `integer` */
    KIND_SEED,      /* any 64 bits */
    KIND_REAL,      /* this and the next are in `real` */
    KIND_ORDER,     /* of a norm, where 'fro' is None */
    KIND_FLAG,      /* None is false */
    KIND_AXIS,      /* this and the next are in `axis` */
    KIND_FLAT_AXIS, /* None is BK_FLAT, whatever the default */
    KIND_AXES,
    KIND_SHAPE,
    KIND_WIDTHS, /* one, a pair for every axis, or a pair for each */
    KIND_DTYPE,
    KIND_PAD_MODE,
    KIND_BOUNDS
} DatumKind;

/* An argument or a result. */
typedef struct {
    bool is_none;
    union {
        bk_array array;
        struct {
            int count;
            const bk_array *items;
        } arrays;
        struct {
            int count;
            bk_array items[BK_MAX_RANK];
        } tuple;
        bk_operand operand;
        int64_t integer;
        double real;
        bool flag;
        int axis;
        struct {
            int count;
            int items[BK_MAX_RANK];
        } axes;
        bk_shape shape;
        struct {
            int count;
            int64_t items[2 * BK_MAX_RANK];
        } widths;
        bk_dtype dtype;
        bk_pad_mode pad_mode;
        bk_bounds bounds;
    };
} Datum;

enum { DEFAULT_NONE = BK_FLAT };

typedef struct {
    const char *name;
    DatumKind kind;
    int otherwise;    /* the default, if it is optional: a number, an enumerator or DEFAULT_NONE */
    bool is_loose;    /* the items of its list may be separate arguments */
    bool is_discrete; /* an operand whose fractions could not reach the result */
    bool fails_late;  /* an array here can fail in a later read, so the site must last */
} FunctionParameter;

typedef struct ArrayFunction ArrayFunction;

typedef struct {
    const char *site;
    bk_context cx;
    const ArrayFunction *function;
} Invocation;

struct ArrayFunction {
    const char *name;
    /* Takes a datum for each parameter. It may leave temporaries in the innermost scope, and may
     * return an argument's own handle. */
    Datum (*call)(Invocation call, const Datum *arguments);
    int variant; /* tells apart the rows that share a `call` */
    DatumKind result;
    int required; /* how many parameters, from the first */
    FunctionParameter parameters[MAX_PARAMETERS];
};

/* The last has no name. */
extern const ArrayFunction array_functions[];

int parameter_count(const ArrayFunction *function);
/* What an argument that is left out means. */
Datum parameter_default(const FunctionParameter *parameter);

/* The names of the values of KIND_PAD_MODE and KIND_BOUNDS. Each list ends with NULL. */
extern const char *const pad_mode_names[], *const bounds_names[];
