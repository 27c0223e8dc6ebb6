/* Elementwise expressions, computed by a device and by the interpreter. */
#pragma once

#include "doctor/operands.h"
#include "graph/ops.h"

typedef enum {
    TRIAL_OP,    /* op(a, b, c) */
    TRIAL_CHAIN, /* then(op(a, b), c), which a compiler may contract */
    TRIAL_UNDO,  /* then(op(a, b), b), which it may simplify */
    TRIAL_CAST
} TrialForm;

typedef struct {
    TrialForm form;
    OperandKind operands;
    bk_dtype type;
    Op op, then;
    bk_dtype to; /* of a cast */
} Trial;

typedef LIST(Trial) Trials;

/* Leaves out a trial whose op lacks the type, or whose types the device lacks. */
void trials_add(Exam *exam, Trials *trials, Trial trial);
/* Writes their kernels, and keeps the trials for the run. */
void trials_write(Exam *exam, const Trials *trials);
bool trials_run(Exam *exam);
