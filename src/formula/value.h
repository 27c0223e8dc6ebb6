/* What the parts of a formula evaluate to, and how those become arguments of the API. */
#pragma once

#include "base/arena.h"
#include "base/wide.h"
#include "formula/fault.h"
#include "graph/ops.h"

#include "beck/views.h"

typedef enum {
    VALUE_NONE,   /* None, or an argument or bound left out */
    VALUE_SCALAR, /* has no element type until it meets an array, like a C scalar */
    VALUE_HUGE,   /* an integer beyond 64 bits, as on the way to 2**64 - 1 */
    VALUE_ARRAY,
    VALUE_LIST,
    VALUE_TYPE,
    VALUE_WORD,
    VALUE_RANGE,
    VALUE_ELLIPSIS
} ValueKind;

/* Where integers came from, for origin.h. */
typedef struct {
    bool is_size;      /* an extent */
    bool is_total;     /* a sum, a count or an extreme of elements */
    bool is_truncated; /* computed from the quotient at `divided_at`, which may have lost a part */
    bool is_share;     /* and that was by a size or a total */
    int divided_at;
    int64_t among; /* of a sum: how many terms it has, or else 0 */
} Origin;

typedef struct Environment Environment;
typedef struct Value Value;

struct Value {
    ValueKind kind;
    int at;      /* where in the text it arose */
    int keyword; /* as a named argument, 1 + its parameter's place; otherwise 0 */
    Origin origin;
    union {
        bk_operand operand; /* of a scalar or an array */
        struct {
            const Value *items;
            int count;
            int depth, weight; /* how deep it nests, and its items at all depths */
            bool is_tuple;     /* in round brackets, so that as a subscript it is several */
        } list;
        struct {
            Wide value;
            bool is_literal;
        } huge;
        bool is_left_out; /* of an argument, rather than given as None */
        bk_dtype dtype;
        Span word;
        bk_range range;
    };
};

/*
 * One evaluation of a formula. Its errors stick to the context like any others, so code goes on
 * with poison after one, and only the first is reported. Operations get no site: the message
 * gains one afterwards, together with the column.
 */
typedef struct Evaluation {
    bk_context cx;
    Environment *environment;
    const char *site;
    Span text;
    Arena *arena;
    const char *lasting_site; /* the latest that was handed out */
    int at;                   /* what an operation's error points at */
    Fault fault;
} Evaluation;

static inline bool evaluation_failed(const Evaluation *run) {
    return run->fault.error.status != BK_OK;
}

/* Returns poison. */
Value evaluation_fail(Evaluation *run, int at, bk_status status, const char *format, ...)
    PRINTF_LIKE(4);
Value evaluation_overflow(Evaluation *run, int at);
/* "expected <what>, not a list". Returns poison. */
Value evaluation_expect(Evaluation *run, const Value *value, const char *what);
/* A site with the current column, for a gather or scatter, whose error comes with a later read. */
const char *evaluation_lasting_site(Evaluation *run);

static inline Value value_of_operand(bk_operand operand) {
    return (Value){.kind = operand.kind == BK_OPERAND_ARRAY ? VALUE_ARRAY : VALUE_SCALAR,
                   .operand = operand};
}

static inline Value value_of_array(bk_array array) {
    return value_of_operand(bk_operand_of_array(array));
}

static inline Value value_of_integer(int64_t integer) {
    return value_of_operand(bk_operand_of_signed(integer));
}

static inline Value value_of_real(double real) {
    return value_of_operand(bk_operand_of_float(real));
}

static inline Value value_of_whole(Wide whole) {
    return wide_fits(whole) ? value_of_operand(wide_to_operand(whole))
                            : (Value){.kind = VALUE_HUGE, .huge = {whole, false}};
}

/* The list does not copy its items. */
static inline Value value_of_list(const Value *items, int count, int at) {
    return (Value){.kind = VALUE_LIST, .at = at, .list = {items, count, 1, count, true}};
}

/* A list as it is, and any other value as a list of one. */
static inline Value value_as_list(const Value *value) {
    return value->kind == VALUE_LIST ? *value : value_of_list(value, 1, value->at);
}

static inline bool value_is_given(const Value *value) {
    return value->kind != VALUE_NONE;
}

static inline bool value_is_bool(const Value *value) {
    return value->kind == VALUE_SCALAR && value->operand.kind == BK_OPERAND_BOOL;
}

bool value_is_float(const Value *value);
/* Whether the op works in a float type on these scalars and arrays. */
bool values_meet_in_floats(Op op, const Value *operands);
/* Whether it is an integer or a bool, and no array. */
bool value_is_whole(const Value *value, Wide *whole);

/* A list of copies of the items. Refuses one that is too deep or large to become an array. */
Value value_collect(Evaluation *run, const Value *items, int count, bool is_tuple);

/* A dense array: a scalar has rank 0, and a list's items lie along the first axis. */
bk_array value_to_array(Evaluation *run, const Value *value);
bk_array value_to_array_or_sparse(Evaluation *run, const Value *value);
/* The same, but a scalar stays one. */
bk_operand value_to_operand(Evaluation *run, const Value *value);

/* The same as a value, which keeps its origin and may be huge. */
static inline Value value_as_operand(Evaluation *run, const Value *value) {
    Value operand = *value;
    if (value->kind != VALUE_SCALAR && value->kind != VALUE_HUGE) {
        operand.kind = VALUE_ARRAY;
        operand.operand = bk_operand_of_array(value_to_array(run, value));
    }
    return operand;
}

/* These take an array of rank 0 too, and wait for its value. */
Wide value_to_whole(Evaluation *run, const Value *value);
int64_t value_to_integer(Evaluation *run, const Value *value);
double value_to_real(Evaluation *run, const Value *value);
int value_to_axis(Evaluation *run, const Value *value);
bool value_to_flag(Evaluation *run, const Value *value);

/* These take one number or a list. */
bk_shape value_to_shape(Evaluation *run, const Value *value);
/* Returns how many there are. */
int value_to_axes(Evaluation *run, const Value *value, int axes[BK_MAX_RANK]);

bk_dtype value_to_dtype(Evaluation *run, const Value *value);
/* The place of a word among `choices`, which end with NULL. */
int value_to_choice(Evaluation *run, const Value *value, const char *const *choices);
