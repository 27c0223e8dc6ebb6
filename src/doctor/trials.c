#include "doctor/trials.h"

#include <inttypes.h>

#include "base/dtype.h"
#include "base/numbers.h"
#include "codegen/embedded.h"
#include "ref/elementwise.h"

enum {
    ELEMENTS = 8191,        /* odd, to leave every vector loop a remainder */
    STRIDE = 8 * 8192,      /* bytes from one operand to the next */
    CPU_SPAN = 1024,        /* elements that an item of a CPU-shaped kernel loops over */
    TRIALS_PER_KERNEL = 24, /* few enough to share the compiling among threads */
    UNWRITTEN = 0xa5
};

/* Host memory that all trials use in turn. */
typedef struct {
    char *operands, *expected, *found;
} Sheets;

static int arity_of(const Trial *trial) {
    return trial->form == TRIAL_CAST    ? 1
           : trial->form == TRIAL_CHAIN ? 3
                                        : op_infos[trial->op].arity;
}

static bk_dtype operand_type(const Trial *trial, int position) {
    return trial->form == TRIAL_OP ? op_operand_type(trial->op, position, trial->type)
                                   : trial->type;
}

static bk_dtype result_type(const Trial *trial) {
    return trial->form == TRIAL_CAST ? trial->to : op_result_type(trial->op, trial->type);
}

void trials_add(Exam *exam, Trials *trials, Trial trial) {
    if (trial.form != TRIAL_CAST && !op_is_defined_for(trial.op, trial.type))
        return;
    if (exam->target.has_f64 || (trial.type != BK_F64 && result_type(&trial) != BK_F64))
        LIST_PUSH(&exam->arena, *trials, trial);
}

/* The expression in the functions of src/math, for both the kernel and the report. */
static void spell(Text *text, const Trial *trial, const char *const *operands) {
    const char *type = dtype_value_type(trial->type);
    if (trial->form == TRIAL_CAST) {
        text_format(text, "cast_%s_%s(%s)", type, dtype_value_type(trial->to), operands[0]);
        return;
    }
    if (trial->form != TRIAL_OP)
        text_format(text, "%s_%s(", op_infos[trial->then].name, type);
    text_format(text, "%s_%s(", op_infos[trial->op].name, type);
    for (int i = 0; i < op_infos[trial->op].arity && i < MAX_ARITY; i++)
        text_format(text, "%s%s", i ? ", " : "", operands[i]);
    text_add(text, ")");
    if (trial->form != TRIAL_OP)
        text_format(text, ", %s)", operands[trial->form == TRIAL_CHAIN ? 2 : 1]);
}

static void print_trial(Text *text, const Trial *trial, int number) {
    static const char *const names[MAX_ARITY] = {"a", "b", "c"};
    text_line(text, "FN void trial_%d(GLOBAL const u8 *in, GLOBAL u8 *out, i64 i) {", number);
    for (int i = 0; i < arity_of(trial) && i < MAX_ARITY; i++) {
        bk_dtype type = operand_type(trial, i);
        text_line(text, "%s %s = ((GLOBAL const %s *)(in + %d))[i];", dtype_value_type(type),
                  names[i], dtype_memory_type(type), i * STRIDE);
    }
    Text expression = text_new(text->arena);
    spell(&expression, trial, names);
    text_line(text, "((GLOBAL %s *)out)[i] = %s;", dtype_memory_type(result_type(trial)),
              expression.data);
    text_line(text, "}");
}

static int span_of(const Exam *exam) {
    return exam->target.shape == SHAPE_GPU ? 1 : CPU_SPAN;
}

static void write_kernel(Exam *exam, const Trial *trials, int count) {
    Launch *kernel = exam_add_kernel(exam, doctor_map_text, exam_usual_group(exam));
    launch_define(kernel, "SPAN", "%d", span_of(exam));
    Text each = text_new(&exam->arena);
    for (int i = 0; i < count; i++) {
        print_trial(&kernel->definitions, &trials[i], i);
        text_format(&each, " X(%d)", i);
    }
    text_line(&kernel->definitions, "#define EACH_TRIAL(X)%s", each.data);
}

void trials_write(Exam *exam, const Trials *trials) {
    for (int i = 0; i < trials->count; i += TRIALS_PER_KERNEL)
        write_kernel(exam, &trials->items[i], (int)min_i64(trials->count - i, TRIALS_PER_KERNEL));
    exam->notes = arena_copy(&exam->arena, trials, sizeof *trials);
}

static char *operand_at(const Sheets *sheets, int position) {
    return sheets->operands + (size_t)position * STRIDE;
}

static void interpret(const Trial *trial, const Sheets *sheets) {
    const void *operands[] = {operand_at(sheets, 0), operand_at(sheets, 1), operand_at(sheets, 2)};
    if (trial->form == TRIAL_CAST) {
        ref_cast(trial->type, trial->to, operands[0], sheets->expected, ELEMENTS);
        return;
    }
    ref_apply(trial->op, trial->type, operands, sheets->expected, ELEMENTS);
    const void *later[] = {sheets->expected, operands[trial->form == TRIAL_CHAIN ? 2 : 1]};
    if (trial->form != TRIAL_OP)
        ref_apply(trial->then, trial->type, later, sheets->expected, ELEMENTS);
}

/* As bits, which are exact and know no locale. */
static const char *show(Exam *exam, bk_dtype type, const void *values, int64_t index) {
    uint64_t bits = 0;
    copy_element(&bits, 0, values, index, dtype_size(type));
    return arena_format(&exam->arena, "0x%0*" PRIx64, 2 * (int)dtype_size(type), bits);
}

static void report(Exam *exam, const Trial *trial, const Sheets *sheets, int64_t index) {
    const char *operands[MAX_ARITY] = {"", "", ""};
    for (int i = 0; i < arity_of(trial) && i < MAX_ARITY; i++)
        operands[i] = show(exam, operand_type(trial, i), operand_at(sheets, i), index);
    Text expression = text_new(&exam->arena);
    spell(&expression, trial, operands);
    bk_dtype type = result_type(trial);
    exam_fault(exam, "%s is %s, not %s", expression.data, show(exam, type, sheets->found, index),
               show(exam, type, sheets->expected, index));
}

static bool run_trial(Exam *exam, const Trial *trial, int number, const Sheets *sheets) {
    for (int i = 0; i < arity_of(trial); i++)
        operands_fill(exam, trial->operands, i, operand_type(trial, i), operand_at(sheets, i),
                      ELEMENTS);
    interpret(trial, sheets);
    memset(sheets->found, UNWRITTEN, STRIDE);
    ExamArguments arguments = {exam->memories[0], exam->memories[1], ELEMENTS,
                               (uint32_t)number % TRIALS_PER_KERNEL};
    if (!exam_upload(exam, arguments.in, sheets->operands, (size_t)arity_of(trial) * STRIDE) ||
        !exam_upload(exam, arguments.out, sheets->found, STRIDE) ||
        !exam_launch(exam, number / TRIALS_PER_KERNEL, divide_up(ELEMENTS, span_of(exam)),
                     arguments) ||
        !exam_download(exam, sheets->found, arguments.out, STRIDE))
        return false;
    int64_t wrong =
        exam_compare(exam, result_type(trial), sheets->found, sheets->expected, ELEMENTS);
    if (wrong >= 0)
        report(exam, trial, sheets, wrong);
    return true;
}

bool trials_run(Exam *exam) {
    const Trials *trials = exam->notes;
    const size_t operand_bytes = (size_t)MAX_ARITY * STRIDE;
    Sheets sheets = {arena_allocate(&exam->arena, operand_bytes),
                     arena_allocate(&exam->arena, STRIDE), arena_allocate(&exam->arena, STRIDE)};
    if (!exam_allocate(exam, operand_bytes))
        return false;
    for (int i = 0; i < trials->count; i++)
        if (!run_trial(exam, &trials->items[i], i, &sheets))
            return false;
    return true;
}
