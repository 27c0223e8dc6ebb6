/* beck eval */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/dtype.h"
#include "json.h"
#include "overwrite.h"
#include "report.h"

enum { OUTPUT, EXPLAIN, GRAPHVIZ };

/* With the fewest digits that read back the same. */
static void print_float(float value) {
    char text[DECIMAL_TEXT_SIZE] = "nan";
    for (int digits = FLT_DIG; !isnan(value) && digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    fputs(text, stdout);
}

static void print_double(double value) {
    char text[DECIMAL_TEXT_SIZE];
    decimal_format(value, text);
    fputs(text, stdout);
}

static void print_element(bk_dtype dtype, const void *data, int64_t index) {
    uint64_t bits = 0;
    copy_element(&bits, 0, data, index, dtype_size(dtype));
    if (dtype == BK_F32)
        print_float(((const float *)data)[index]);
    else if (dtype_is_float(dtype))
        print_double(((const double *)data)[index]);
    else if (dtype_is_signed(dtype))
        printf("%" PRId64, dtype_signed_value(dtype, bits));
    else
        printf("%" PRIu64, bits);
}

/* A vector as a column, a matrix by rows, and a blank line between matrices. */
static void print_elements(bk_array x, const void *data) {
    bk_dtype dtype = bk_dtype_of(x);
    int64_t count = bk_size(x);
    int64_t row = bk_rank(x) > 1 ? bk_extent(x, -1) : 1;
    int64_t matrix = bk_rank(x) > 1 ? bk_extent(x, -2) * row : count;
    for (int64_t i = 0; i < count && !ferror(stdout); i++) {
        if (i > 0 && i % matrix == 0)
            putchar('\n');
        print_element(dtype, data, i);
        putchar((i + 1) % row == 0 ? '\n' : ' ');
    }
}

static void print_array(bk_context cx, bk_array x) {
    size_t bytes = (size_t)bk_size(x) * bk_dtype_size(bk_dtype_of(x));
    void *data = malloc(bytes + 1);
    if (!data)
        bk_fail(cx, BK_ERROR_MEMORY, "out of host memory for a result of %zu bytes", bytes);
    else if (bk_read_at(NULL, 1, &x, &(bk_destination){data, bytes}) == BK_OK)
        print_elements(x, data);
    free(data);
}

static void json_result(bk_context cx, bk_array x) {
    bk_shape shape = bk_shape_of(x);
    json_begin_object(NULL);
    json_string("dtype", bk_dtype_name(bk_dtype_of(x)));
    json_begin_list("shape");
    for (int axis = 0; axis < shape.rank; axis++)
        json_integer(NULL, shape.dims[axis]);
    json_end_list();
    json_stats(cx);
    json_end_object();
}

/* Cuts each name=FILE at its '=', so that the file follows the name's terminator. */
static bool split_bindings(int count, char **words) {
    for (int i = 0; i < count; i++) {
        char *equals = strchr(words[i], '=');
        if (!equals || equals == words[i] || !equals[1]) {
            complain("expected name=FILE, not '%s'; the formula is one argument, in quotes",
                     words[i]);
            return false;
        }
        *equals = '\0';
    }
    return true;
}

static const char *file_of(const char *name) {
    return strchr(name, '\0') + 1;
}

/* An operand's file may be updated in place, but may not give way to some other array. */
static void check_update(bk_context cx, const char *output, bk_array result, const char *name,
                         bk_array operand) {
    if (!would_overwrite(output, file_of(name)))
        return;
    bk_shape before = bk_shape_of(operand), after = bk_shape_of(result);
    if (names_member(file_of(name)) || before.rank != after.rank ||
        memcmp(before.dims, after.dims, (size_t)before.rank * sizeof *before.dims) != 0)
        bk_fail(cx, BK_ERROR_OUTPUT,
                "writing %s would overwrite the input %s with another array, as they are the "
                "same file: choose another name",
                output, input_path(file_of(name)));
}

static bk_array evaluate(bk_context cx, const Invocation *invocation) {
    int count = invocation->operand_count - 1;
    char *const *names = invocation->operands + 1;
    bk_operand *operands = calloc((size_t)count + 1, sizeof *operands);
    if (!operands)
        return bk_fail(cx, BK_ERROR_MEMORY, "out of host memory");
    for (int i = 0; i < count; i++)
        operands[i] = bk_operand_of_array(bk_load(cx, input_path(file_of(names[i]))));
    bk_array result = bk_formula_named_at(NULL, cx, invocation->operands[0], count,
                                          (const char *const *)names, operands);
    for (int i = 0; i < count && bk_check(cx) == BK_OK; i++)
        check_update(cx, invocation->options[OUTPUT].text, result, names[i], operands[i].as.array);
    free(operands);
    return result;
}

static ExitStatus explain(bk_context cx, bk_array result, const Invocation *invocation) {
    const char *text = bk_explain_at(
        NULL, invocation->options[GRAPHVIZ].given ? BK_AS_GRAPHVIZ : BK_AS_TEXT, 1, &result);
    if (!invocation->json) {
        fputs(text, stdout);
    } else if (*text) {
        json_begin_object(NULL);
        json_string("explanation", text);
        json_stats(cx);
        json_end_object();
    }
    return close_context(cx);
}

static ExitStatus run_eval(const Invocation *invocation) {
    const char *output = invocation->options[OUTPUT].text;
    bool explains = invocation->options[EXPLAIN].given || invocation->options[GRAPHVIZ].given;
    if (explains && output) {
        complain("an explanation computes nothing for -o to write");
        return EXIT_USAGE;
    }
    int count = invocation->operand_count - 1;
    bk_context cx;
    if (!split_bindings(count, invocation->operands + 1) || !open_context(invocation->device, &cx))
        return EXIT_USAGE;
    check_outputs(cx, invocation, 1, &output, 0, NULL);
    if (output)
        bk_check_save(cx, output);
    bk_array result = evaluate(cx, invocation);
    if (explains)
        return explain(cx, result, invocation);
    if (output)
        bk_save(result, output);
    else if (!invocation->json)
        print_array(cx, bk_to_dense_at(NULL, result));
    else if (!bk_is_sparse(result) && bk_eval_at(NULL, 1, &result) == BK_OK)
        bk_sync(cx);
    if (invocation->json && bk_check(cx) == BK_OK)
        json_result(cx, result);
    return close_context(cx);
}

const Command eval_command = {
    .name = "eval",
    .operands = "FORMULA [name=FILE ...]",
    .summary = "Evaluate a formula over arrays in files",
    .details =
        "Prints the value unless -o or --json is given. A FILE is .npy, .npz, Matrix Market\n"
        "or a table such as CSV, perhaps compressed. ARCHIVE/NAME is a member of an\n"
        "archive, and - is standard input. For example:\n\n"
        "  beck eval 'norm(b - A @ x) / norm(b)' A=a.mtx b=b.npy x=x.npy\n"
        "  beck eval 't = linspace(0, 2*pi, 100); sin(t)' -o wave.npy",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .dashed_operands = true,
    .options = {[OUTPUT] = {"--output", "-o", OPTION_TEXT, "FILE",
                            "write the value as .npy, .mtx, .csv, .tsv or .txt"},
                [EXPLAIN] = {"--explain", NULL, OPTION_FLAG, NULL,
                             "show what fuses and why, and compute nothing"},
                [GRAPHVIZ] = {"--graphviz", NULL, OPTION_FLAG, NULL,
                              "the same, as a graph for Graphviz's dot"}},
    .computes = true,
    .run = run_eval,
};
