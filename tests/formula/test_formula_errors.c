/* What a bad formula reports, and the limits. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "functions/registry.h"
#include "support/dice.h"
#include "support/support.h"

/* x is f32 (2, 3) and v is i32 (4). */
static bk_array evaluate(bk_context cx, const char *text) {
    const char *names[] = {"x", "v", "alpha"};
    bk_operand operands[] = {BK_OPERAND(bk_ones(cx, BK_F32, BK_SHAPE(2, 3))),
                             BK_OPERAND(bk_iota(cx, BK_I32, 4)), BK_OPERAND(0.5)};
    return bk_formula_named_at("main.c:7", cx, text, 3, names, operands);
}

static const struct {
    const char *text;
    bk_status status;
    const char *message;
} mistakes[] = {
    {"", BK_ERROR_INPUT, "column 1: expected a value, but the formula ends"},
    {"x + ", BK_ERROR_INPUT, "column 4: expected a value"},
    {"x + * 2", BK_ERROR_INPUT, "column 5: expected a value before '*'"},
    {"2 * (x + 1", BK_ERROR_INPUT, "column 5: this '(' lacks its ')'"},
    {"x + 1)", BK_ERROR_INPUT, "column 6: expected an operator or ';' before ')'"},
    {"x ? 1", BK_ERROR_INPUT, "column 3: this '?' lacks its ':'"},
    {"x $ 1", BK_ERROR_INPUT, "column 3: unexpected character '$'"},
    {"x \xE2\x88\x92 1", BK_ERROR_INPUT, "column 3: unexpected byte 0xE2"},
    {"x *** 2", BK_ERROR_INPUT, "column 5: expected a value before '*'"},
    {"v ** -1", BK_ERROR_ARGUMENT, "column 3: power of i32 (4): an integer has no negative powers"},
    {"3 ** 41", BK_ERROR_ARGUMENT, "column 3: the result does not fit"},
    {"3 ** 3 ** 3 ** 3", BK_ERROR_ARGUMENT, "column 3: the result does not fit"},
    {"v + 2 ** 64", BK_ERROR_ARGUMENT, "column 7: the result does not fit"},
    {"[-1, 2 ** 63]", BK_ERROR_TYPE, "column 1: neither i64 nor u64 holds"},
    {"norm(x, 0)", BK_ERROR_ARGUMENT, "column 9: this argument is the order"},
    {"(v > 0) @ (v > 1)", BK_ERROR_TYPE, "column 9: both factors are bool"},
    {"select([v > 0], [v], 0)", BK_ERROR_INPUT, "column 1: this is not NumPy's select"},
    {"x ^ 2", BK_ERROR_TYPE, "column 3: '^' is the exclusive or"},
    {"x and x", BK_ERROR_INPUT, "column 3: there is no 'and'"},
    {"0 < x < 1", BK_ERROR_INPUT, "column 7: comparisons do not chain"},
    {"2x", BK_ERROR_INPUT, "column 2: expected an operator between '2' and 'x'"},
    {"x * 1.5f", BK_ERROR_INPUT, "column 8: a number takes the array's type"},
    {"v + 010", BK_ERROR_INPUT, "column 5: drop the leading 0"},
    {"x + 1e999", BK_ERROR_INPUT, "column 5: this number is too large"},
    {"18446744073709551616", BK_ERROR_INPUT, "column 1: this integer needs more than 64 bits"},
    {"1 << 64", BK_ERROR_ARGUMENT, "column 3: the result does not fit"},
    {"x * (1/2)", BK_ERROR_INPUT, "column 7: dividing integers truncates"},
    {"x * alpah", BK_ERROR_INPUT, "column 5: unknown name 'alpah'; did you mean 'alpha'?"},
    {"1 + sqtr(x)", BK_ERROR_INPUT, "column 5: unknown function 'sqtr'; did you mean 'sqrt'?"},
    {"sqrt + 1", BK_ERROR_INPUT, "column 1: 'sqrt' has no value"},
    {"sqrt(x, 2)", BK_ERROR_INPUT, "column 1: sqrt takes 1 argument, not 2"},
    {"roll(x)", BK_ERROR_INPUT, "column 1: 'shift' is missing from roll(x, shift[, axis])"},
    {"sum(x, axes=0)", BK_ERROR_INPUT, "column 8: sum has no parameter 'axes'; did you mean"},
    {"max(x, 0.5)", BK_ERROR_INPUT, "column 8: this argument is an axis"},
    {"pad(x, 1, 'egde')", BK_ERROR_TYPE, "column 11: expected 'constant', 'edge', 'reflect' or"},
    {"x[0, 1, 2]", BK_ERROR_SHAPE, "column 9: too many subscripts"},
    {"x[0.5]", BK_ERROR_TYPE, "column 3: expected an integer, not a float"},
    {"x + 1; x", BK_ERROR_INPUT, "column 1: this value is never used"},
    {"x + 1 = 2", BK_ERROR_INPUT, "column 7: only a name, or a name with subscripts"},
    {"y = x; y, y", BK_ERROR_INPUT, "column 8: expected 1 result, not 2"},
    {"(x) -> x + v", BK_ERROR_INPUT, "column 12: 'v' is not among the names listed"},
    {"1 + x * v", BK_ERROR_SHAPE, "column 7: mul of f32 (2, 3), i32 (4)"},
    {"1 + sum(x, 2)", BK_ERROR_SHAPE, "column 5: sum of f32 (2, 3)"},
    {"1 + take(x, x)", BK_ERROR_TYPE, "main.c:7: formula, column 5: take of"},
    {"y = x;\ny = y @ y", BK_ERROR_SHAPE, "line 2, column 7: matmul"},
    {"[[[[[[[[[1]]]]]]]]]", BK_ERROR_SHAPE, "column 1: lists nest at most 8 deep"},
    {"a = [1,1,1,1,1,1,1,1,1,1,1]; a = [a,a,a,a,a,a,a,a,a,a]; a = [a,a,a,a,a,a,a,a,a,a];"
     "a = [a,a,a,a,a,a,a,a,a,a]; a = [a,a,a,a,a,a,a,a,a,a]; a = [a,a,a,a,a,a,a,a,a,a]",
     BK_ERROR_SHAPE, "a list has at most"},
};

static void an_error_gives_its_column_and_cause(bk_context cx) {
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(bk_is_valid(evaluate(cx, mistakes[i].text)));
        assert_error(cx, mistakes[i].status, mistakes[i].message);
    }
}

static void count_error(const bk_error *error, void *count) {
    assert_string_equal(error->message, "main.c:7: formula, column 5: unknown name 'q'\n"
                                        "  x + q\n"
                                        "      ^");
    ++*(int *)count;
}

static void the_handler_hears_once_and_the_error_sticks(bk_context cx) {
    int count = 0;
    bk_array before = bk_iota(cx, BK_I32, 2);
    bk_on_error(cx, count_error, &count);
    evaluate(cx, "x + q");
    assert_false(bk_is_valid(bk_formula("x + 1", before)));
    assert_int_equal(count, 1);
    assert_error(cx, BK_ERROR_INPUT, "unknown name");
    assert_elements(bk_formula("x + 1", before), int32_t, 1, 2);
}

static void a_bad_index_found_later_still_gives_its_column(bk_context cx) {
    bk_value(evaluate(cx, "sum(v[v + 1])"));
    assert_error(cx, BK_ERROR_INDEX, "main.c:7: formula, column 6");
}

static void bad_arguments_are_refused(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F64, 2), first = x, second = x;
    bk_formula("x + y", x);
    assert_error(cx, BK_ERROR_INPUT, "column 5: 1 operand for 2 names: x, y");
    bk_formula("x + e", x, x);
    assert_error(cx, BK_ERROR_INPUT, "'e' is a constant unless it is listed");
    bk_formula(NULL, x);
    assert_error(cx, BK_ERROR_ARGUMENT, "the text is NULL");
    bk_formula_named(cx, "x", 2, BK_ITEMS(char *, "x", "x"),
                     BK_ITEMS(bk_operand, BK_OPERAND(1), BK_OPERAND(2)));
    assert_error(cx, BK_ERROR_ARGUMENT, "'x' is given two values");

    assert_int_equal(bk_formula_into(BK_RESULTS(&first, &second), "x", x), BK_ERROR_INPUT);
    assert_error(cx, BK_ERROR_INPUT, "expected 2 results, not 1");
    assert_false(bk_is_valid(first) || bk_is_valid(second));
    bk_release(x);
    bk_formula("x", x);
    assert_error(cx, BK_ERROR_HANDLE, "released");
}

/* `count` openings, the middle and `count` closings, to be freed. */
static char *repeated(const char *opening, const char *middle, const char *closing, int count) {
    char *text =
        must_allocate((size_t)count * (strlen(opening) + strlen(closing)) + strlen(middle) + 1, 1);
    char *end = text;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, opening);
    end = stpcpy(end, middle);
    for (int i = 0; i < count; i++)
        end = stpcpy(end, closing);
    return text;
}

typedef struct {
    bk_context cx;
    char *text;
    double value;
} Job;

static void *run_job(void *state) {
    Job *job = state;
    job->value = bk_value(bk_sum(evaluate(job->cx, job->text)));
    return NULL;
}

/* Frees the text. */
static double sum_on_a_small_stack(bk_context cx, char *text) {
    Job job = {cx, text, 0};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_job, &job), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    free(text);
    return job.value;
}

static void nesting_works_up_to_the_limit_and_is_refused_past_it(bk_context cx) {
    static const char *const nests[][2] = {
        {"(", ")"}, {"abs(", ")"}, {"v[", "]"}, {"1 ? ", " : 0"}, {"ravel(x=", ")"}};
    for (int i = 0; i < COUNT_OF(nests); i++) {
        const char *opening = nests[i][0], *closing = nests[i][1];
        char *deepest = repeated(opening, "v", closing, BK_FORMULA_MAX_NESTING);
        assert_true(sum_on_a_small_stack(cx, deepest) == 6);
        sum_on_a_small_stack(cx, repeated(opening, "v", closing, BK_FORMULA_MAX_NESTING + 1));
        assert_error(cx, BK_ERROR_INPUT, "nested more than 128 deep");
        sum_on_a_small_stack(cx, repeated(opening, "", "", 100000));
        assert_error(cx, BK_ERROR_INPUT, "nested more than 128 deep");
    }
}

static void chains_are_limited_only_by_length(bk_context cx) {
    assert_true(sum_on_a_small_stack(cx, repeated("", "v", "+1", 100000)) == 400006);
    assert_true(sum_on_a_small_stack(cx, repeated("-", "v", "", 100001)) == -6);
    assert_true(sum_on_a_small_stack(cx, repeated("0?0:", "v", "", 50000)) == 6);
    assert_true(sum_on_a_small_stack(cx, repeated("v=v+1;", "v", "", 50000)) == 200006);
    sum_on_a_small_stack(cx, repeated("", "v", "+1", BK_FORMULA_MAX_BYTES / 2));
    assert_error(cx, BK_ERROR_INPUT, "longer than the limit");
}

/* Whether the text has a value. If not, its error must have a place. */
static bool has_value(bk_context cx, const char *text) {
    bk_scope scope = bk_enter(cx);
    bool is_value = bk_hash(evaluate(cx, text)) != 0;
    bk_error error;
    if ((bk_take_error(cx, &error) == BK_OK) != is_value ||
        (!is_value && !strstr(error.message, "formula, column")))
        fail_with("%s: %s", text, error.message);
    bk_discard(scope);
    return is_value;
}

static void jumbled_tokens_give_a_value_or_a_placed_error(bk_context cx) {
    static const char *const tokens[] = {
        "x",        "v",      "1",     "0",    "-1",    "2.5",   "x[",     "v[",     "(",
        ")",        ")",      "[",     "]",    "]",     ",",     ",",      ":",      "+",
        "@",        "<",      "?",     ";",    "=",     "y=",    ".T",     "...",    "None",
        "f32",      "'edge'", "sum(",  "pad(", "axis=", "take(", "stack(", "zeros(", "sort(",
        "reshape(", "v>1",    "[1,0]", "->",   "eye(",  "**",    "//",     "/",      "mod"};
    Dice dice = {0};
    int values = 0;
    for (int trial = 0; trial < (wants_large_tests() ? 5000000 : 50000); trial++) {
        char text[128], *end = text;
        for (int i = 0; i <= trial % 9; i++)
            end = stpcpy(stpcpy(end, DICE_PICK(&dice, tokens)), " ");
        values += has_value(cx, text);
    }
    assert_true(values > 1000);
}

static int count_calls_with_values(bk_context cx, const char *opening, const char *closing) {
    static const char *const arguments[] = {"x",
                                            "x",
                                            "x",
                                            "v",
                                            "v",
                                            "v[:0]",
                                            "x > 0",
                                            "v[1]",
                                            "0",
                                            "0",
                                            "1",
                                            "1",
                                            "-1",
                                            "2",
                                            "0.5",
                                            "nan",
                                            "true",
                                            "None",
                                            "u8",
                                            "'wrap'",
                                            "[]",
                                            "[1, 0]",
                                            "[v, v]",
                                            "[[1], []]",
                                            "[None]",
                                            "9223372036854775807",
                                            "-9223372036854775808",
                                            "18446744073709551615",
                                            "2 ** 64",
                                            "1/2",
                                            "(0, 1)",
                                            "1e308"};
    static Dice dice;
    int values = 0;
    for (int trial = 0; trial < (wants_large_tests() ? 5000 : 500); trial++) {
        char text[256], *end = stpcpy(text, opening);
        for (int i = 0; i < trial % 6; i++)
            end = stpcpy(stpcpy(end, i ? ", " : ""), DICE_PICK(&dice, arguments));
        stpcpy(end, closing);
        values += has_value(cx, text);
    }
    return values;
}

static void odd_arguments_give_a_value_or_a_placed_error(bk_context cx) {
    int values = count_calls_with_values(cx, "x[", "]") +
                 count_calls_with_values(cx, "x[", "] = 3") +
                 count_calls_with_values(cx, "x[:, ", "] = v[:2]");
    for (const ArrayFunction *function = array_functions; function->name; function++) {
        char opening[32];
        snprintf(opening, sizeof opening, "%s(", function->name);
        values += count_calls_with_values(cx, opening, ")");
    }
    assert_true(values > 1000);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(an_error_gives_its_column_and_cause),
        ON_REF(the_handler_hears_once_and_the_error_sticks),
        ON_CONFIGS(a_bad_index_found_later_still_gives_its_column, CONFIGS_REF | CONFIGS_NATIVE),
        ON_REF(bad_arguments_are_refused),
        ON_REF(nesting_works_up_to_the_limit_and_is_refused_past_it),
        ON_REF(chains_are_limited_only_by_length),
        ON_REF(jumbled_tokens_give_a_value_or_a_placed_error),
        ON_REF(odd_arguments_give_a_value_or_a_placed_error),
    };
    return run_device_tests(tests);
}
