/* The checks of elementwise operations. In full, they try the whole op table and every cast. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "doctor/checks.h"
#include "doctor/trials.h"

static void add_for_floats(Exam *exam, Trials *trials, Trial trial) {
    for (trial.type = 0; (int)trial.type < DTYPE_COUNT; trial.type++)
        if (dtype_is_float(trial.type))
            trials_add(exam, trials, trial);
}

static void write_for_floats(Exam *exam, const Trial *patterns, int count) {
    Trials trials = {0};
    for (int i = 0; i < count; i++)
        add_for_floats(exam, &trials, patterns[i]);
    trials_write(exam, &trials);
}

static void write_ops(Exam *exam, Op first, Op end) {
    Trials trials = {0};
    for (Op op = first; op < end; op++)
        for (bk_dtype type = 0; (int)type < DTYPE_COUNT; type++)
            trials_add(exam, &trials, (Trial){.op = op, .type = type});
    trials_write(exam, &trials);
}

static void write_listed(Exam *exam, const Trial *listed, int count) {
    Trials trials = {0};
    for (int i = 0; i < count; i++)
        trials_add(exam, &trials, listed[i]);
    trials_write(exam, &trials);
}

#define TYPED(name, dtype) \
    { .op = OP_##name, .type = (dtype) }

/* The op table has the exact operations first, and the elementary functions from exp on. */
void write_arithmetic(Exam *exam) {
    static const Trial few[] = {
        TYPED(add, BK_F32),     TYPED(mul, BK_F32), TYPED(div, BK_F32), TYPED(lt, BK_F32),
        TYPED(minimum, BK_F32), TYPED(add, BK_F64), TYPED(mul, BK_F64), TYPED(div, BK_F64),
        TYPED(mul, BK_I32),     TYPED(div, BK_I32), TYPED(mul, BK_U64), TYPED(shift_right, BK_I64)};
    if (exam->quick)
        write_listed(exam, few, COUNT_OF(few));
    else
        write_ops(exam, OP_add, OP_exp);
}

void write_math_library(Exam *exam) {
    static const Trial few[] = {TYPED(exp, BK_F32), TYPED(sinpi, BK_F32), TYPED(log, BK_F64)};
    if (exam->quick)
        write_listed(exam, few, COUNT_OF(few));
    else
        write_ops(exam, OP_exp, OP_COUNT);
}

void write_square_root(Exam *exam) {
    static const Trial roots[] = {
        {.op = OP_sqrt}, {.op = OP_sqrt, .operands = OPERANDS_SUBNORMAL}, {.op = OP_rsqrt}};
    write_for_floats(exam, roots, COUNT_OF(roots));
}

void write_contraction(Exam *exam) {
    static const Trial temptations[] = {
        {TRIAL_CHAIN, OPERANDS_MODERATE, .op = OP_mul, .then = OP_add},
        {TRIAL_CHAIN, OPERANDS_MODERATE, .op = OP_mul, .then = OP_sub},
        {TRIAL_OP, OPERANDS_MODERATE, .op = OP_fma},
        {TRIAL_UNDO, OPERANDS_MODERATE, .op = OP_add, .then = OP_sub},
        {TRIAL_UNDO, OPERANDS_MODERATE, .op = OP_mul, .then = OP_div}};
    write_for_floats(exam, temptations, COUNT_OF(temptations));
}

void write_subnormals(Exam *exam) {
    static const Op ops[] = {OP_add, OP_mul, OP_div, OP_lt};
    Trials trials = {0};
    for (int i = 0; i < COUNT_OF(ops); i++)
        add_for_floats(exam, &trials, (Trial){.op = ops[i], .operands = OPERANDS_SUBNORMAL});
    trials_add(exam, &trials, (Trial){TRIAL_CAST, OPERANDS_SUBNORMAL, BK_F32, .to = BK_F64});
    trials_write(exam, &trials);
}

#define CAST(from, into) \
    { .form = TRIAL_CAST, .type = (from), .to = (into) }

void write_conversions(Exam *exam) {
    static const Trial few[] = {CAST(BK_F32, BK_I32), CAST(BK_F64, BK_U64), CAST(BK_I64, BK_F32),
                                CAST(BK_U32, BK_F32), CAST(BK_U64, BK_F64), CAST(BK_F64, BK_F32)};
    if (exam->quick) {
        write_listed(exam, few, COUNT_OF(few));
        return;
    }
    Trials trials = {0};
    for (bk_dtype from = 0; (int)from < DTYPE_COUNT; from++)
        for (bk_dtype to = 0; (int)to < DTYPE_COUNT; to++)
            if (from != to)
                trials_add(exam, &trials, (Trial)CAST(from, to));
    trials_write(exam, &trials);
}
