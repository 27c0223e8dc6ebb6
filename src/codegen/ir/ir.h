/*
 * The innermost level of the kernel IR: a body, which is straight-line code for one point. kernel.h
 * and phases.h put loops and barriers around bodies. Equal values are made once, and operands come
 * before their users.
 */
#pragma once

#include "base/map.h"
#include "graph/node.h"

typedef enum {
    /* Indices. index.h makes and simplifies them. */
    IR_VARIABLE,  /* the point's coordinate on axis `number` */
    IR_TRIP,      /* how many trips of its loop the point has made */
    IR_SUM,       /* `number` plus each operand times its factor */
    IR_QUOTIENT,  /* of an operand that is not negative, by `number` */
    IR_REMAINDER, /* likewise; the second operand is the quotient */

    IR_LITERAL,  /* the bits in `number` */
    IR_CONSTANT, /* the value of constant node `number` */
    IR_START,    /* the start of view node `number / BK_MAX_RANK`, on the axis that remains */
    IR_ARRAY,    /* the memory of stored node `number` */
    IR_TOTAL,    /* of reduction `number`, for this row */

    IR_LOAD,       /* array, index */
    IR_HELD,       /* likewise, but it has been loaded already: held_loads.h */
    IR_RELOAD,     /* index: from output `number`, as the trips before have left it */
    IR_CARRIED,    /* the point's index, or IR_TRIP if all share it: carried value `number` */
    IR_RANDOM,     /* seed, stream, first group, index */
    IR_SPARSE_ROW, /* the arrays of a NODE_SPARSE_ROWS, its breadth if it is a matrix, index;
                    * `number` is the mean length of the rows */
    IR_OP,         /* the operands of attributes.elementwise */
    IR_CAST,
    IR_BITCAST,

    /* Of sweeps: codegen/sweep/sweep.h. */
    IR_SHIFT, /* the operand's value at a neighbouring position: see shift_offset */
    IR_TAP,   /* what the stage's tap `number` reads */
    IR_OWNED, /* whether the position is its tile's own, and not in the halo */

    /* Effects, which come last and keep all else alive. */
    IR_STORE, /* element, in a sweep a guard, index: into output `number` */
    IR_PUT,   /* element: through the stage's tap `number` */
    IR_CARRY, /* element: the next trip's carried value `number` */
    IR_TERM,  /* one operand, or two factors: into reduction `number` */
    IR_CHECK  /* a flag: if it is false, gather node `number` is at fault */
} Opcode;

enum { MAX_OPERANDS = 32, TRIP_AXIS = BK_MAX_RANK };

typedef struct Value Value;

struct Value {
    Opcode opcode;
    bk_dtype dtype;
    int64_t number;
    Attributes attributes;
    int operand_count;
    Value **operands;
    int64_t *factors;

    int id;           /* its place in its body */
    Range range;      /* of an index */
    AxisSet varies;   /* the variables that it depends on */
    const char *name; /* the printer's */
};

typedef struct {
    Arena *arena;
    bk_dtype index_type;
    LIST(Value *) values;
    Map known;
} Body;

/* The value that equals `pattern` in all that comes before `id`. The pattern is copied. */
Value *ir_intern(Body *body, const Value *pattern);

Value *ir_leaf(Body *body, Opcode opcode, bk_dtype dtype, int64_t number);
Value *ir_unary(Body *body, Opcode opcode, bk_dtype dtype, int64_t number, Value *a);
Value *ir_binary(Body *body, Opcode opcode, bk_dtype dtype, int64_t number, Value *a, Value *b);
/* `type` is the op's T. */
Value *ir_op(Body *body, Op op, bk_dtype type, int count, Value **operands);
/* An op whose operands both have type T. */
Value *ir_op2(Body *body, Op op, Value *a, Value *b);
Value *ir_select(Body *body, Value *condition, Value *if_true, Value *if_false);
Value *ir_cast(Body *body, Value *value, bk_dtype dtype);
Value *ir_zero(Body *body, bk_dtype dtype);
/* By an offset on each of three axes. */
Value *ir_shift(Body *body, Value *value, const int offsets[3]);

static inline int shift_offset(const Value *shift, int axis) {
    return (int16_t)((uint64_t)shift->number >> (16 * axis));
}

/* The flag without which a store is not made, or NULL. */
static inline Value *store_guard(const Value *store) {
    return store->operand_count == 3 ? store->operands[1] : NULL;
}

/* Of a load, a store, a random value or a sparse row. */
static inline Value *index_of(const Value *value) {
    return value->operands[value->operand_count - 1];
}

static inline bool ir_is_effect(const Value *value) {
    Opcode opcode = value->opcode;
    return opcode == IR_STORE || opcode == IR_PUT || opcode == IR_CARRY || opcode == IR_TERM ||
           opcode == IR_CHECK;
}

/* Drops the values that no effect needs, and moves the effects to the end. */
void body_prune(Body *body);
/* Works out `varies` again, after axes have been merged. */
void body_finish(Body *body);
/* Roughly, in additions. */
int value_cost(const Value *value);
/* Of the values that depend on any of these variables. */
int body_cost(const Body *body, AxisSet variables);
bool body_has(const Body *body, Opcode opcode);
