/* Every row of the op table and every cast, in every type, against the interpreter. */
#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/ops.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH = 16, /* results read together, which makes them one kernel */
    RUN = 2053  /* samples of one kind in a row: whole tiles of them, and a ragged end */
};

typedef struct {
    enum { APPLY, CAST, BITCAST } kind;
    Op op;
    bk_dtype to;
} Trial;

/* For each operand, a column of each type that it may need. */
typedef struct {
    bk_dtype type;
    int64_t count;
    void *columns[MAX_ARITY][DTYPE_COUNT];
} Table;

/* Every pair of edge values comes first, then a run of each kind of sample. */
static void *new_column(bk_dtype dtype, int operand, int64_t edges, int64_t count) {
    void *column = must_allocate((size_t)count, dtype_size(dtype));
    Dice dice = dice_for(dtype, (uint64_t)operand);
    for (int64_t i = 0; i < edges * edges; i++) {
        int64_t edge = operand == 0 ? i / edges : operand == 1 ? i : dice_between(&dice, 0, edges);
        edge_store(dtype, (int)(edge % edges) % edge_count(dtype), column, i);
    }
    for (int64_t i = edges * edges; i < count; i++)
        sample_store(dtype, (SampleKind)((i - edges * edges) / RUN), &dice, column, i);
    return column;
}

static Table table_new(bk_dtype type) {
    int64_t edges = edge_count(type);
    Table table = {type, edges * edges + SAMPLE_KINDS * RUN, {{0}}};
    for (int operand = 0; operand < MAX_ARITY; operand++)
        for (bk_dtype dtype = BK_BOOL; dtype <= BK_F64; dtype++)
            if (dtype == type || dtype == BK_BOOL || dtype == BK_I32)
                table.columns[operand][dtype] = new_column(dtype, operand, edges, table.count);
    return table;
}

static void table_free(Table *table) {
    for (int operand = 0; operand < MAX_ARITY; operand++)
        for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
            free(table->columns[operand][dtype]);
}

static int arity_of(const Trial *trial) {
    return trial->kind == APPLY ? op_infos[trial->op].arity : 1;
}

static bk_dtype operand_type(const Trial *trial, int operand, bk_dtype type) {
    return trial->kind == APPLY ? op_operand_type(trial->op, operand, type) : type;
}

static bk_array record(const Trial *trial, bk_dtype type, bk_array inputs[][DTYPE_COUNT]) {
    if (trial->kind == CAST)
        return bk_cast(inputs[0][type], trial->to);
    if (trial->kind == BITCAST)
        return bk_bitcast(inputs[0][type], trial->to);
    bk_operand operands[MAX_ARITY];
    for (int i = 0; i < arity_of(trial); i++)
        operands[i] = BK_OPERAND(inputs[i][operand_type(trial, i, type)]);
    return bk_apply_at(BK_HERE, op_infos[trial->op].name, arity_of(trial), operands);
}

static void compute(bk_context cx, const Table *table, int count, const Trial *trials,
                    HostArray *copies) {
    bk_scope scope = bk_enter(cx);
    bk_array inputs[MAX_ARITY][DTYPE_COUNT] = {0}, results[BATCH];
    for (int operand = 0; operand < MAX_ARITY; operand++)
        for (bk_dtype dtype = BK_BOOL; dtype <= BK_F64; dtype++)
            if (table->columns[operand][dtype])
                inputs[operand][dtype] =
                    bk_from(cx, dtype, BK_SHAPE(table->count), table->columns[operand][dtype]);
    for (int i = 0; i < count; i++)
        results[i] = record(&trials[i], table->type, inputs);
    host_arrays_read(count, results, copies);
    assert_no_error(cx);
    bk_discard(scope);
}

static bool report_difference(const Trial *trial, const Table *table, const HostArray *actual,
                              const HostArray *expected) {
    char how[DIFFERENCE_TEXT_SIZE], text[ELEMENT_TEXT_SIZE];
    if (!host_arrays_differ(actual, expected, how))
        return false;
    int64_t at = host_array_first_difference(actual, expected);
    const char *name = trial->kind == APPLY ? op_infos[trial->op].name : bk_dtype_name(trial->to);
    fprintf(stderr, "%s%s of %s", trial->kind == BITCAST ? "bitcast to " : "", name,
            bk_dtype_name(table->type));
    for (int i = 0; i < arity_of(trial) && at >= 0; i++) {
        bk_dtype dtype = operand_type(trial, i, table->type);
        fprintf(stderr, "%s %s", i > 0 ? "," : "",
                element_text(dtype, table->columns[i][dtype], at, text));
    }
    fprintf(stderr, ": %s\n", how);
    return true;
}

/* Returns how many of the trials differ. */
static int compare(bk_context cx, bk_dtype type, int count, const Trial *trials) {
    Table table = table_new(type);
    bk_context ref = open_ref();
    int differing = 0;
    for (int first = 0; first < count; first += BATCH) {
        int size = (int)min_i64(BATCH, count - first);
        HostArray actual[BATCH], expected[BATCH];
        compute(ref, &table, size, trials + first, expected);
        compute(cx, &table, size, trials + first, actual);
        for (int i = 0; i < size; i++)
            differing += report_difference(&trials[first + i], &table, &actual[i], &expected[i]);
        host_arrays_free(size, actual);
        host_arrays_free(size, expected);
    }
    bk_close(ref);
    table_free(&table);
    assert_true(bk_launches_on(cx, current_config()->device) > 0);
    return differing;
}

static bool is_supported(bk_dtype type) {
    return type != BK_F64 || current_config()->has_f64;
}

static void check_ops(bk_context cx, bk_dtype type) {
    if (!is_supported(type))
        skip_because("the device has no f64");
    Trial trials[OP_COUNT];
    int count = 0;
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_is_defined_for(op, type))
            trials[count++] = (Trial){.kind = APPLY, .op = op};
    assert_int_equal(compare(cx, type, count, trials), 0);
}

#define OPS_TEST(name, type)          \
    static void name(bk_context cx) { \
        check_ops(cx, type);          \
    }

OPS_TEST(ops_on_bool, BK_BOOL)
OPS_TEST(ops_on_u8, BK_U8)
OPS_TEST(ops_on_i32, BK_I32)
OPS_TEST(ops_on_u32, BK_U32)
OPS_TEST(ops_on_i64, BK_I64)
OPS_TEST(ops_on_u64, BK_U64)
OPS_TEST(ops_on_f32, BK_F32)
OPS_TEST(ops_on_f64, BK_F64)

static int list_casts(bk_dtype from, Trial trials[2 * DTYPE_COUNT]) {
    int count = 0;
    for (bk_dtype to = BK_BOOL; to <= BK_F64; to++) {
        if (to == from || !is_supported(to))
            continue;
        trials[count++] = (Trial){.kind = CAST, .to = to};
        if (dtype_size(to) == dtype_size(from) && dtype_size(to) > 1)
            trials[count++] = (Trial){.kind = BITCAST, .to = to};
    }
    return count;
}

static void casts_between_all_types(bk_context cx) {
    int differing = 0;
    for (bk_dtype from = BK_BOOL; from <= BK_F64; from++) {
        Trial trials[2 * DTYPE_COUNT];
        if (is_supported(from))
            differing += compare(cx, from, list_casts(from, trials), trials);
    }
    assert_int_equal(differing, 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(casts_between_all_types),
        ON_EACH_KIND(ops_on_bool),
        ON_EACH_KIND(ops_on_u8),
        ON_EACH_KIND(ops_on_i32),
        ON_EACH_KIND(ops_on_u32),
        ON_EACH_KIND(ops_on_i64),
        ON_EACH_KIND(ops_on_u64),
        ON_EACH_KIND(ops_on_f32),
        ON_EACH_KIND(ops_on_f64),
    };
    return run_device_tests(tests);
}
