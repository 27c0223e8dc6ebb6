/* NVRTC compiles every elementary function. This needs no GPU. */
#include <stdlib.h>

#include "backend/cuda/compiler.h"
#include "math_elementary/loops.h"
#include "support/framework.h"

enum { ANY_DRIVER = 99000, HOPPER = 90 };

typedef struct {
    bk_dtype type;
    bool fast_math;
} Mode;

static void compile_all(Arena *arena, const void *state) {
    const Mode *mode = state;
    static Nvrtc nvrtc;
    bk_error error;
    if (!nvrtc.loaded && !nvrtc_find(&nvrtc, ANY_DRIVER, HOPPER, &error))
        skip_because("%s", error.message);
    Text loops = text_new(arena);
    for (int i = 0; i < function_count; i++) {
        text_add(&loops, "#pragma unroll 1\n");
        print_loop(&loops, functions[i].op, mode->type, false);
    }
    CompileJob job = {.source = program_around(&loops, DIALECT_CUDA, mode->fast_math),
                      .entry = "apply",
                      .fast_math = mode->fast_math};
    Binary binary;
    if (!nvrtc_compile(&nvrtc, &job, &binary, &error))
        fail_with("%s", error.message);
    assert_true(binary.bytes > 0);
    free(binary.data);
}

static void f32_compiles(void **state) {
    (void)state;
    with_arena(compile_all, &(Mode){BK_F32, false});
}

static void f64_compiles(void **state) {
    (void)state;
    with_arena(compile_all, &(Mode){BK_F64, false});
}

static void f32_estimates_compile(void **state) {
    (void)state;
    with_arena(compile_all, &(Mode){BK_F32, true});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(f32_compiles),
                                       cmocka_unit_test(f64_compiles),
                                       cmocka_unit_test(f32_estimates_compile)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
