#include "subjects.h"

#include "support/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIPS = 20 };

static bk_array positive(bk_context cx, bk_shape shape, uint64_t seed) {
    return sample_array(cx, BK_F32, shape, SAMPLE_POSITIVE, seed);
}

/* Stored, so that it costs no kernel. */
static bk_array counting(bk_context cx, int64_t n) {
    float *data = malloc((size_t)n * sizeof *data);
    for (int64_t i = 0; data && i < n; i++)
        data[i] = (float)i;
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(n), data);
    free(data);
    return x;
}

static bk_shape square(int64_t n) {
    int64_t side = (int64_t)sqrt((double)n);
    return BK_SHAPE(side, side);
}

static bk_array formula(bk_context cx, int64_t n) {
    bk_array x = positive(cx, BK_SHAPE(n), 1), y = positive(cx, BK_SHAPE(n), 2);
    return bk_sub(bk_div(bk_mul(bk_sqrt(bk_add(x, y)), y), x), 1);
}

/* Its first product is 0, which is right even when it is tripled. */
static bk_array times_zero(bk_context cx, int64_t n) {
    return bk_mul(positive(cx, BK_SHAPE(n), 1), 0);
}

static bk_array compensated(bk_context cx, int64_t n) {
    bk_array x = positive(cx, BK_SHAPE(n), 1), y = positive(cx, BK_SHAPE(n), 2);
    return bk_sub(bk_sub(bk_add(x, y), x), y);
}

static bk_array in_place(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    return bk_leave(scope, bk_add(bk_mul(counting(cx, n), 2), 1));
}

static bk_array loop(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    bk_array x = positive(cx, BK_SHAPE(n), 1);
    for (int trip = 0; trip < TRIPS; trip++) {
        x = bk_add(bk_mul(x, 0.75), trip);
        bk_keep(scope, x);
    }
    return bk_leave(scope, x);
}

/* Its memory goes from trip to trip. */
static bk_array counting_loop(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    bk_array x = counting(cx, n);
    for (int trip = 0; trip < TRIPS; trip++) {
        x = bk_add(bk_mul(x, 1), 1);
        bk_keep(scope, x);
    }
    return bk_leave(scope, x);
}

/* The rows grow in number, and the elements do not. */
static bk_array outer(bk_context cx, int64_t n) {
    return bk_mul(bk_expand_dims(counting(cx, n), 1), positive(cx, BK_SHAPE((1 << 20) / n + 1), 1));
}

/* test_miscompiles.py knows these numbers, and looks for them. */
static bk_array secrets(bk_context cx, int64_t n) {
    float *data = malloc((size_t)n * sizeof *data);
    for (int64_t i = 0; data && i < n; i++)
        data[i] = 1234.5677F;
    bk_array x = bk_from(cx, BK_F32, BK_SHAPE(n), data);
    free(data);
    bk_array bits = bk_random_bits(cx, bk_seed(0x5ec2e75eed), BK_U32, BK_SHAPE(n));
    return bk_add(bk_mul(x, 7654.321), bk_cast(bk_lt(bits, 0x7a3b5c1d), BK_F32));
}

static bk_array sum(bk_context cx, int64_t n) {
    return bk_sum(bk_mul(counting(cx, n), 0.1));
}

/* Several types in one record of totals, an elementwise result, and an epilogue. */
static bk_array statistics(bk_context cx, int64_t n) {
    bk_array x = positive(cx, BK_SHAPE(3, n / 3), 1), bytes = bk_cast(bk_mul(x, 99), BK_U8);
    bk_array total = bk_add(bk_max(bytes, 1), bk_cast(bk_any(bk_gt(x, 1), 1), BK_U8));
    return bk_add(bk_add(bk_sum(bytes, 1), total), bk_norm(x, 1));
}

static bk_array columns(bk_context cx, int64_t n) {
    return bk_sum(positive(cx, square(n), 1), 0);
}

static bk_array stencil(bk_context cx, int64_t n) {
    bk_array x = positive(cx, square(n), 1), padded = bk_pad(x, BK_PAD_CONSTANT, 1, 1, 1, 1);
    bk_array up = bk_slice(padded, BK_RANGE(0, -2), BK_RANGE(1, -1));
    return bk_add(bk_add(up, bk_roll(x, 3, 1)), bk_transpose(x));
}

static bk_array lookup(bk_context cx, int64_t n) {
    bk_array noise = bk_normal(cx, bk_skip(bk_seed(1), 3), BK_F32, BK_SHAPE(n));
    bk_array indices = sample_integers(cx, BK_I32, BK_SHAPE(n), 0, n - 1, 2);
    return bk_add(bk_take(positive(cx, BK_SHAPE(n), 1), indices, 0), noise);
}

static bk_array update(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    bk_array values = bk_mul(positive(cx, BK_SHAPE(n / 2), 2), 3);
    return bk_leave(scope, bk_set_slice(counting(cx, n), values, BK_STEP(BK_END, BK_END, -2)));
}

static bk_array sparse(bk_context cx, int64_t n) {
    int64_t rows = n / 4;
    return bk_matmul(sample_sparse(cx, BK_F32, rows, rows, n, 1), positive(cx, BK_SHAPE(rows), 2));
}

static bk_array sparse_wide(bk_context cx, int64_t n) {
    int64_t rows = n / 8;
    return bk_matmul(sample_sparse(cx, BK_F32, rows, rows, n / 2, 1),
                     positive(cx, BK_SHAPE(rows, 3), 2));
}

static bk_array matmul(bk_context cx, int64_t n) {
    return bk_matmul(positive(cx, square(n / 8), 1), positive(cx, square(n / 8), 2));
}

static bk_array scan(bk_context cx, int64_t n) {
    return bk_cumsum(positive(cx, BK_SHAPE(n), 1), 0);
}

static bk_array running_max(bk_context cx, int64_t n) {
    return bk_exclusive_scan(BK_MAX, counting(cx, n), 0);
}

static bk_array sorted_rows(bk_context cx, int64_t n) {
    return bk_sort(bk_reshape(counting(cx, n / 50 * 50), BK_SHAPE(-1, 50)), 1);
}

static bk_array sort(bk_context cx, int64_t n) {
    return bk_argsort(sample_array(cx, BK_U8, BK_SHAPE(n), SAMPLE_BITS, 1), 0);
}

static bk_array wide_sort(bk_context cx, int64_t n) {
    return bk_sort(sample_array(cx, BK_F32, BK_SHAPE(n), SAMPLE_BITS, 1), 0);
}

static bk_array compact(bk_context cx, int64_t n) {
    return bk_compact(counting(cx, n), sample_array(cx, BK_BOOL, BK_SHAPE(n), SAMPLE_BITS, 1));
}

static bk_array scatter_by(bk_context cx, int64_t n, bk_combine combine) {
    bk_array targets = sample_integers(cx, BK_I32, BK_SHAPE(n), 0, 999, 2);
    return bk_put_with(counting(cx, 1000), positive(cx, BK_SHAPE(n), 1), targets, 0, combine,
                       BK_BOUNDS_CLAMP);
}

static bk_array scatter(bk_context cx, int64_t n) {
    return scatter_by(cx, n, BK_REPLACE);
}

static bk_array scatter_add(bk_context cx, int64_t n) {
    return scatter_by(cx, n, BK_ACCUMULATE);
}

/* Each element gets its own number added, in place. */
static bk_array doubling(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    return bk_leave(scope, bk_put_with(counting(cx, n), counting(cx, n), bk_iota(cx, BK_I32, n), 0,
                                       BK_ACCUMULATE, BK_BOUNDS_CLAMP));
}

/* Its passes over the rows are the phases of one kernel. */
static bk_array centred_rows(bk_context cx, int64_t n) {
    bk_array x = positive(cx, BK_SHAPE(n / 100, 100), 1);
    return bk_mul(bk_sub(x, bk_expand_dims(bk_max(x, 1), 1)), x);
}

static bk_array has_length(const bk_array *state, void *unused) {
    (void)unused;
    return bk_gt(bk_dot(state[0], state[0]), 0);
}

static void rescale(bk_array *state, void *unused) {
    (void)unused;
    state[0] = bk_add(bk_div(state[0], bk_max(state[0])), state[0]);
}

static bk_array while_loop(bk_context cx, int64_t n) {
    bk_array x = positive(cx, BK_SHAPE(n), 1);
    bk_while(has_length, rescale, NULL, 1, &x, TRIPS);
    return x;
}

/* Only its last point holds 3. */
static bk_array swept_loop(bk_context cx, int64_t n) {
    bk_scope scope = bk_enter(cx);
    bk_array u = bk_set_slice(positive(cx, square(n), 1), 3, BK_AT(-1), BK_AT(-1));
    for (int trip = 0; trip < TRIPS; trip++) {
        u = bk_add(bk_mul(u, 0.5), bk_mul(bk_add(bk_roll(u, 1, 0), bk_roll(u, -1, 1)), 0.25));
        bk_keep(scope, u);
    }
    return bk_leave(scope, u);
}

#define SUBJECT(name) \
    { #name, name }
const Subject subjects[] = {
    SUBJECT(formula),       SUBJECT(times_zero), SUBJECT(compensated),  SUBJECT(in_place),
    SUBJECT(loop),          SUBJECT(sum),        SUBJECT(statistics),   SUBJECT(columns),
    SUBJECT(stencil),       SUBJECT(lookup),     SUBJECT(update),       SUBJECT(sparse),
    SUBJECT(sparse_wide),   SUBJECT(matmul),     SUBJECT(scan),         SUBJECT(sort),
    SUBJECT(wide_sort),     SUBJECT(compact),    SUBJECT(scatter),      SUBJECT(scatter_add),
    SUBJECT(counting_loop), SUBJECT(outer),      SUBJECT(secrets),      SUBJECT(running_max),
    SUBJECT(sorted_rows),   SUBJECT(doubling),   SUBJECT(centred_rows), SUBJECT(while_loop),
    SUBJECT(swept_loop)};
const int subject_count = sizeof subjects / sizeof *subjects;

const Subject *subject_named(const char *name) {
    for (int i = 0; i < subject_count; i++)
        if (strcmp(subjects[i].name, name) == 0)
            return &subjects[i];
    return NULL;
}
