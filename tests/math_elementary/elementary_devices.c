/* The elementary functions as each device's compiler builds them from the library's text. */

#include "math_elementary/loops.h"
#include "math_elementary/operands.h"
#include "math_exact/raw_kernel.h"
#include "support/device_tests.h"

static int case_of(Op op, bool use_strip) {
    return 2 * (int)op + (use_strip && has_strip(op));
}

static RawKernel compile_functions(Arena *arena, bk_dtype type) {
    Text text = text_new(arena);
    for (int i = 0; i < function_count; i++) {
        Op op = functions[i].op;
        for (int strip = 0; strip <= has_strip(op); strip++) {
            text_format(&text, "case %d:\n", case_of(op, strip));
            print_loop(&text, op, type, strip);
            text_add(&text, "break;\n");
        }
    }
    return raw_kernel_compile(&text);
}

static HostArray array_of(bk_dtype type, int count, void *data) {
    return (HostArray){type, {1, {count}}, count, data};
}

static void compare(const RawKernel *kernel, const Function *function, bk_dtype type, bool strip) {
    Operands operands = operands_make(function, type, wants_large_tests() ? 1000000 : 20000);
    Cases cases = {.arity = 2,
                   .count = operands.count,
                   .operands = {array_of(type, operands.count, operands.a),
                                array_of(operands.second_type, operands.count, operands.b)},
                   .data = {operands.a, operands.b}};
    HostArray actual = results_for(&cases, type);
    HostArray expected = array_of(type, operands.count, operands.result);
    operands.result = NULL;
    raw_kernel_run(kernel, case_of(function->op, strip), &cases, &actual);
    expect_same_results(op_infos[function->op].name, &cases, &actual, &expected);
    operands_free(&operands);
}

static void compare_all(Arena *arena, const void *state) {
    bk_dtype type = *(const bk_dtype *)state;
    RawKernel kernel = compile_functions(arena, type);
    for (int i = 0; i < function_count; i++)
        for (int strip = 0; strip <= has_strip(functions[i].op); strip++)
            compare(&kernel, &functions[i], type, strip);
    raw_kernel_free(&kernel);
}

static void f32_matches_the_interpreter(bk_context cx) {
    (void)cx;
    with_arena(compare_all, &(bk_dtype){BK_F32});
}

static void f64_matches_the_interpreter(bk_context cx) {
    (void)cx;
    need_f64();
    with_arena(compare_all, &(bk_dtype){BK_F64});
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(f32_matches_the_interpreter, CONFIGS_DEVICES),
        ON_CONFIGS(f64_matches_the_interpreter, CONFIGS_DEVICES),
    };
    return run_device_tests(tests);
}
