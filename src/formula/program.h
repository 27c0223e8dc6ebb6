/* A parsed formula: postfix code for a stack of values, and the names that it mentions. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/wide.h"
#include "formula/fault.h"
#include "graph/ops.h"

typedef struct Definition Definition;
typedef struct ArrayFunction ArrayFunction;
typedef struct Evaluation Evaluation;
typedef struct Value Value;

/* Takes one value for each parameter, which is None where an optional one is left out. */
typedef Value Caller(Evaluation *run, const ArrayFunction *function, const Value *arguments);

typedef struct {
    const ArrayFunction *function;
    Caller *caller;
} Callee;

/* Each pops `count` values, and all but DO_STORE push one. */
typedef enum {
    DO_INTEGER,
    DO_REAL,
    DO_WORD,
    DO_NONE, /* a bound left out of a range */
    DO_ELLIPSIS,
    DO_LOAD,
    DO_STORE,
    DO_LIST,
    DO_TUPLE,
    DO_RANGE,    /* start, stop, step */
    DO_KEYWORD,  /* marks an argument as the one for `parameter` */
    DO_APPLY,    /* operands */
    DO_CALL,     /* arguments */
    DO_EXPAND,   /* arguments of a definition */
    DO_INDEX,    /* base, subscripts */
    DO_SET_INDEX /* base, subscripts, values */
} Action;

typedef struct {
    Action action;
    int at; /* where in the text it is written */
    int count;
    union {
        Wide integer;
        double real;
        Span word;
        int name;
        int parameter;
        Op op;
        Callee callee;
        const Definition *definition;
    };
} Instruction;

typedef struct {
    Span text;
    int at;       /* where it is first read, or listed */
    bool is_free; /* listed, or read before any assignment */
    bool is_assigned;
    int constant; /* what it means unless bound, for constant_value, or -1 */
} Name;

typedef struct {
    Span text;
    LIST(Instruction) code;
    LIST(Name) names; /* in order of first appearance */
    Map name_places;
    bool lists_parameters;
    IntList parameters; /* the names that operands bind to, in order */
    int stack_size;
    int result_count, results_at;
} Program;

/* Only within arena_run. The program and a copy of its text lie in the arena. NULL after a fault.
 * `definitions` is the latest of those that it may call, or NULL. */
Program *program_parse(Arena *arena, Span text, const Definition *definitions, Fault *fault);

/* A place in `names`, or MAP_ABSENT. */
static inline int program_find_name(const Program *program, Span text) {
    return map_get(&program->name_places, span_hash(text));
}
