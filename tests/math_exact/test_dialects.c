/*
 * The library's text, compiled by each device's compiler, gives the interpreter's bits for every
 * exact op, cast and form of random draw. A failure here is not the planner's or the generator's.
 * Compiling it all is slow, so only a large run takes every type and draw.
 */
#include "base/dtype.h"
#include "base/numbers.h"
#include "raw_kernel.h"
#include "ref/elementwise.h"
#include "ref/random.h"
#include "support/device_tests.h"

/* The cases of a type's kernel: the ops, then these two for each result type. */
enum { FIRST_CAST = EXACT_OP_COUNT, FIRST_BITCAST = FIRST_CAST + DTYPE_COUNT };

static bool is_available(bk_dtype type) {
    return type != BK_F64 || current_config()->has_f64;
}

static bool can_bitcast(bk_dtype from, bk_dtype to) {
    return from != BK_BOOL && to != BK_BOOL && dtype_size(from) == dtype_size(to);
}

/* Prints a loop up to the operands of `function`. */
static void start_loop(Text *text, int which, bk_dtype result, const char *function) {
    text_format(text, "case %d:\nVECTORIZE\nfor (i64 i = 0; i < count; i++)\n", which);
    text_format(text, "((GLOBAL %s *)out)[i] = %s(", dtype_memory_type(result), function);
}

static void add_operand(Text *text, int number, bk_dtype type, bool is_last) {
    text_format(text, "((GLOBAL %s *)%c)[i]%s", dtype_memory_type(type), 'a' + number,
                is_last ? ");\nbreak;\n" : ", ");
}

static void add_op(Text *text, Op op, bk_dtype type) {
    start_loop(text, (int)op, op_result_type(op, type),
               arena_format(text->arena, "%s_%s", op_infos[op].name, dtype_value_type(type)));
    for (int k = 0; k < op_infos[op].arity; k++)
        add_operand(text, k, op_operand_type(op, k, type), k + 1 == op_infos[op].arity);
}

static void add_cast(Text *text, int first, bk_dtype from, bk_dtype to) {
    start_loop(text, first + (int)to, to,
               arena_format(text->arena, "%s_%s_%s", first == FIRST_CAST ? "cast" : "bitcast",
                            dtype_value_type(from), dtype_value_type(to)));
    add_operand(text, 0, from, true);
}

static void check_op(const RawKernel *kernel, Op op, bk_dtype type) {
    Cases cases = cases_for_op(op, type);
    HostArray actual = results_for(&cases, op_result_type(op, type));
    HostArray expected = results_for(&cases, actual.dtype);
    raw_kernel_run(kernel, (int)op, &cases, &actual);
    ref_apply(op, type, cases.data, expected.data, cases.count);
    expect_same_results(op_infos[op].name, &cases, &actual, &expected);
    cases_free(&cases);
}

static void check_cast(const RawKernel *kernel, int first, bk_dtype from, bk_dtype to) {
    Cases cases = cases_for_cast(from);
    HostArray actual = results_for(&cases, to), expected = results_for(&cases, to);
    raw_kernel_run(kernel, first + (int)to, &cases, &actual);
    (first == FIRST_CAST ? ref_cast : ref_bitcast)(from, to, cases.data[0], expected.data,
                                                   cases.count);
    expect_same_results(first == FIRST_CAST ? "a cast" : "a bit cast", &cases, &actual, &expected);
    cases_free(&cases);
}

/* Without a kernel it prints the type's cases, and with one it checks them. */
static void visit_cases(bk_dtype type, Text *text, const RawKernel *kernel) {
    for (Op op = 0; op < (Op)EXACT_OP_COUNT; op++)
        if (op_is_defined_for(op, type))
            kernel ? check_op(kernel, op, type) : add_op(text, op, type);
    for (int first = FIRST_CAST; first <= FIRST_BITCAST; first += DTYPE_COUNT)
        for (bk_dtype to = 0; to < (bk_dtype)DTYPE_COUNT; to++)
            if (is_available(to) && (first == FIRST_CAST || can_bitcast(type, to)))
                kernel ? check_cast(kernel, first, type, to) : add_cast(text, first, type, to);
}

static bool check_every_type(void *arena, bk_error *error) {
    (void)error;
    for (bk_dtype type = 0; type < (bk_dtype)DTYPE_COUNT && is_available(type); type++) {
        if (!wants_large_tests() && type != BK_I64 && type != BK_F32)
            continue;
        Text text = text_new(arena);
        visit_cases(type, &text, NULL);
        RawKernel kernel = raw_kernel_compile(&text);
        visit_cases(type, NULL, &kernel);
        raw_kernel_free(&kernel);
    }
    return true;
}

/* LLVM would make intrinsics of these that Oclgrind cannot run. */
static bool check_idioms(void *arena, bk_error *error) {
    (void)error;
    const struct {
        Op op;
        bk_dtype type;
    } idioms[] = {{OP_abs, BK_I64}, {OP_rotate, BK_U32}, {OP_add_sat, BK_U32}, {OP_sin, BK_F32}};
    Text text = text_new(arena);
    for (int i = 0; i < COUNT_OF(idioms); i++)
        add_op(&text, idioms[i].op, idioms[i].type);
    RawKernel kernel = raw_kernel_compile(&text);
    for (int i = 0; i < COUNT_OF(idioms); i++)
        check_op(&kernel, idioms[i].op, idioms[i].type);
    raw_kernel_free(&kernel);
    return true;
}

typedef enum { FORM_GROUP, FORM_ELEMENT, FORM_STRIP, FORM_COUNT } Form;

/* Operand `a` holds the seed, the stream, the first group and the elements to skip. */
static const char *const form_texts[FORM_COUNT] = {
    [FORM_GROUP] = "for (i64 i = 0; i < count; i++) {\n"
                   "    T group[16 / sizeof(T)];\n"
                   "    u64 number = key[3] + i, size = 16 / sizeof(T);\n"
                   "    DRAW(key[0], key[1], key[2] + number / size, group);\n"
                   "    ((GLOBAL T *)out)[i] = group[number % size];\n"
                   "}\n",
    [FORM_ELEMENT] = "for (i64 i = 0; i < count; i++)\n"
                     "    ((GLOBAL T *)out)[i] = DRAW(key[0], key[1], key[2], key[3] + i);\n",
    /* Strips of every length from 256 down, each with a sentinel after it. */
    [FORM_STRIP] = "for (int at = 0, size = 256; at < count; at += size--) {\n"
                   "    T strip[257];\n"
                   "    strip[size] = 7;\n"
                   "    DRAW(key[0], key[1], key[2], key[3] + at, strip, size);\n"
                   "    for (int i = 0; i < size && strip[size] == 7; i++)\n"
                   "        ((GLOBAL T *)out)[at + i] = strip[i];\n"
                   "}\n"};

static RawKernel compile_draw(Arena *arena, const Node *node, const char *name) {
    static const char *const form_names[FORM_COUNT] = {"group", "element", "strip"};
    Text text = text_new(arena);
    text_format(&text, "#define T %s\n#define key ((GLOBAL u64 *)a)\n", bk_dtype_name(node->dtype));
    for (int form = 0; form < FORM_COUNT; form++)
        text_format(&text, "case %d:\n#define DRAW random_%s_%s\n%sbreak;\n#undef DRAW\n", form,
                    form_names[form], name, form_texts[form]);
    return raw_kernel_compile(&text);
}

static void check_draw(Arena *arena, bk_generator generator, bk_distribution distribution,
                       bk_dtype type) {
    static const char *const distribution_names[] = {"bits", "uniform", "normal"};
    const char *name = arena_format(arena, "%s_%s_%s", generator ? "threefry" : "philox",
                                    distribution_names[distribution], bk_dtype_name(type));
    Node node = {.dtype = type, .count = 256 * 257 / 2};
    node.attributes.random.generator = generator;
    node.attributes.random.distribution = distribution;
    RawKernel kernel = compile_draw(arena, &node, name);
    for (int run = 0; run < 2 * FORM_COUNT; run++) {
        /* The counter carries into its second word inside the first batch. */
        uint64_t key[] = {0xfedcba9876543210, 0x8badf00ddeadbeef, 0x5fffffff3, (uint64_t)run % 2};
        Cases cases = {1, node.count, {{BK_U64, {1, {4}}, 4, key}}, {key}};
        HostArray actual = results_for(&cases, type), expected = results_for(&cases, type);
        raw_kernel_run(&kernel, run / 2, &cases, &actual);
        node.attributes.random.skip = run % 2;
        ref_random(&node, (const void *[]){key, key + 1, key + 2}, expected.data);
        char how[DIFFERENCE_TEXT_SIZE];
        if (host_arrays_differ(&actual, &expected, how))
            fail_with("%s in form %d: %s", name, run / 2, how);
        host_arrays_free(1, &actual);
        host_arrays_free(1, &expected);
    }
    raw_kernel_free(&kernel);
}

static bool check_every_draw(void *arena, bk_error *error) {
    (void)error;
    if (!wants_large_tests()) {
        check_draw(arena, BK_PHILOX, BK_NORMAL, BK_F32);
        check_draw(arena, BK_THREEFRY, BK_BITS, BK_U64);
        return true;
    }
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        check_draw(arena, generator, BK_BITS, BK_U32);
        check_draw(arena, generator, BK_BITS, BK_U64);
        for (bk_dtype type = BK_F32; type <= BK_F64 && is_available(type); type++) {
            check_draw(arena, generator, BK_UNIFORM, type);
            check_draw(arena, generator, BK_NORMAL, type);
        }
    }
    return true;
}

static void run_in_arena(bool (*work)(void *arena, bk_error *error)) {
    Arena arena = {0};
    bk_error error;
    assert_true(arena_run(&arena, work, &arena, &error));
    arena_free(&arena);
}

static void ops_and_casts_match_the_interpreter(bk_context cx) {
    (void)cx;
    run_in_arena(check_every_type);
}

static void idioms_match_the_interpreter(bk_context cx) {
    (void)cx;
    run_in_arena(check_idioms);
}

static void draws_match_the_interpreter(bk_context cx) {
    (void)cx;
    run_in_arena(check_every_draw);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(ops_and_casts_match_the_interpreter, CONFIGS_DEVICES),
        ON_CONFIGS(idioms_match_the_interpreter, CONFIGS_DEVICES),
        ON_CONFIGS(draws_match_the_interpreter, CONFIGS_DEVICES),
    };
    return run_device_tests(tests);
}
