/*
 * IR to text, the same for every dialect. A kernel's definitions are a set of generated functions,
 * which a template then calls. Each takes PARAMETERS, all the kernel's own, and a State: the
 * current point, with the values that are the same at every point.
 */
#pragma once

#include "codegen/ir/kernel.h"
#include "codegen/step.h"

typedef struct {
    Kernel *kernel;
    Step *step;
    Launch *launch;
    Arena *arena;

    Text parameters, arguments;
    Text own_names, types;
    Text fields, setup; /* of the State, and what gives them their values */
    Text functions;

    Map known; /* from what a name stands for to its place in `names` */
    LIST(const char *) names;
    int value_count;
    const char *total; /* where an epilogue of several points finds its one total, or NULL */
    /* What surrounds the number of a carried value, in the function being printed. */
    const char *before_carried, *after_carried;
    const char *before_shared; /* likewise, if a thread's points share the value */
    const char **taps; /* what each IR_TAP and IR_PUT of the function being printed stands for */
} Printer;

static inline bool is_uniform_carried(const Printer *printer, const Value *value) {
    return (value->opcode == IR_CARRIED || value->opcode == IR_CARRY) &&
           printer->kernel->loop->carried[value->number].storage == STORAGE_UNIFORM;
}

Printer printer_begin(Kernel *kernel, Step *step, Launch *launch);
/* Puts the text together in the launch's definitions. */
void printer_end(Printer *printer);

/* Each function and type that is printed has its name given here, so that phases can share it. */
void printer_own(Printer *printer, const char *name);

/* These add a parameter for the template's use. */
void printer_number(Printer *printer, const char *name, bk_dtype dtype, int64_t value);
void printer_words(Printer *printer, const char *name, ArgumentKind kind, int index);

/* These return an expression. Any parameter or type that it needs is added. */
const char *print_index_number(Printer *printer, int64_t number);
const char *print_quotient(Printer *printer, const char *dividend, int64_t divisor);
const char *print_literal(Printer *printer, bk_dtype dtype, uint64_t bits);
const char *print_output(Printer *printer, const Value *store);
/* The address space of an IR_ARRAY, or of a store's output. */
const char *print_space(const Printer *printer, const Value *value);
const char *print_fault_word(Printer *printer);
const char *print_pack_type(Printer *printer, bk_dtype dtype, int width);
/* The operands have their names. */
const char *print_value(Printer *printer, const Value *value);
const char *print_index(Printer *printer, const Value *index, int64_t plus);
/* The first `count` operands, between commas. */
const char *print_operands(Printer *printer, const Value *value, int count);
/* The function for a random value, in the form "element", "group" or "strip". */
const char *print_random_function(Printer *printer, const Value *value, const char *form);
/* The function that makes a strip of a random value, a sparse row or an op, if the op has one. */
const char *print_strip_function(Printer *printer, const Value *value);

const char *printer_fresh_name(Printer *printer);
/* What the fault word holds when this check fails. */
int printer_blame(Printer *printer, const Value *check);
