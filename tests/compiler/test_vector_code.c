/* gcc vectorises every loop that the cpu device's kernels mark for it. vector_cc.sh reports. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/ops.h"
#include "os/process.h"
#include "support/support.h"

enum { ROWS = 300, COLUMNS = 700, OPS_AT_ONCE = 16, TRIPS = 64, SKIPPED = 77 };

static TestPath report;

/* Computes arrays whose kernels are new to the process. `function` must have a vector loop. */
static void check_loops(const char *what, const char *function, int count, const bk_array *arrays) {
    bk_eval_at(BK_HERE, count, arrays);
    assert_no_error(bk_context_of(arrays[0]));
    static char lines[1 << 16];
    bool has_report = file_read_start(report.text, lines, sizeof lines);
    remove(report.text);
    if (!has_report || !strstr(lines, function))
        fail_with("%s: no loop of %s was compiled", what, function);
    const char *scalar = strstr(lines, "scalar ");
    if (scalar)
        fail_with("%s: %.*s", what, (int)strcspn(scalar, "\n"), scalar);
}

static void assert_vector_code(const char *what, int count, const bk_array *arrays) {
    check_loops(what, "run_interior", count, arrays);
}

static bk_array stored(bk_context cx, bk_dtype dtype, uint64_t seed) {
    return sample_array(cx, dtype, BK_SHAPE(ROWS, COLUMNS), SAMPLE_POSITIVE, seed);
}

/* One op that stays scalar spoils the loop that it shares with others. */
static void check_ops(bk_context cx, bk_dtype type) {
    bk_array inputs[BK_F64 + 1][MAX_ARITY] = {0}, results[OPS_AT_ONCE];
    char what[512] = "";
    int count = 0;
    for (Op op = 0; op < OP_COUNT; op++) {
        if (op_is_defined_for(op, type)) {
            bk_operand operands[MAX_ARITY];
            for (int i = 0; i < op_infos[op].arity; i++) {
                bk_dtype dtype = op_operand_type(op, i, type);
                if (!inputs[dtype][i].id)
                    inputs[dtype][i] = stored(cx, dtype, (uint64_t)i);
                operands[i] = BK_OPERAND(inputs[dtype][i]);
            }
            results[count++] =
                bk_apply_at(BK_HERE, op_infos[op].name, op_infos[op].arity, operands);
            size_t length = strlen(what);
            snprintf(what + length, sizeof what - length, "%s ", op_infos[op].name);
        }
        if (count == OPS_AT_ONCE || (count > 0 && op == OP_COUNT - 1)) {
            size_t length = strlen(what);
            snprintf(what + length, sizeof what - length, "in %s", bk_dtype_name(type));
            assert_vector_code(what, count, results);
            what[count = 0] = '\0';
        }
    }
}

static const bk_dtype main_types[] = {BK_F32, BK_F64, BK_I32, BK_I64};
enum { TYPE_COUNT = sizeof main_types / sizeof *main_types };

static void every_op(bk_context cx) {
    check_ops(cx, BK_BOOL);
    for (int t = 0; t < TYPE_COUNT; t++)
        check_ops(cx, main_types[t]);
}

static void every_cast(bk_context cx) {
    for (bk_dtype from = BK_BOOL; from <= BK_F64; from++) {
        bk_array x = stored(cx, from, 1), results[BK_F64 + 1];
        int count = 0;
        for (bk_dtype to = BK_BOOL; to <= BK_F64; to++)
            results[count++] = bk_cast(x, to);
        assert_vector_code(bk_dtype_name(from), count, results);
    }
}

static void every_fold_of_rows_and_columns(bk_context cx) {
    const bk_reduction folds[] = {BK_SUM,    BK_PRODUCT, BK_MIN, BK_MAX,
                                  BK_ARGMIN, BK_ARGMAX,  BK_ANY, BK_EVERY};
    enum { FOLD_COUNT = sizeof folds / sizeof *folds };
    for (int t = 0; t < TYPE_COUNT; t++)
        for (int axis = 0; axis < 2; axis++) {
            bk_array x = stored(cx, main_types[t], 1), results[FOLD_COUNT];
            for (int f = 0; f < FOLD_COUNT; f++)
                results[f] = bk_reduce(folds[f], x, axis);
            char what[64];
            snprintf(what, sizeof what, "%s along %d", bk_dtype_name(main_types[t]), axis);
            assert_vector_code(what, FOLD_COUNT, results);
        }
}

static void folds_of_short_rows_and_few_columns(bk_context cx) {
    for (bk_dtype type = BK_F32; type <= BK_F64; type++)
        for (int axis = 0; axis < 2; axis++) {
            bk_array x = sample_array(cx, type, BK_SHAPE(ROWS, 30), SAMPLE_POSITIVE, 1);
            assert_vector_code(axis == 0 ? "few columns" : "short rows", 2,
                               BK_ITEMS(bk_array, bk_sum(x, axis), bk_max(x, axis)));
        }
}

static void every_draw(bk_context cx) {
    const bk_shape shape = BK_SHAPE(ROWS * COLUMNS);
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        bk_key key = bk_key_for(generator, 1);
        bk_array draws[] = {
            bk_uniform(cx, key, BK_F32, shape),        bk_uniform(cx, key, BK_F64, shape),
            bk_normal(cx, key, BK_F32, shape),         bk_normal(cx, key, BK_F64, shape),
            bk_random_bits(cx, key, BK_U32, shape),    bk_random_bits(cx, key, BK_U64, shape),
            bk_randint(cx, key, BK_I32, shape, 0, 100)};
        assert_vector_code(generator == BK_PHILOX ? "Philox" : "Threefry",
                           sizeof draws / sizeof *draws, draws);
    }
}

/* Only the loads themselves are scalar. */
static void gathers(bk_context cx) {
    for (int t = 0; t < TYPE_COUNT; t++) {
        bk_array x = bk_flatten(stored(cx, main_types[t], 1));
        bk_dtype index_type = bk_dtype_size(main_types[t]) == 8 ? BK_I32 : BK_I64;
        bk_array at = sample_integers(cx, index_type, BK_SHAPE(COLUMNS), 0, 99, 1);
        for (bk_bounds bounds = BK_BOUNDS_ERROR; bounds <= BK_BOUNDS_FILL; bounds++) {
            bk_array taken = bk_take_with(x, at, 0, bounds, 0);
            assert_vector_code(bk_dtype_name(main_types[t]), 1, &taken);
        }
    }
}

static void a_rolled_loop_of_draws_and_gathers(bk_context cx) {
    bk_array table = stored(cx, BK_F32, 1), x = bk_iota(cx, BK_F32, COLUMNS);
    bk_array walk = bk_zeros_like(x);
    bk_scope s = bk_enter(cx);
    for (int trip = 0; trip < TRIPS; trip++) {
        bk_key key = bk_fold_in(bk_seed(1), (uint64_t)trip);
        bk_array at = bk_cast(bk_sqrt(bk_add(x, trip)), BK_I32);
        bk_array drift = bk_take_with(bk_slice(table, BK_AT(trip)), at, 0, BK_BOUNDS_CLAMP, 0);
        walk = bk_add(bk_add(walk, drift), bk_normal(cx, key, BK_F32, bk_shape_of(walk)));
        bk_keep(s, walk);
    }
    check_loops("the walk", "run_interior_trip", 1, &walk);
}

static int skipped(const char *reason) {
    printf("skipped: %s\n", reason);
    return SKIPPED;
}

int main(void) {
    char path[PATH_SIZE];
    if (!program_find("gcc", NULL, path))
        return skipped("gcc is not installed");
#ifdef __x86_64__
    /* AVX2 is the harder case: it lacks masks, and most operations on 64-bit integers. */
    if (!__builtin_cpu_supports("avx2"))
        return skipped("the processor has no AVX2");
    setenv("VECTOR_OPTIONS", "-march=haswell", 0);
#endif
    TestPath folder = temporary_folder();
    report = path_in(&folder, "report");
    setenv("VECTOR_REPORT", report.text, 1);
    setenv("BECK_CC", VECTOR_CC, 1);
    setenv("BECK_CACHE_DIR", path_in(&folder, "cache").text, 1);
    setenv("BECK_VERIFY", "off", 1);
    const DeviceTest tests[] = {
        ON_CONFIGS(every_op, CONFIGS_HOST),
        ON_CONFIGS(every_cast, CONFIGS_HOST),
        ON_CONFIGS(every_fold_of_rows_and_columns, CONFIGS_HOST),
        ON_CONFIGS(folds_of_short_rows_and_few_columns, CONFIGS_HOST),
        ON_CONFIGS(every_draw, CONFIGS_HOST),
        ON_CONFIGS(gathers, CONFIGS_HOST),
        ON_CONFIGS(a_rolled_loop_of_draws_and_gathers, CONFIGS_HOST),
    };
    int status = run_device_tests(tests);
    remove_folder(&folder);
    return status;
}
