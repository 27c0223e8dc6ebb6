/* What needs no device: reading signatures, refusing bad launches, and compiling CUDA C. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/context.h"
#include "backend/cuda/compiler.h"
#include "base/numbers.h"
#include "codegen/user.h"
#include "user_kernels/kernels.h"

/* "f32" for a value, "f32*" or "const f32*" for an array, and "?" for what is hidden. */
static void assert_signature(const char *source, const char *expected) {
    Signature signature = signature_read(source, "k");
    char text[256] = "unknown";
    for (int i = 0, used = 0; signature.is_known && i < signature.count; i++) {
        const Parameter *parameter = &signature.parameters[i];
        bool is_array = parameter->kind == PARAMETER_ARRAY;
        assert_true(is_array || !parameter->is_read_only);
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%s%s%s", i ? ", " : "",
                         is_array && parameter->is_read_only ? "const " : "",
                         parameter->kind == PARAMETER_LOCAL ? "local"
                         : parameter->has_dtype             ? bk_dtype_name(parameter->dtype)
                                                            : "?",
                         is_array ? "*" : "");
    }
    assert_string_equal(text, expected);
}

static void signatures_are_read_from_the_source(bk_context cx) {
    (void)cx;
    assert_signature("kernel void k(global float4 *a, constant uint *b, local T *c, const int n){}",
                     "f32*, const u32*, local, i32");
    assert_signature("void k(unsigned long long int a, unsigned b, unsigned char c, size_t d){}",
                     "u64, u32, u8, u64");
    assert_signature("void k(double *const a, double const *__restrict__ b, int c[]){}",
                     "f64*, const f64*, i32*");
    assert_signature(
        "void k(const real a, float2 b, unsigned short c, SPACE float *d, const T *e){}",
        "?, ?, ?, ?, const ?*");
    assert_signature("// void k(int a){}\n/* void k(int a){} */ #define K \\\r\n void k(int a){}\n"
                     "void kk(int a){ printf(\"void k(int a){\\\"\"); }\n"
                     "void k(float);\nvoid k(float /* , */ a){}\nvoid j(){ if (1) k(2.f); }",
                     "f32");
    assert_signature("void k(float a\n#ifdef B\n, float b\n#endif\n){}", "unknown");
    assert_signature("#if A\nvoid k(int a){}\n#else\nvoid k(long a){}\n#endif", "unknown");
    assert_signature("void k(ARRAY(a), int n){}", "unknown");
    assert_signature("void k(ARRAYS, int n){}", "unknown");
    assert_signature("void k(float a, /* ", "unknown");
    assert_signature("\"\\", "unknown");
}

#define assert_refused(status, words, ...)                    \
    do {                                                      \
        assert_int_equal(bk_launch(cx, __VA_ARGS__), status); \
        assert_error(cx, status, words);                      \
    } while (0)

static void wrong_arguments_are_named(bk_context cx) {
    const bk_kernel *saxpy = &opencl_kernels.saxpy;
    bk_array x = floats(cx, 1, 2), y = x;
    bk_grid two = BK_GRID(2), any = BK_ANY_GROUP;
    bk_argument one = bk_by_value(1), in = bk_in(x), inout = bk_inout(&y, x);
    assert_refused(BK_ERROR_ARGUMENT, "saxpy: the kernel takes 3 arguments, not 2", saxpy, two, any,
                   one, inout);
    assert_false(bk_is_valid(y));
    assert_refused(BK_ERROR_ARGUMENT, "argument 1: the kernel takes a number", saxpy, two, any, in,
                   in, inout);
    assert_refused(BK_ERROR_ARGUMENT, "argument 2: the kernel takes an array", saxpy, two, any, one,
                   one, inout);
    assert_refused(BK_ERROR_ARGUMENT, "argument 2: the kernel cannot write", saxpy, two, any, one,
                   bk_out(&y, BK_F32, BK_SHAPE(2)), inout);
    assert_refused(BK_ERROR_TYPE, "argument 2: the kernel takes an array of f32, not of i32", saxpy,
                   two, any, one, bk_in(bk_cast(x, BK_I32)), inout);
    assert_refused(BK_ERROR_SHAPE, "one element", saxpy, two, any, bk_by_value(x), in, inout);
    assert_refused(BK_ERROR_SHAPE, "negative", saxpy, two, any, one, in,
                   bk_out(&y, BK_F32, BK_SHAPE(-1)));
    assert_refused(BK_ERROR_ARGUMENT, "no result", saxpy, two, any, one, in, in);
    assert_refused(BK_ERROR_TYPE, "bk_scalar", &opencl_kernels.opaque, two, any, one, inout);

    bk_array n = bk_cast(x, BK_U32);
    assert_refused(BK_ERROR_TYPE, "argument 3: the scalar is not a whole", &opencl_kernels.reverse,
                   two, any, bk_in(n), bk_inout(&y, n), bk_by_value(0.5));
    assert_refused(BK_ERROR_ARGUMENT, "use bk_local", &opencl_kernels.sums, two, any, bk_in(n),
                   bk_in(n), bk_inout(&y, n));
    assert_refused(BK_ERROR_ARGUMENT, "of 0 bytes", &cuda_kernels.sums, two, any, bk_in(n),
                   bk_local(0), bk_inout(&y, n));
    bk_argument many[BK_KERNEL_MAX_ARGUMENTS + 1] = {inout};
    bk_launch_at(NULL, cx, saxpy, two, any, COUNT_OF(many), many);
    assert_error(cx, BK_ERROR_ARGUMENT, "at most 64");
}

static void wrong_kernels_and_grids_are_named(bk_context cx) {
    const bk_kernel *k = &opencl_kernels.negate;
    bk_array y;
    bk_argument out = bk_out(&y, BK_F32, BK_SHAPE(6));
    assert_refused(BK_ERROR_ARGUMENT, "6 threads along y cannot form groups of 4", k, BK_GRID(4, 6),
                   BK_GRID(4, 4), out);
    assert_refused(BK_ERROR_ARGUMENT, "groups of 0", k, BK_GRID(6), BK_GRID(0), out);
    assert_refused(BK_ERROR_ARGUMENT, "the group 2", k, BK_GRID(6), BK_GRID(1, 1), out);
    assert_refused(BK_ERROR_ARGUMENT, "1 to 3 axes", k, BK_GRID(1, 1, 1, 6), BK_ANY_GROUP, out);
    assert_refused(BK_ERROR_SHAPE, "the grid", k, BK_GRID(-6), BK_ANY_GROUP, out);
    assert_refused(BK_ERROR_SHAPE, "the grid", k, BK_GRID(INT64_MAX, 4), BK_ANY_GROUP, out);
    assert_refused(BK_ERROR_ARGUMENT, "no thread", k, BK_GRID(0), BK_ANY_GROUP, out);
    assert_refused(BK_ERROR_ARGUMENT, "NULL", NULL, BK_GRID(6), BK_ANY_GROUP, out);
    bk_kernel odd = {BK_CUDA_C, "k); int x(", k->source};
    assert_refused(BK_ERROR_ARGUMENT, "identifier", &odd, BK_GRID(6), BK_ANY_GROUP, out);
}

/* Compiles the kernel behind a pending result as it would be for an H100. */
static bool nvrtc_accepts(bk_array result, bk_error *error) {
    static Nvrtc nvrtc;
    if (!nvrtc.loaded && !nvrtc_find(&nvrtc, 99000, 90, error))
        skip_because("%s", error->message);
    const Node *node = handles_find(&context_find(result.id)->handles, result.id);
    assert_non_null(node);
    Arena arena = {0};
    Step step = {.schedule = {.arena = &arena, .target = &(Target){.dialect = DIALECT_CUDA}}};
    user_kernel_step(node->inputs[0], &step);
    CompileJob job = {.source = step.schedule.launches.items[0]->definitions.data,
                      .is_users = true};
    Binary binary = {0};
    bool compiled = nvrtc_compile(&nvrtc, &job, &binary, error);
    free(binary.data);
    arena_free(&arena);
    return compiled;
}

#define assert_compiles(kernel, ...)                                                \
    do {                                                                            \
        bk_launch(cx, &cuda_kernels.kernel, BK_GRID(1), BK_ANY_GROUP, __VA_ARGS__); \
        if (!nvrtc_accepts(y, &error))                                              \
            fail_with("%s", error.message);                                         \
    } while (0)

static void nvrtc_compiles_the_cuda_kernels(bk_context cx) {
    bk_error error;
    bk_array x = floats(cx, 1), n = bk_cast(x, BK_I32), y;
    bk_argument one = bk_by_value(1), doubles = bk_out(&y, BK_F64, BK_SHAPE(6));
    assert_compiles(saxpy, one, bk_in(x), bk_inout(&y, x));
    assert_compiles(split, bk_in(n), bk_in(n), doubles);
    assert_compiles(swap, bk_in(n), bk_inout(&y, n));
    assert_compiles(reverse, bk_in(n), bk_inout(&y, n), one);
    assert_compiles(numbers, one, one, one, one, one, one, doubles);
    assert_compiles(positions, bk_inout(&y, n), one);
    assert_compiles(sums, bk_in(n), bk_local(4), bk_inout(&y, n));
    assert_compiles(opaque, bk_by_value(x), bk_inout(&y, x));
    assert_compiles(negate, bk_inout(&y, x));
    assert_compiles(square, bk_inout(&y, x));

    assert_false(nvrtc_accepts(updated(&cuda_kernels.opaque, x), &error));
    assert_non_null(strstr(error.message, "in number or size"));
    assert_false(nvrtc_accepts(updated(&cuda_kernels.broken, x), &error));
    assert_non_null(strstr(error.message, "(3)"));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(signatures_are_read_from_the_source),
        ON_REF(wrong_arguments_are_named),
        ON_REF(wrong_kernels_and_grids_are_named),
        ON_REF(nvrtc_compiles_the_cuda_kernels),
    };
    return run_device_tests(tests);
}
