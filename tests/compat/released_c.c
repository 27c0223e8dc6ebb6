/* A program written from the C manual of version 0.1.0. It uses the public header alone. */
#include <beck/beck.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ELEMENTS = 16 };

static int failures;
static bk_context cx;

#define CHECK(condition) check(__LINE__, condition, #condition)
static void check(int line, bool holds, const char *text) {
    if (holds)
        return;
    fprintf(stderr, "line %d fails: %s\n", line, text);
    bk_take_error(cx, NULL);
    failures++;
}

/* The elements of an array, in order, to 12 digits. */
#define EXPECT(x, ...) \
    check(__LINE__, has(x, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__})), #x)
static bool has(bk_array x, const double *expected, size_t bytes) {
    double found[MOST_ELEMENTS];
    bool is_same = bk_read(bk_cast(x, BK_F64), found, bytes) == BK_OK;
    for (size_t i = 0; is_same && i < bytes / sizeof(double); i++)
        is_same = fabs(found[i] - expected[i]) <= 1e-12 * fmax(1, fabs(expected[i]));
    return is_same;
}

#define REALS(...) vector(BK_F64, sizeof((double[]){__VA_ARGS__}), (double[]){__VA_ARGS__})
#define WHOLES(...) vector(BK_I32, sizeof((int32_t[]){__VA_ARGS__}), (int32_t[]){__VA_ARGS__})
static bk_array vector(bk_dtype dtype, size_t bytes, const void *data) {
    return bk_from(cx, dtype, BK_SHAPE((int64_t)(bytes / bk_dtype_size(dtype))), data);
}

static bk_array six(void) {
    return bk_reshape(REALS(1, 2, 3, 4, 5, 6), BK_SHAPE(2, -1));
}

static void making_and_asking(void) {
    bk_array x = six();
    CHECK(bk_rank(x) == 2 && bk_extent(x, -1) == 3 && bk_size(x) == 6 && bk_is_valid(x));
    CHECK(bk_shape_of(x).dims[0] == 2 && strcmp(bk_dtype_name(bk_dtype_of(x)), "f64") == 0);
    EXPECT(bk_add(bk_zeros(cx, BK_F32, BK_SHAPE(2)), bk_ones(cx, BK_U8, BK_SHAPE(2))), 1, 1);
    EXPECT(bk_add(bk_full(cx, BK_I64, BK_SHAPE(2), 7), bk_scalar(cx, BK_U32, 2)), 9, 9);
    EXPECT(bk_sum(bk_add(bk_add(bk_zeros_like(x), bk_ones_like(x)), bk_full_like(x, 2))), 18);
    EXPECT(bk_cast(REALS(-1.9, 300, NAN), BK_U8), 0, 255, 0);
    CHECK(bk_integer(bk_bitcast(bk_scalar(cx, BK_F32, 1), BK_U32)) == 0x3f800000);
    CHECK(bk_dtype_of(bk_add(WHOLES(1), bk_iota(cx, BK_F32, 1))) == BK_F32);
    CHECK(bk_dtype_of(bk_add(WHOLES(1), 0.5)) == BK_F64 && bk_true(bk_all(x)));
    CHECK(bk_hash(x) == bk_hash(bk_transpose(bk_transpose(x))) && bk_hash(x) != bk_hash(bk_neg(x)));
    double low = 0, high = 0;
    const bk_array ends[] = {bk_min(x), bk_max(x)};
    const bk_destination places[] = {bk_into(&low, sizeof low), bk_into(&high, sizeof high)};
    CHECK(bk_read_many(2, ends, places) == BK_OK && low == 1 && high == 6);
}

static void integer_functions(void) {
    bk_array i = WHOLES(-7, 12);
    EXPECT(bk_div(i, 2), -3, 6);
    EXPECT(bk_rem(i, 5), -2, 2);
    EXPECT(bk_mul(bk_abs(i), bk_sign(bk_sub(0, i))), 7, -12);
    EXPECT(bk_bit_xor(bk_bit_or(bk_bit_and(i, 6), 1), bk_bit_not(i)), 7, -10);
    EXPECT(bk_shift_right(bk_shift_left(i, 2), 1), -14, 24);
    EXPECT(bk_add(bk_popcount(i), bk_clz(bk_rotate(i, 1))), 30, 29);
    EXPECT(bk_add_sat(i, INT32_MAX), INT32_MAX - 7, INT32_MAX);
    EXPECT(bk_add(bk_hadd(i, 1), bk_abs_diff(i, 1)), 5, 17);
    EXPECT(bk_select(bk_and(bk_gt(i, 0), bk_not(bk_eq(i, 3))), 1, -1), -1, 1);
    EXPECT(bk_xor(bk_or(bk_lt(i, 0), bk_ge(i, 99)), bk_ne(bk_le(i, 12), 0)), 0, 1);
    EXPECT(bk_clamp(i, bk_minimum(i, -1), bk_maximum(i, 0)), -7, 12);
    EXPECT(bk_pow(i, 2), 49, 144);
    EXPECT(bk_pow(WHOLES(2), -1), 0.5);
}

#define LIKE_C(name) EXPECT(bk_##name(half), name(0.5))
static void float_functions(void) {
    bk_array half = REALS(0.5), x = REALS(-2.5, 3.5);
    LIKE_C(sqrt), LIKE_C(cbrt), LIKE_C(exp), LIKE_C(exp2), LIKE_C(expm1), LIKE_C(log);
    LIKE_C(log2), LIKE_C(log10), LIKE_C(log1p), LIKE_C(sin), LIKE_C(cos), LIKE_C(tan);
    LIKE_C(asin), LIKE_C(acos), LIKE_C(atan), LIKE_C(sinh), LIKE_C(cosh), LIKE_C(tanh);
    LIKE_C(asinh), LIKE_C(atanh), LIKE_C(erf), LIKE_C(erfc), LIKE_C(tgamma), LIKE_C(logb);
    EXPECT(bk_add(bk_round(x), bk_mul(bk_rint(x), 10)), -23, 44);
    EXPECT(bk_fma(bk_floor(x), bk_ceil(x), bk_trunc(x)), 4, 15);
    EXPECT(bk_add(bk_fmod(x, 2), bk_remainder(x, 2)), -1, 1);
    EXPECT(bk_copysign(bk_hypot(3, bk_ldexp(half, 3)), x), -5, 5);
    EXPECT(bk_degrees(bk_atan2(half, half)), 45);
    EXPECT(bk_add(bk_mix(x, 0.5, half), bk_step(0, x)), -1, 3);
    EXPECT(bk_add(bk_pown(half, 3), bk_sinpi(half)), 1.125);
    EXPECT(bk_normal_cdf(bk_normal_quantile(REALS(0.25))), 0.25);
    EXPECT(bk_add(bk_isnan(bk_sqrt(x)), bk_isfinite(bk_rsqrt(bk_fabs(x)))), 2, 1);
}

static void views(void) {
    bk_array x = six(), v = REALS(1, 2, 3);
    EXPECT(bk_slice(x, BK_AT(-1), BK_RANGE(1, BK_END)), 5, 6);
    EXPECT(bk_slice(x, BK_ALL, BK_NEW_AXIS, BK_STEP(BK_END, BK_END, -2)), 3, 1, 6, 4);
    EXPECT(bk_set_slice(x, 0, BK_AT(0)), 0, 0, 0, 4, 5, 6);
    EXPECT(bk_flatten(bk_permute(bk_expand_dims(x, 0), 0, 2, 1)), 1, 4, 2, 5, 3, 6);
    EXPECT(bk_broadcast(bk_roll(bk_flip(v, 0), 1, 0), BK_SHAPE(2, 3)), 1, 3, 2, 1, 3, 2);
    EXPECT(bk_pad(bk_pad(v, BK_PAD_REFLECT, 1, 0), BK_PAD_EDGE, 1), 2, 2, 1, 2, 3, 3);
    EXPECT(bk_pad_with(bk_pad(v, BK_PAD_WRAP, 0, 1), 9, 1, 0), 9, 1, 2, 3, 1);
    EXPECT(bk_concatenate(0, v, REALS(7)), 1, 2, 3, 7);
    EXPECT(bk_stack(1, v, bk_neg(v)), 1, -1, 2, -2, 3, -3);
}

static void indexing(void) {
    bk_array x = six(), v = REALS(1, 2, 3), i = WHOLES(1, 0), wild = WHOLES(-1, 4);
    EXPECT(bk_take(x, i, 1), 2, 1, 5, 4);
    EXPECT(bk_take_with(v, wild, 0, BK_BOUNDS_WRAP, 0), 3, 2);
    EXPECT(bk_gather_with(v, BK_BOUNDS_FILL, 9, wild), 9, 9);
    EXPECT(bk_take_along_axis(x, bk_expand_dims(i, 1), 1), 2, 4);
    EXPECT(bk_gather(x, i, i), 5, 1);
    EXPECT(bk_scatter(v, REALS(8, 9), i), 9, 8, 3);
    EXPECT(bk_scatter_add(v, 1, WHOLES(2, 2)), 1, 2, 5);
    EXPECT(bk_put_with(v, 1, wild, 0, BK_ACCUMULATE, BK_BOUNDS_CLAMP), 2, 2, 4);
    EXPECT(bk_put_along_axis(bk_put(x, 0, WHOLES(2), 1), 9, bk_expand_dims(i, 1), 1), 1, 9, 0, 9, 5,
           0);
    EXPECT(bk_add(bk_bincount(i, 3), bk_bincount_weighted(i, REALS(10, 20), 3)), 21, 11, 0);
    EXPECT(bk_add(bk_compact(v, bk_gt(v, 1)), bk_nonzero(WHOLES(0, 5, 0, 5))), 3, 6);
}

static void reductions_and_order(void) {
    bk_array x = six(), v = REALS(3, 1, 4, 2);
    EXPECT(bk_add(bk_sum(x, 1), bk_product(x, -1)), 12, 135);
    EXPECT(bk_sub(x, bk_reduce_keeping(BK_MEAN, x, 1)), -1, 0, 1, -1, 0, 1);
    EXPECT(bk_stack(0, bk_mean(v), bk_variance(v), bk_norm(REALS(3, 4))), 2.5, 1.25, 5);
    EXPECT(bk_norm(bk_reshape(REALS(3, 4, 5, 12), BK_SHAPE(2, 2)), 1), 5, 13);
    EXPECT(bk_stack(0, bk_argmin(v), bk_argmax(v), bk_sum(bk_any(bk_gt(x, 4), 0))), 1, 2, 2);
    EXPECT(bk_add(bk_cumsum(v, 0), bk_cumprod(v, 0)), 6, 7, 20, 34);
    EXPECT(bk_sub(bk_cummax(v, 0), bk_cummin(v, 0)), 0, 2, 3, 3);
    EXPECT(bk_exclusive_scan(BK_SUM, v, 0), 0, 3, 4, 8);
    EXPECT(bk_sort_with(v, 0, BK_DESCENDING), 4, 3, 2, 1);
    EXPECT(bk_argsort(v, 0), 1, 3, 0, 2);
    EXPECT(bk_stack(0, bk_median(v, 0), bk_quantile(v, 0.25, 0)), 2.5, 1.75);
}

static bk_array times_matrix(bk_array x, void *matrix) {
    return bk_matmul(*(bk_array *)matrix, x);
}

static bool stop_at_once(const bk_cg_progress *progress, void *iteration) {
    *(int64_t *)iteration = progress->iteration;
    return false;
}

static void products_and_solves(void) {
    bk_array x = six(), v = REALS(1, 2, 3), b = REALS(0, 0, 4);
    EXPECT(bk_add(bk_vecdot(x, v), bk_dot(v, v)), 28, 46);
    EXPECT(bk_matmul(x, bk_matrix_transpose(x)), 14, 32, 32, 77);
    EXPECT(bk_gemm(2, x, v, -1, REALS(8, 4)), 20, 60);

    int64_t starts[] = {0, 2, 5, 7};
    int32_t rows[] = {0, 0, 1, 1, 1, 2, 2}, columns[] = {0, 1, 0, 1, 2, 1, 2};
    double values[] = {2, -1, -1, 2, -1, -1, 2}, read[7] = {0};
    bk_array sparse = bk_sparse_from_csr(cx, BK_F64, 3, 3, starts, columns, values);
    bk_array dense =
        bk_to_dense(bk_sparse_from_triplets(cx, BK_F64, 3, 3, 7, rows, columns, values));
    CHECK(bk_is_sparse(sparse) && bk_sparse_entries(sparse) == 7);
    CHECK(bk_read_csr(sparse, starts, columns, read) == BK_OK && read[5] == -1);
    bk_array diagonal = bk_diagonal(sparse);
    EXPECT(bk_cg(sparse, b, NULL, NULL), 1, 2, 3);

    bk_cg_options options = bk_cg_defaults();
    bk_cg_result result;
    bk_operator matrix = {.apply = times_matrix, .user = &dense, .diagonal = &diagonal};
    EXPECT(bk_cg_operator(&matrix, b, &options, &result), 1, 2, 3);
    CHECK(result.outcome == BK_CG_CONVERGED && result.iterations == 3 && result.residual <= 1e-8);
    options.preconditioner = BK_PRECONDITION_NONE;
    options.max_iterations = 1;
    EXPECT(bk_cg(dense, b, &options, &result), 0, 0, 2);
    CHECK(result.outcome == BK_CG_AT_LIMIT && !result.converged);
    int64_t iteration = 0;
    options = (bk_cg_options){.tolerance = 1e-8,
                              .max_iterations = -1,
                              .guess = &b,
                              .monitor = stop_at_once,
                              .user = &iteration};
    bk_cg(dense, b, &options, &result);
    CHECK(result.outcome == BK_CG_STOPPED && iteration == 1);
}

static void random_numbers(void) {
    bk_key key = bk_fold_in(bk_seed(42), 1);
    /* Random123's known answer for a zero key and counter. */
    EXPECT(bk_random_bits(cx, bk_seed(0), BK_U32, BK_SHAPE(2)), 0x6627e8d5, 0xe169c58d);
    EXPECT(bk_random_bits(cx, bk_key_for(BK_THREEFRY, 0), BK_U32, BK_SHAPE(1)), 0x9c6ca96a);
    EXPECT(bk_uniform(cx, bk_skip(key, 5), BK_F64, BK_SHAPE(1)), 0.14006018315636304);
    EXPECT(bk_normal(cx, key, BK_F32, BK_SHAPE(1)), 2.0751473903656006);
    EXPECT(bk_randint(cx, key, BK_I32, BK_SHAPE(4), -5, 100), 82, 24, -4, 4);
    EXPECT(bk_permutation(cx, key, BK_SHAPE(5)), 2, 3, 4, 1, 0);
}

static bk_array leaky(const bk_array *a, void *user) {
    (void)user;
    return bk_select(bk_gt(a[0], 0), a[0], bk_mul(a[0], a[1]));
}

static void formulas(void) {
    bk_array x = REALS(-1, 2), p = REALS(10, 20), low, high;
    double alpha = 2;
    EXPECT(bk_formula("x + alpha * p", x, alpha, p), 19, 42);
    EXPECT(bk_formula("a - b", p, x), 11, 18);
    EXPECT(bk_formula("x[1:] - x[:-1] - rest", x, 1.0), 2);
    EXPECT(bk_formula("(p, x) -> x - p", p, x), -11, -18);
    EXPECT(bk_formula_in(cx, "linspace(0, 1, n)", 3), 0, 0.5, 1);
    bk_formula_into(BK_RESULTS(&low, &high), "min(x), max(x)", x);
    EXPECT(bk_stack(0, low, high), -1, 2);
    const char *names[] = {"unused", "u"};
    const bk_operand operands[] = {bk_operand_of_array(p), bk_operand_of_array(x)};
    EXPECT(bk_formula_named(cx, "u * u", 2, names, operands), 1, 4);
    bk_define(cx, "softplus", "log1p(exp(x))");
    bk_define_function(cx, "leaky", 2, leaky, NULL);
    EXPECT(bk_formula("softplus(x) - softplus(-x) + leaky(x, 0.01)", x), -1.01, 4);
}

static bk_array is_rough(const bk_array *state, void *user) {
    (void)user;
    return bk_formula("max(abs(x*x - a)) > 1e-12", state[0], state[1]);
}

static void refine(bk_array *state, void *user) {
    (void)user;
    state[0] = bk_formula("(x + a / x) / 2", state[0], state[1]);
}

static void scopes_and_loops(void) {
    bk_scope scope = bk_enter(cx);
    CHECK(bk_pin(scope, "ref") == BK_OK);
    bk_array u = REALS(0, 8), first = u, held = bk_hold(u), variable = {0};
    for (int i = 0; i < 3; i++) {
        u = bk_add(bk_mul(u, 0.5), i);
        bk_keep(scope, u);
    }
    EXPECT(bk_leave(scope, u), 2.5, 3.5);
    CHECK(!bk_is_valid(first) && bk_context_of(held).id == cx.id);
    bk_assign(&variable, held);
    bk_release(held);
    EXPECT(variable, 0, 8);
    bk_discard(bk_enter(cx));

    bk_array a = REALS(2), state[] = {a, a};
    CHECK(bk_while(is_rough, refine, NULL, 2, state, 100) == 5);
    EXPECT(state[0], sqrt(2));
}

static void count_error(const bk_error *error, void *count) {
    *(int *)count += error->status != BK_OK;
}

static void errors(void) {
    bk_context own = bk_open("ref");
    int count = 0;
    bk_error error;
    bk_on_error(own, count_error, &count);
    bk_array x = bk_iota(own, BK_U8, 3);
    CHECK(isnan(bk_value(bk_sum(bk_add(x, bk_iota(own, BK_U8, 4))))) && count == 1);
    CHECK(bk_take_error(own, &error) == BK_ERROR_SHAPE && strstr(error.message, "released_c.c:"));
    CHECK(bk_integer(bk_sum(bk_take(x, bk_add(x, 1), 0))) == 0 && bk_check(own) == BK_ERROR_INDEX);
    bk_take_error(own, NULL);
    bk_fail(own, BK_ERROR_INPUT, "line %d", 7);
    CHECK(bk_close(own) == BK_ERROR_INPUT && count == 3);
}

static void memory_and_files(void) {
    static const double lent[] = {1, 2};
    bk_memory memory;
    bk_array x = bk_add(bk_borrow(cx, BK_F64, BK_SHAPE(2), lent), 1);
    CHECK(strcmp(bk_location(x), "pending") == 0 && bk_eval(x) == BK_OK && bk_is_on(x, "host"));
    CHECK(bk_expose(x, "host", BK_NO_QUEUE, &memory) == BK_OK);
    EXPECT(bk_wrap(cx, BK_F64, BK_SHAPE(2), &memory, BK_NO_QUEUE), 2, 3);
    bk_context other = bk_open("ref");
    EXPECT(bk_share(other, x), 2, 3);
    CHECK(bk_close(other) == BK_OK);

    char path[] = "/tmp/beck-XXXXXX.npy.gz";
    CHECK(close(mkstemps(path, (int)strlen(".npy.gz"))) == 0);
    CHECK(bk_check_save(cx, path) == BK_OK && bk_save(six(), path) == BK_OK);
    CHECK(bk_hash(bk_load(cx, path)) == bk_hash(six()));
    unlink(path);
}

static void the_tutorial_on_a_compiled_device(void) {
    CHECK(bk_configure("threads", "2", NULL) == BK_OK);
    bk_context cpu = bk_open("cpu");
    CHECK(bk_set(cpu, "verify", "first") == BK_OK);
    double position[1001];
    for (int i = 0; i < 1001; i++)
        position[i] = 1.5 * i;
    bk_array x = bk_from(cpu, BK_F64, BK_SHAPE(1001), position);
    bk_array stretch = bk_formula("x[1:] - x[:-1] - rest", x, 1.0);
    bk_array energy = bk_sum(bk_mul(bk_mul(stretch, stretch), 3.0 / 2));
    CHECK(strstr(bk_explain(BK_AS_TEXT, energy), "1 kernel on cpu") != NULL);
    CHECK(bk_value(energy) == 375 && bk_sync(cpu) == BK_OK);
    bk_stats stats;
    CHECK(bk_get_stats(cpu, &stats) == BK_OK && stats.launches == 1 && stats.verify_failures == 0);
    CHECK(bk_launches_on(cpu, "cpu") == 1 && bk_usual_tuning_shapes(cpu)[0]);
    bk_cache_info cache;
    CHECK(bk_cache_describe(&cache, NULL) == BK_OK && cache.entries > 0);
    CHECK(bk_close(cpu) == BK_OK);
}

int main(void) {
    cx = bk_open("ref");
    making_and_asking();
    integer_functions();
    float_functions();
    views();
    indexing();
    reductions_and_order();
    products_and_solves();
    random_numbers();
    formulas();
    scopes_and_loops();
    errors();
    memory_and_files();
    the_tutorial_on_a_compiled_device();
    return bk_close(cx) != BK_OK || failures > 0;
}
