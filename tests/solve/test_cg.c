/* What the solver returns and refuses. test_cg_devices.c shows that the device changes nothing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/poisson.h"
#include "support/support.h"

enum { SIDE = 12, ROWS = SIDE * SIDE };

static bk_array multiply(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

static double residual_of(bk_array matrix, bk_array x, bk_array b) {
    return bk_value(bk_div(bk_norm(bk_sub(b, bk_matmul(matrix, x))), bk_norm(b)));
}

static bk_array ones(bk_context cx) {
    return bk_ones(cx, BK_F64, BK_SHAPE(ROWS));
}

static void assert_solves(bk_array x, bk_array wanted, const bk_cg_result *result) {
    assert_no_error(bk_context_of(wanted));
    assert_int_equal(result->outcome, BK_CG_CONVERGED);
    assert_true(result->converged && result->residual <= 1e-8);
    assert_true(bk_value(bk_max(bk_abs(bk_sub(x, wanted)))) < 1e-4);
}

static void solves_sparse_dense_and_operator_systems(bk_context cx) {
    bk_array sparse = poisson_matrix(cx, SIDE), dense = bk_to_dense(sparse);
    bk_array wanted = bk_iota(cx, BK_F64, ROWS), b = bk_matmul(sparse, wanted);
    bk_array diagonal = bk_diagonal(sparse);
    bk_cg_result result;
    assert_solves(bk_cg(sparse, b, NULL, &result), wanted, &result);
    assert_solves(bk_cg(dense, b, NULL, &result), wanted, &result);
    assert_solves(bk_cg(bk_cast(dense, BK_I32), bk_cast(b, BK_I64), NULL, &result), wanted,
                  &result);
    bk_operator action = {multiply, &sparse, NULL, false};
    assert_solves(bk_cg_operator(&action, b, NULL, &result), wanted, &result);
    action.diagonal = &diagonal;
    assert_same_array(bk_cg_operator(&action, b, NULL, NULL), bk_cg(sparse, b, NULL, NULL));
    assert_shape(bk_cg(sparse, bk_expand_dims(b, 1), NULL, NULL), BK_SHAPE(ROWS, 1));

    bk_cg_options options = bk_cg_defaults();
    options.tolerance = 1e-5;
    assert_int_equal(bk_dtype_of(bk_cg(bk_cast(dense, BK_F32), b, &options, &result)), BK_F32);
    assert_true(result.converged);
    options.guess = &wanted;
    assert_same_array(bk_cg(sparse, b, &options, &result), wanted);
    assert_int_equal(result.iterations, 0);
}

static void solves_trivial_systems(bk_context cx) {
    bk_cg_result result;
    bk_array zeros = bk_zeros_like(ones(cx));
    assert_same_array(bk_cg(poisson_matrix(cx, SIDE), zeros, NULL, &result), zeros);
    assert_true(result.converged && result.iterations == 0 && result.residual == 0);
    bk_array nothing = bk_ones(cx, BK_F64, BK_SHAPE(0));
    assert_same_array(bk_cg(bk_ones(cx, BK_F64, BK_SHAPE(0, 0)), nothing, NULL, &result), nothing);
    assert_true(result.converged);
    bk_cg_options exact = {.tolerance = 0, .max_iterations = 10};
    bk_array x = bk_cg(poisson_matrix(cx, 1), bk_ones(cx, BK_F64, BK_SHAPE(1)), &exact, &result);
    assert_elements(x, double, 0.25);
    assert_true(result.converged && result.iterations == 1);
}

static void the_scale_of_b_does_not_matter(bk_context cx) {
    bk_array matrix = poisson_matrix(cx, SIDE), x = bk_cg(matrix, ones(cx), NULL, NULL);
    assert_same_array(bk_cg(matrix, bk_mul(ones(cx), 0x1p900), NULL, NULL), bk_mul(x, 0x1p900));
    assert_same_array(bk_cg(matrix, bk_mul(ones(cx), 0x1p-900), NULL, NULL), bk_mul(x, 0x1p-900));
}

static bool stop_at_three(const bk_cg_progress *progress, void *user) {
    (void)user;
    return progress->iteration < 3;
}

static void check_shortfall(bk_context cx, bk_cg_options options, bk_cg_outcome outcome,
                            int64_t iterations) {
    bk_array matrix = poisson_matrix(cx, SIDE), b = ones(cx);
    bk_cg_result result;
    bk_array x = bk_cg(matrix, b, &options, &result);
    assert_int_equal(result.outcome, outcome);
    assert_false(result.converged);
    assert_true(iterations < 0 || result.iterations == iterations);
    assert_true(fabs(result.residual / residual_of(matrix, x, b) - 1) < 1e-12);
}

/* The recurrence would claim to have met the last two tolerances. */
static void falling_short_gives_the_reason_and_the_true_residual(bk_context cx) {
    check_shortfall(cx, (bk_cg_options){.max_iterations = 0}, BK_CG_AT_LIMIT, 0);
    check_shortfall(cx, (bk_cg_options){.max_iterations = 5}, BK_CG_AT_LIMIT, 5);
    check_shortfall(cx, (bk_cg_options){.max_iterations = -1, .monitor = stop_at_three},
                    BK_CG_STOPPED, 3);
    check_shortfall(cx, (bk_cg_options){.tolerance = 1e-20, .max_iterations = -1}, BK_CG_STALLED,
                    -1);
    check_shortfall(cx, (bk_cg_options){.max_iterations = 2000}, BK_CG_AT_LIMIT, 2000);
}

static void falling_short_unseen_is_an_error(bk_context cx) {
    bk_array matrix = poisson_matrix(cx, SIDE), b = ones(cx);
    assert_false(bk_is_valid(bk_cg(matrix, b, &(bk_cg_options){1e-8, .max_iterations = 5}, NULL)));
    assert_error(cx, BK_ERROR_NUMERICAL, "did not converge to 1e-08: at its limit of 5 iterations");
    bk_cg_operator(&(bk_operator){.apply = multiply, .user = &matrix}, b,
                   &(bk_cg_options){1e-20, .max_iterations = -1}, NULL);
    assert_error(cx, BK_ERROR_NUMERICAL, "stalled by rounding");

    /* These end as they were asked to. */
    bk_cg(matrix, b, &(bk_cg_options){.tolerance = 0, .max_iterations = 5}, NULL);
    bk_cg(matrix, b, &(bk_cg_options){1e-8, .max_iterations = -1, .monitor = stop_at_three}, NULL);
    bk_array x = bk_cg(bk_cast(bk_to_dense(matrix), BK_F32), b, NULL, NULL);
    assert_true(residual_of(matrix, bk_cast(x, BK_F64), b) < 1e-5);
}

/* As a writer with few digits, or assembly in f32, leaves them. */
static void mirrored_entries_may_differ_by_rounding(bk_context cx) {
    const double gaps[] = {1e-11, 1e-7, 1e-5};
    bk_array exact = bk_to_dense(poisson_matrix(cx, SIDE)), b = ones(cx);
    bk_array noise = bk_uniform(cx, bk_seed(1), BK_F64, bk_shape_of(exact));
    for (int i = 0; i < 3; i++) {
        bk_array matrix = bk_mul(exact, bk_add(bk_mul(noise, gaps[i]), 1));
        assert_true(residual_of(matrix, bk_cg(matrix, b, NULL, NULL), b) <= 1e-8);
    }
    bk_array sparse = bk_sparse_from_csr(cx, BK_F64, 2, 2, BK_ITEMS(int64_t, 0, 2, 4),
                                         BK_ITEMS(int32_t, 0, 1, 0, 1),
                                         BK_ITEMS(double, 2, -1.00000000001, -1, 2));
    b = bk_iota(cx, BK_F64, 2);
    assert_true(residual_of(sparse, bk_cg(sparse, b, NULL, NULL), b) <= 1e-8);
}

/* A 2 x 2 system is refused alike when dense and when sparse. */
static void check_refusal(bk_context cx, const double *entries, bk_status status,
                          const char *words) {
    bk_array forms[] = {bk_from(cx, BK_F64, BK_SHAPE(2, 2), entries),
                        bk_sparse_from_csr(cx, BK_F64, 2, 2, BK_ITEMS(int64_t, 0, 2, 4),
                                           BK_ITEMS(int32_t, 0, 1, 0, 1), entries)};
    for (int i = 0; i < 2; i++) {
        bk_cg_result result;
        bk_array x = bk_cg(forms[i], bk_iota(cx, BK_F64, 2), NULL, &result);
        assert_error(cx, status, words);
        assert_false(bk_is_valid(x));
        assert_int_equal(result.outcome, BK_CG_FAILED);
    }
}

static void refuses_unfit_matrices(bk_context cx) {
    check_refusal(cx, BK_ITEMS(double, 2, 1, NAN, 2), BK_ERROR_ARGUMENT, "NaN at row 2, column 1");
    check_refusal(cx, BK_ITEMS(double, INFINITY, 1, 1, 2), BK_ERROR_ARGUMENT, "infinity at row 1");
    check_refusal(cx, BK_ITEMS(double, 2, 1, 0.5, 2), BK_ERROR_ARGUMENT,
                  "not symmetric: row 1, column 2 holds 1, but row 2, column 1 holds 0.5");
    check_refusal(cx, BK_ITEMS(double, 2, 1, 1, 0), BK_ERROR_NUMERICAL,
                  "not positive definite: its diagonal holds 0 in row 2");
    check_refusal(cx, BK_ITEMS(double, 1, 2, 2, 1), BK_ERROR_NUMERICAL,
                  "not positive definite: iteration 2");
    check_refusal(cx, BK_ITEMS(double, 1, 1, 1, 1), BK_ERROR_NUMERICAL, "not positive definite");
    bk_cg(bk_ones(cx, BK_F64, BK_SHAPE(ROWS, 3)), ones(cx), NULL, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "not square: it is 144 x 3");
    bk_cg(ones(cx), ones(cx), NULL, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "not square");
}

static bk_array total(bk_array x, void *user) {
    (void)user;
    return bk_sum(x);
}

static void refuses_bad_arguments(bk_context cx) {
    bk_array matrix = poisson_matrix(cx, SIDE), b = ones(cx), brief = bk_iota(cx, BK_F64, 5);
    bk_cg(matrix, brief, NULL, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "has 5 elements, but the matrix has 144 rows");
    bk_cg(matrix, bk_reshape(b, BK_SHAPE(SIDE, SIDE)), NULL, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "should be a vector");
    bk_cg(matrix, bk_set_slice(b, NAN, BK_AT(6)), NULL, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "right-hand side holds a NaN in row 7");
    bk_cg(matrix, b, &(bk_cg_options){.tolerance = NAN}, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "tolerance");
    bk_cg(matrix, b, &(bk_cg_options){.guess = &brief}, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "the guess has 5");
    bk_cg_operator(NULL, b, NULL, NULL);
    assert_error(cx, BK_ERROR_ARGUMENT, "NULL");
    bk_cg_operator(&(bk_operator){.apply = total}, b, NULL, NULL);
    assert_error(cx, BK_ERROR_SHAPE, "should return a vector of 144");
    bk_release(brief);
    bk_cg(matrix, brief, NULL, NULL);
    assert_error(cx, BK_ERROR_HANDLE, "");
}

/* The published counts are to where the error's A-norm has fallen by 1e5. */
typedef struct {
    bk_array matrix, solution;
    double goal;
    long iterations;
} Published;

static bool error_is_large(const bk_cg_progress *progress, void *user) {
    const Published *system = user;
    /* The error only falls, so a count that is too low shows at the first look. */
    if (10 * progress->iteration < 9 * system->iterations)
        return true;
    bk_array error = bk_sub(progress->x, system->solution);
    return bk_value(bk_dot(error, bk_matmul(system->matrix, error))) > system->goal;
}

static void check_count(bk_context cx, const char *name, bk_preconditioner preconditioner,
                        long published) {
    char file[128];
    snprintf(file, sizeof file, "spd/%s.mtx", name);
    bk_scope scope = bk_enter(cx);
    Published system = {.matrix = bk_load(cx, outside_data(file).text), .iterations = published};
    int64_t n = bk_extent(system.matrix, 0);
    system.solution = bk_full(cx, BK_F64, BK_SHAPE(n), 1 / sqrt((double)n));
    bk_array b = bk_matmul(system.matrix, system.solution);
    system.goal = 1e-10 * bk_value(bk_dot(system.solution, b));
    bk_cg_options options = {0, 2 * published, preconditioner, NULL, error_is_large, &system};
    bk_cg_result result;
    bk_cg(system.matrix, b, &options, &result);
    assert_no_error(cx);
    print_message("%s, %s: %ld iterations, published %ld\n", name,
                  preconditioner ? "jacobi" : "none", (long)result.iterations, published);
    assert_true(20 * labs((long)result.iterations - published) <= published);
    bk_discard(scope);
}

static void meets_the_published_iteration_counts(bk_context cx) {
    FILE *table = fopen(outside_data("spd/iterations.tsv").text, "r");
    assert_non_null(table);
    char name[64], none[16], jacobi[16];
    int systems = 0;
    while (fscanf(table, "%63s %15s %15s", name, none, jacobi) == 3)
        if (strcmp(name, "matrix") != 0) {
            check_count(cx, name, BK_PRECONDITION_NONE, strtol(none, NULL, 10));
            check_count(cx, name, BK_PRECONDITION_JACOBI, strtol(jacobi, NULL, 10));
            systems++;
        }
    fclose(table);
    assert_true(systems >= 7);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(solves_sparse_dense_and_operator_systems),
        ON_REF(solves_trivial_systems),
        ON_REF(the_scale_of_b_does_not_matter),
        ON_REF(falling_short_gives_the_reason_and_the_true_residual),
        ON_REF(falling_short_unseen_is_an_error),
        ON_REF(mirrored_entries_may_differ_by_rounding),
        ON_REF(refuses_unfit_matrices),
        ON_REF(refuses_bad_arguments),
        ON_CONFIGS(meets_the_published_iteration_counts, CONFIGS_NATIVE),
    };
    return run_device_tests(tests);
}
