/* The interpreter by blocks against the plain one, which takes one node and one element at a time.
 */
#include <stdlib.h>

#include "api/context.h"
#include "base/numbers.h"
#include "ref/element_loops.h"
#include "ref/loops.h"
#include "runtime/exec/interpret.h"
#include "support/support.h"

enum { SAMPLES = 1021 };

static void assert_loops_agree(ElementLoop *plain, ElementLoop *fast,
                               const bk_dtype types[MAX_ARITY], bk_dtype result_type,
                               const char *name) {
    static uint64_t operands[MAX_ARITY][SAMPLES], results[2][SAMPLES];
    const void *const columns[] = {operands[0], operands[1], operands[2]};
    Dice dice = dice_for(result_type, types[0]);
    for (SampleKind kind = 0; kind < SAMPLE_KINDS; kind++) {
        for (int k = 0; k < MAX_ARITY; k++)
            for (int i = 0; i < SAMPLES; i++)
                sample_store(types[k], kind, &dice, operands[k], i);
        plain(columns, results[0], SAMPLES);
        fast(columns, results[1], SAMPLES);
        char how[DIFFERENCE_TEXT_SIZE];
        if (host_arrays_differ(&(HostArray){result_type, BK_SHAPE(SAMPLES), SAMPLES, results[1]},
                               &(HostArray){result_type, BK_SHAPE(SAMPLES), SAMPLES, results[0]},
                               how))
            fail_with("%s of %s: %s", name, bk_dtype_name(types[0]), how);
    }
}

static void vector_loops_give_the_plain_bits(bk_context cx) {
    (void)cx;
    const ElementLoops *fast = fastest_loops();
    if (fast == &plain_loops)
        skip_because("the processor lacks AVX2 or FMA");
    for (bk_dtype type = 0; type < (bk_dtype)DTYPE_COUNT; type++) {
        for (Op op = 0; op < OP_COUNT; op++)
            if (op_is_defined_for(op, type))
                assert_loops_agree(
                    plain_loops.ops[op][type], fast->ops[op][type],
                    (bk_dtype[]){op_operand_type(op, 0, type), op_operand_type(op, 1, type), type},
                    op_result_type(op, type), op_infos[op].name);
        for (bk_dtype to = 0; to < (bk_dtype)DTYPE_COUNT; to++)
            assert_loops_agree(plain_loops.casts[type][to], fast->casts[type][to],
                               (bk_dtype[]){type, type, type}, to, bk_dtype_name(to));
    }
}

typedef struct {
    Arena arena;
    bk_array array;
    const void *elements;
} Plain;

static bool interpret_plainly(void *state, bk_error *error) {
    Plain *plain = state;
    Context *context = context_find(plain->array.id);
    Node *root = handles_find(&context->handles, plain->array.id);
    const Subgraph *subgraph = session_trace(context->session, 1, &root, error);
    int count = subgraph->entries.count;
    Node **nodes = ARENA_NEW(&plain->arena, Node *, count);
    const void **elements = ARENA_NEW(&plain->arena, const void *, count);
    assert_true(count > 0);
    for (int n = 0; n < count; n++) {
        nodes[n] = subgraph->entries.items[n].node;
        elements[n] = node_is_pending(nodes[n]) ? NULL : host_elements(nodes[n], error);
    }
    bool is_done =
        ref_interpret(&(Interpretation){&plain->arena, nodes, elements, .count = count}, error);
    plain->elements = elements[root->number];
    return is_done;
}

static void assert_as_plain(bk_array x, const char *what) {
    assert_no_error(bk_context_of(x));
    Plain plain = {.array = x};
    assert_true(arena_run(&plain.arena, interpret_plainly, &plain, &(bk_error){0}));
    HostArray actual;
    assert_int_equal(host_arrays_read(1, &x, &actual), BK_OK);
    HostArray expected = actual;
    expected.data = (void *)plain.elements;
    char how[DIFFERENCE_TEXT_SIZE];
    if (host_arrays_differ(&actual, &expected, how))
        fail_with("%s: %s", what, how);
    host_arrays_free(1, &actual);
    arena_free(&plain.arena);
}

static void check_formulas(bk_array x, int count, const char *const *formulas) {
    bk_context cx = bk_context_of(x);
    for (int i = 0; i < count; i++) {
        bk_scope scope = bk_enter(cx);
        assert_as_plain(bk_formula(formulas[i], x), formulas[i]);
        bk_discard(scope);
    }
}

/* Rows that are short, that straddle blocks, and that have several of their own; columns likewise.
 */
static void reductions_keep_their_order(bk_context cx) {
    static const char *const formulas[] = {
        "sum(x)",
        "sum(x * 3, axis=1)",
        "sum(x, axis=0)",
        "max(x, axis=1)",
        "min(x, axis=0)",
        "prod(x, axis=1)",
        "prod(x, axis=0)",
        "x @ x[0]",
        "x[:, 0] @ x",
        "x[:, :5].T @ x[:, :6]",
        "sum(x - max(x, axis=1, keepdims=true), axis=1) + sum(x[::-1], axis=1)"};
    static const int64_t shapes[][2] = {{1500, 3}, {700, 9},  {70, 127}, {130, 131},
                                        {3, 9001}, {9001, 5}, {4097, 2}};
    static const bk_dtype types[] = {BK_F32, BK_F64, BK_I32};
    static const SampleKind kinds[] = {SAMPLE_MODERATE, SAMPLE_POSITIVE, SAMPLE_TIES};
    for (int s = 0; s < COUNT_OF(shapes); s++)
        for (int t = 0; t < COUNT_OF(types); t++)
            for (int k = 0; k < COUNT_OF(kinds); k++)
                check_formulas(
                    sample_array(cx, types[t], BK_SHAPE(shapes[s][0], shapes[s][1]), kinds[k], 1),
                    COUNT_OF(formulas), formulas);
}

static void views_land_where_each_element_would(bk_context cx) {
    static const char *const formulas[] = {
        "x[::-1, ::-3]",
        "x.T",
        "roll(x, 5, 1) + roll(x, -1, 0)",
        "pad(x, 40)",
        "pad(x, 40, mode='edge')",
        "pad(x, 40, mode='reflect')",
        "pad(x, 40, mode='wrap')",
        "pad(x, 3)[::-2, ::-4]",
        "pad(x, 40, mode='reflect')[::-3, ::-1]",
        "pad(x, 40, mode='edge')[:, ::-7]",
        "pad(x, 2, mode='reflect')",
        "pad(x[:1, :1], 20, mode='reflect')",
        "pad(x, 9, mode='wrap')[:, ::-5]",
        "concatenate([x, x[:, ::2], x], axis=1)",
        "stack([x, x], axis=2)",
        "take(x, arange(300) * 7 - 99, axis=1, mode='wrap')",
        "take(x, arange(300) - 99, axis=0, mode='clip')",
        "take(x, arange(300) - 99, axis=1, mode='fill', fill_value=1)"};
    static const bk_dtype types[] = {BK_U8, BK_F32, BK_F64};
    static const int64_t shapes[][2] = {{2, 2500}, {61, 37}, {300, 2}};
    for (int s = 0; s < COUNT_OF(shapes); s++) {
        for (int t = 0; t < COUNT_OF(types); t++) {
            bk_array x =
                sample_array(cx, types[t], BK_SHAPE(shapes[s][0], shapes[s][1]), SAMPLE_BITS, 1);
            check_formulas(x, COUNT_OF(formulas), formulas);
            assert_as_plain(bk_set_slice(x, bk_slice(x, BK_ALL, BK_STEP(0, BK_END, 2)),
                                         BK_STEP(BK_END, BK_END, -1), BK_STEP(BK_END, BK_END, -2)),
                            "an update");
        }
    }
}

static void draws_are_those_of_their_groups(bk_context cx) {
    for (bk_dtype type = BK_F32; type <= BK_F64; type++) {
        assert_as_plain(bk_uniform(cx, bk_seed(1), type, BK_SHAPE(5003)), "uniform");
        assert_as_plain(bk_normal(cx, bk_seed(2), type, BK_SHAPE(7, 1001)), "normal");
    }
}

static void temporaries_are_not_stored(bk_context cx) {
    enum { COUNT = 1 << 20 };
    bk_array x = bk_iota(cx, BK_F32, COUNT), y = bk_mul(x, 0);
    assert_true(bk_value(bk_sum(bk_exp(y))) == COUNT);
    bk_array p = bk_iota(cx, BK_F64, 1000);
    assert_true(bk_value(bk_formula("max(sum(abs(p[:, None] - p), axis=1))", p)) == 499500);
    assert_in_range(stats_of(cx).peak_bytes, 1, 100000);
    assert_true(bk_value(bk_max(x)) == COUNT - 1);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(vector_loops_give_the_plain_bits), ON_REF(reductions_keep_their_order),
        ON_REF(views_land_where_each_element_would), ON_REF(draws_are_those_of_their_groups),
        ON_REF(temporaries_are_not_stored)};
    return run_device_tests(tests);
}
