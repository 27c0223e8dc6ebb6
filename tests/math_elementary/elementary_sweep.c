/*
 * Steps through the f32 numbers, all of them on request, and measures each function of one operand
 * against its f64 form. That has other coefficients, and MPFR vouches for it in the accuracy test.
 */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "backend/cpu/compiler.h"
#include "math/dialect_c.h"
#include "math_elementary/loops.h"
#include "os/shared_library.h"
#include "support/device_tests.h"

enum { BATCH = 2048, QUICK_STRIDE = 4099 };

typedef struct {
    f32 x[BATCH], found[BATCH];
    f64 wide_x[BATCH], exact[BATCH];
} Batch;

typedef struct {
    double error;
    f32 x;
} Worst;

typedef struct {
    SharedLibrary *library;
    void (*apply)(void *a, void *b, void *out, i64 count);
} Compiled;

static Compiled compile(Arena *arena, Op op, bk_dtype type) {
    Compiler compiler;
    bk_error error;
    if (!compiler_find(&compiler, &error))
        skip_because("%s", error.message);
    Text loop = text_new(arena);
    print_loop(&loop, op, type, true);
    CompileJob job = {.source = program_around(&loop, DIALECT_C, false), .entry = "apply"};
    Binary binary;
    if (!compiler_run(&compiler, &job, &binary, &error))
        fail_with("%s", error.message);
    Compiled compiled = {.library = shared_library_load(binary.data, binary.bytes, &error)};
    free(binary.data);
    Symbol entry = {job.entry, offsetof(Compiled, apply)};
    if (!compiled.library || !shared_library_bind(compiled.library, &entry, 1, &compiled, &error))
        fail_with("%s", error.message);
    return compiled;
}

static bool is_nearest(f32 found, f64 exact) {
    return found == (f32)exact || (isnan(found) && isnan(exact));
}

/* In ulp, for a result that is not the nearest. A wrong NaN or infinity is an infinite error. */
static double error_of(f32 found, f64 exact, f64 least_size) {
    if (!isfinite(found) || !isfinite((f32)exact))
        return INFINITY;
    f64 size = fabs(exact) > least_size ? fabs(exact) : least_size;
    return fabs(found - exact) / hw_from_bits_f64(hw_bits_f64(size) >> 52 << 52) / FLT_EPSILON;
}

static void measure(Op op, const Batch *batch, Worst *worst) {
    for (int i = 0; i < BATCH; i++) {
        if (is_nearest(batch->found[i], batch->exact[i]))
            continue;
        double least_size = error_floor(op, batch->x[i]) + FLT_MIN;
        double error = error_of(batch->found[i], batch->exact[i], least_size);
        if (error > worst->error)
            *worst = (Worst){error, batch->x[i]};
    }
}

static void sweep(Arena *arena, const void *state) {
    const Function *function = state;
    Op op = function->op;
    Compiled narrow = compile(arena, op, BK_F32), wide = compile(arena, op, BK_F64);
    Batch *batch = ARENA_NEW(arena, Batch, 1);
    Worst worst = {0};
    for (u64 bits = 0, stride = wants_large_tests() ? 1 : QUICK_STRIDE; bits >> 32 == 0;) {
        for (int i = 0; i < BATCH; i++, bits += stride)
            batch->wide_x[i] = batch->x[i] = hw_from_bits_f32((u32)bits);
        narrow.apply(batch->x, batch->x, batch->found, BATCH);
        wide.apply(batch->wide_x, batch->wide_x, batch->exact, BATCH);
        measure(op, batch, &worst);
    }
    shared_library_close(narrow.library);
    shared_library_close(wide.library);
    print_message("%s: %.3f ulp at %a\n", op_infos[op].name, worst.error, worst.x);
    assert_true(worst.error <= function->bound);
}

static void f32_stays_within_its_bound(void **state) {
    with_arena(sweep, *state);
}

int main(void) {
    return test_each_function(__FILE__, f32_stays_within_its_bound, 1);
}
