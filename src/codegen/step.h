/* One step of a plan: a schedule, and the nodes that it reads and makes, by their Node.number. */
#pragma once

#include "codegen/form.h"
#include "codegen/schedule.h"

typedef struct {
    int node;
    /* Each element is read only while the element of the same number is being made. */
    bool is_read_in_place;
    bool is_read_by_row; /* likewise, for the row of the same number */
} StepInput;

typedef struct {
    int node;
    /* It may take the memory of an input of its size that is read in place. */
    bool may_overwrite;
    bool is_in_group; /* of a phase: it lies in the group's memory */
    size_t bytes;
    int base; /* 1 + the input that it starts as, or 0; see step_base */
} StepOutput;

typedef struct {
    int node;
    size_t offset;
} BlockField;

/* Where a kernel leaves the totals of its reductions' blocks, for the verifier to sample: a record
 * for each FOLD_BLOCK terms of each row, in order, from the start of a scratch buffer. */
typedef struct {
    int scratch;
    size_t stride;
    LIST(BlockField) fields; /* none if it leaves no totals */
} BlockTotals;

typedef struct {
    Schedule schedule;
    LIST(StepInput) inputs;
    LIST(StepOutput) outputs;
    IntList gathers; /* a fault word of n blames the n-th of these, counting from 1 */
    /* What it takes to generate a fused step again: its form, and each phase's members in order. */
    KernelForm form;
    const IntList *members;
    IntList written; /* the members that have elements in memory */
    BlockTotals block_totals;

    /* Of a phase. */
    const bool *is_in_group; /* as its Fusion has it */
    int rows_of_group;       /* of a reduction */
} Step;

static inline bool step_finds_in_group(const Step *step, int node) {
    return step->is_in_group && step->is_in_group[node];
}

/* The input of which an output starts as a copy, or as the very memory if that is free; or -1. */
static inline int step_base(const Step *step, int output) {
    return step->outputs.items[output].base - 1;
}
