/* NVRTC compiles every elementary function. This needs no GPU. */
#include <stdlib.h>

#include "backend/cuda/compiler.h"
#include "math_elementary/loops.h"
#include "support/framework.h"

enum { ANY_DRIVER = 99000, HOPPER = 90 };

static void compile_all(Arena *arena, const void *state) {
    bk_dtype type = *(const bk_dtype *)state;
    static Nvrtc nvrtc;
    bk_error error;
    if (!nvrtc.loaded && !nvrtc_find(&nvrtc, ANY_DRIVER, HOPPER, &error))
        skip_because("%s", error.message);
    Text loops = text_new(arena);
    for (int i = 0; i < function_count; i++) {
        text_add(&loops, "#pragma unroll 1\n");
        print_loop(&loops, functions[i].op, type, false);
    }
    CompileJob job = {.source = program_around(&loops, DIALECT_CUDA), .entry = "apply"};
    Binary binary;
    if (!nvrtc_compile(&nvrtc, &job, &binary, &error))
        fail_with("%s", error.message);
    assert_true(binary.bytes > 0);
    free(binary.data);
}

static void f32_compiles(void **state) {
    (void)state;
    with_arena(compile_all, &(bk_dtype){BK_F32});
}

static void f64_compiles(void **state) {
    (void)state;
    with_arena(compile_all, &(bk_dtype){BK_F64});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(f32_compiles),
                                       cmocka_unit_test(f64_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
