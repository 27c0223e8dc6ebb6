/* No scaling of rows or unknowns makes the solver claim a wrong x. */
#include <math.h>
#include <stdlib.h>

#include "bench/poisson.h"
#include "support/dice.h"
#include "support/support.h"

enum { MOST_ROWS = 40 };

typedef enum { AS_SPARSE, AS_DENSE, AS_OPERATOR, AS_BARE_OPERATOR, FORM_COUNT } Form;

static bk_array multiply(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

static bk_array solve_as(Form form, bk_array matrix, bk_array b, bk_preconditioner preconditioner,
                         bk_cg_result *result) {
    bk_cg_options options = bk_cg_defaults();
    options.preconditioner = preconditioner;
    if (form == AS_SPARSE || form == AS_DENSE)
        return bk_cg(form == AS_DENSE ? bk_to_dense(matrix) : matrix, b, &options, result);
    bk_array diagonal = bk_diagonal(matrix);
    bk_operator action = {multiply, &matrix, form == AS_OPERATOR ? &diagonal : NULL, true};
    return bk_cg_operator(&action, b, &options, result);
}

static double relative_error(bk_array x, bk_array wanted) {
    return bk_value(bk_max(bk_abs(bk_sub(bk_div(x, wanted), 1))));
}

typedef struct {
    int count;
    int32_t *rows, *columns;
    double *values;
} Entries;

static Entries room_for(int count) {
    return (Entries){0, must_allocate((size_t)count, sizeof(int32_t)),
                     must_allocate((size_t)count, sizeof(int32_t)),
                     must_allocate((size_t)count, sizeof(double))};
}

static void add_entry(Entries *entries, int row, int column, double value) {
    entries->rows[entries->count] = row;
    entries->columns[entries->count] = column;
    entries->values[entries->count++] = value;
}

static void add_spring(Entries *entries, int i, int j, double stiffness) {
    add_entry(entries, i, i, stiffness);
    add_entry(entries, j, j, stiffness);
    add_entry(entries, i, j, -stiffness);
    add_entry(entries, j, i, -stiffness);
}

static bk_array take_matrix(bk_context cx, bk_dtype dtype, int n, Entries entries) {
    bk_array matrix = bk_sparse_from_triplets(cx, BK_F64, n, n, entries.count, entries.rows,
                                              entries.columns, entries.values);
    free(entries.rows);
    free(entries.columns);
    free(entries.values);
    return dtype == BK_F64 ? matrix : bk_cast(bk_to_dense(matrix), dtype);
}

/* Springs on a grid whose first and last columns are held by a penalty at 1 and `width`. */
static bk_array penalised_grid(bk_context cx, bk_dtype dtype, int height, int width, double penalty,
                               bk_array *b, bk_array *solution) {
    int n = height * width;
    Entries entries = room_for(9 * n);
    for (int i = 0; i < n; i++) {
        if (i % width < width - 1)
            add_spring(&entries, i, i + 1, 1);
        if (i + width < n)
            add_spring(&entries, i, i + width, 1);
        if (i % width == 0 || i % width == width - 1)
            add_entry(&entries, i, i, penalty);
    }
    bk_array place = bk_flatten(bk_broadcast(bk_iota(cx, dtype, width), BK_SHAPE(height, width)));
    *solution = bk_add(place, 1);
    *b = bk_select(bk_or(bk_eq(place, 0), bk_eq(place, width - 1)), bk_mul(*solution, penalty), 0);
    return take_matrix(cx, dtype, n, entries);
}

static void check_penalty(bk_context cx, Form form, bk_preconditioner preconditioner, int height,
                          int width, double penalty) {
    bk_scope scope = bk_enter(cx);
    bk_array b, wanted, matrix = penalised_grid(cx, BK_F64, height, width, penalty, &b, &wanted);
    bk_cg_result result;
    bk_array x = solve_as(form, matrix, b, preconditioner, &result);
    assert_no_error(cx);
    assert_true(result.converged && result.residual <= 1e-8);
    assert_true(relative_error(x, wanted) < 1e-5 + 2 / penalty);
    bk_discard(scope);
}

static void a_penalty_hides_no_rows(bk_context cx) {
    need_f64();
    check_penalty(cx, AS_SPARSE, BK_PRECONDITION_JACOBI, 1, 7, 1e30);
    if (wants_large_tests())
        check_penalty(cx, AS_BARE_OPERATOR, BK_PRECONDITION_NONE, 200, 200, 1e8);
}

static void nor_does_any_other_in_any_form(bk_context cx) {
    const double penalties[] = {1e4, 1e8, 1e12, 1e20, 1e30, 1e200};
    for (int i = 0; i < 6; i++)
        for (Form form = 0; form < FORM_COUNT; form++)
            for (bk_preconditioner kind = 0; kind <= BK_PRECONDITION_JACOBI; kind++) {
                check_penalty(cx, form, kind, 1, 7, penalties[i]);
                if (form != AS_DENSE)
                    check_penalty(cx, form, kind, 20, 40, penalties[i]);
            }
    bk_array b, wanted, matrix = penalised_grid(cx, BK_F32, 3, 7, 1e30, &b, &wanted);
    assert_true(relative_error(bk_cg(matrix, b, NULL, NULL), wanted) < 1e-5);
}

/* Then only b and the weakness of their couplings tell the penalised rows from the others. */
static void nor_does_one_scaled_to_a_unit_diagonal(bk_context cx) {
    bk_array b, wanted, matrix = penalised_grid(cx, BK_F64, 1, 30, 1e30, &b, &wanted);
    bk_array roots = bk_sqrt(bk_diagonal(matrix));
    matrix = bk_div(bk_to_dense(matrix), bk_mul(bk_expand_dims(roots, 1), roots));
    for (Form form = AS_DENSE; form < FORM_COUNT; form++) {
        bk_array x = solve_as(form, matrix, bk_div(b, roots), BK_PRECONDITION_JACOBI, NULL);
        assert_true(relative_error(bk_div(x, roots), wanted) < 1e-6);
    }
}

static void hidden_rows_at_the_limit_are_not_converged(bk_context cx) {
    bk_array b, wanted, matrix = penalised_grid(cx, BK_F64, 1, 50, 1e30, &b, &wanted);
    bk_cg_options options = bk_cg_defaults();
    options.max_iterations = 5;
    bk_cg_result result;
    bk_cg(matrix, b, &options, &result);
    assert_true(!result.converged && result.outcome == BK_CG_AT_LIMIT && result.residual < 1e-8);
    bk_cg(matrix, b, &options, NULL);
    assert_error(cx, BK_ERROR_NUMERICAL, "rows that larger ones hide");
}

/* A point source on a chain that is held everywhere: x falls by about 10 at each step. */
static int64_t iterations_for_decay(bk_context cx, double growth, double end_penalty) {
    enum { N = 1000 };
    Entries entries = room_for(5 * N + 1);
    for (int i = 0; i < N; i++) {
        add_entry(&entries, i, i, 8 * pow(growth, i));
        if (i > 0)
            add_spring(&entries, i - 1, i, pow(growth, i));
    }
    add_entry(&entries, N - 1, N - 1, end_penalty);
    bk_array b = bk_cast(bk_eq(bk_iota(cx, BK_I32, N), 0), BK_F64);
    bk_cg_result result;
    bk_cg(take_matrix(cx, BK_F64, N, entries), b, NULL, &result);
    assert_true(result.converged);
    return result.iterations;
}

static void a_solution_may_decay_to_nothing(bk_context cx) {
    int64_t plain = iterations_for_decay(cx, 1, 0);
    assert_in_range(plain, 1, 12);
    assert_in_range(iterations_for_decay(cx, 1, 1e30), plain, plain + 3);
    iterations_for_decay(cx, 1.02, 0);
    iterations_for_decay(cx, 2, 0);
    iterations_for_decay(cx, 0.6, 0);
}

/* The middle unknown has a scale of its own, and is 0 since its neighbours cancel. */
static void an_unknown_may_be_zero_by_symmetry(bk_context cx) {
    Entries entries = room_for(16);
    add_spring(&entries, 0, 1, 1e-4);
    add_spring(&entries, 1, 2, 1e-4);
    add_entry(&entries, 0, 0, 3);
    add_entry(&entries, 2, 2, 7);
    bk_array matrix = take_matrix(cx, BK_F64, 3, entries);
    bk_array wanted = bk_from(cx, BK_F64, BK_SHAPE(3), BK_ITEMS(double, 0.1, 0, -0.1));
    bk_cg_result result;
    bk_array x = bk_cg(matrix, bk_matmul(matrix, wanted), NULL, &result);
    assert_true(result.converged && bk_value(bk_norm(bk_sub(x, wanted))) < 1e-9);
}

/* Springs that nothing holds, half of them far stiffer, under loads that balance. */
static void a_floating_system_still_converges(bk_context cx) {
    enum { N = 200 };
    Entries entries = room_for(4 * N);
    for (int i = 1; i < N; i++)
        add_spring(&entries, i - 1, i, i < N / 2 ? 1 : 1e4);
    bk_array b = bk_normal(cx, bk_seed(1), BK_F64, BK_SHAPE(N));
    bk_cg_result result;
    bk_cg(take_matrix(cx, BK_F64, N, entries), bk_sub(b, bk_mean(b)), NULL, &result);
    assert_true(result.converged);
}

/* A bar that is held by a stiff end, with a stiff stretch in its middle that only soft springs
 * place. Past some contrast, rounding cannot tell where that stretch lies. */
static void check_inclusion(bk_context cx, bk_dtype dtype, double contrast, double tolerance,
                            bool must_converge) {
    enum { N = 30 };
    Entries entries = room_for(4 * N + 2);
    double loads[N] = {contrast, [N - 1] = 5}, wanted[N], soft = 0;
    add_entry(&entries, 0, 0, contrast);
    add_entry(&entries, N - 1, N - 1, 1);
    for (int i = 0; i < N; i++) {
        bool is_stiff = i < 4 || (i >= 12 && i < 18);
        if (i > 0)
            add_spring(&entries, i - 1, i, is_stiff ? contrast : 1);
        soft += !is_stiff;
        wanted[i] = 1 + 4 * soft / 21;
    }
    bk_cg_options options = bk_cg_defaults();
    options.tolerance = tolerance;
    bk_cg_result result;
    bk_array x = bk_cg(take_matrix(cx, dtype, N, entries), bk_from(cx, BK_F64, BK_SHAPE(N), loads),
                       &options, &result);
    assert_true(result.converged || !must_converge);
    double error = relative_error(x, bk_from(cx, BK_F64, BK_SHAPE(N), wanted));
    /* The soft springs have a condition number of some hundreds, and a doubt passes at 16. */
    if (result.converged && !(error < fmax(1e-3, 5000 * tolerance)))
        fail_msg("at a contrast of %g, x is wrong by %g", contrast, error);
}

static void a_stiff_inclusion_is_placed_or_the_solve_says_not(bk_context cx) {
    for (int decades = 4; decades <= 15; decades++) {
        check_inclusion(cx, BK_F64, pow(10, decades), 1e-8, decades <= 10);
        check_inclusion(cx, BK_F64, pow(10, decades), 1e-5, decades <= 10);
        if (decades <= 6)
            check_inclusion(cx, BK_F32, pow(10, decades), 1e-8, false);
    }
}

static void the_scale_of_the_matrix_does_not_matter(bk_context cx) {
    bk_array matrix = bk_to_dense(poisson_matrix(cx, 5)), b = bk_ones(cx, BK_F64, BK_SHAPE(25));
    bk_array wanted = bk_cg(matrix, b, NULL, NULL);
    for (int sign = -1; sign <= 1; sign += 2)
        for (bk_dtype dtype = BK_F32; dtype <= BK_F64; dtype++) {
            double factor = pow(dtype == BK_F32 ? 1e33 : 1e300, sign);
            bk_array x = bk_cg(bk_cast(bk_mul(matrix, factor), dtype), b, NULL, NULL);
            assert_true(relative_error(bk_mul(bk_cast(x, BK_F64), factor), wanted) < 1e-5);
        }
}

/* The unknowns are scaled one by one, in runs, or only here and there. */
static void draw_scales(Dice *dice, int n, double *scales) {
    int decades = DICE_PICK(dice, ((const int[]){2, 8, 15, 30})), style = dice_below(dice, 4);
    for (int i = 0; i < n; i++) {
        double fresh = pow(10, decades * (2 * dice_fraction(dice) - 1));
        bool is_rare = dice_chance(dice, 15);
        scales[i] = style == 0              ? fresh
                    : style == 1 && i > 0   ? (is_rare ? fresh : scales[i - 1])
                    : style == 2 && is_rare ? fresh
                                            : 1;
    }
}

/* A well-conditioned network of springs with a solution between 1 and 2, and perhaps penalties.
 * Returns S A S, with S b and the inverse of S times the solution. */
static bk_array draw_system(bk_context cx, Dice *dice, bk_array *b, bk_array *wanted) {
    int n = 2 + dice_below(dice, MOST_ROWS - 1), penalty_percent = 20 * dice_below(dice, 2);
    Entries entries = room_for(10 * n);
    double scales[MOST_ROWS], x[MOST_ROWS], loads[MOST_ROWS] = {0};
    for (int i = 0; i < n; i++) {
        x[i] = 1 + dice_fraction(dice);
        add_entry(&entries, i, i, 0.1);
        if (dice_chance(dice, penalty_percent))
            add_entry(&entries, i, i, pow(10, 30 * dice_fraction(dice)));
        if (i > 0 && dice_chance(dice, 90))
            add_spring(&entries, i - 1, i, 0.5 + dice_fraction(dice));
        if (i > 0 && dice_chance(dice, 30))
            add_spring(&entries, dice_below(dice, i), i, dice_fraction(dice));
    }
    draw_scales(dice, n, scales);
    for (int k = 0; k < entries.count; k++) {
        int row = entries.rows[k], column = entries.columns[k];
        loads[row] += scales[row] * entries.values[k] * x[column];
        entries.values[k] *= scales[row] * scales[column];
    }
    *b = bk_from(cx, BK_F64, BK_SHAPE(n), loads);
    *wanted = bk_div(bk_from(cx, BK_F64, BK_SHAPE(n), x), bk_from(cx, BK_F64, BK_SHAPE(n), scales));
    return take_matrix(cx, BK_F64, n, entries);
}

static void no_scaling_passes_off_a_wrong_solution(bk_context cx) {
    int systems = wants_large_tests() ? 20000 : 1000, converged = 0, wrong = 0;
    double worst = 0;
    for (int seed = 0; seed < systems; seed++) {
        bk_scope scope = bk_enter(cx);
        Dice dice = dice_for((uint64_t)seed, 0);
        bk_array b, wanted, matrix = draw_system(cx, &dice, &b, &wanted);
        Form form = (Form)dice_below(&dice, FORM_COUNT);
        bk_cg_result result;
        bk_array x = solve_as(form, matrix, b, (bk_preconditioner)dice_below(&dice, 2), &result);
        assert_no_error(cx);
        double error = relative_error(x, wanted);
        if (result.converged && !(error < 1e-4)) {
            print_message("seed %d, form %d: an unknown is wrong by %g\n", seed, form, error);
            wrong++;
        }
        worst = result.converged ? fmax(worst, error) : worst;
        converged += result.converged;
        bk_discard(scope);
    }
    print_message("%d of %d converged, to within %.1e\n", converged, systems, worst);
    assert_int_equal(wrong, 0);
    assert_true(converged > systems * 0.99);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_CONFIGS(a_penalty_hides_no_rows, CONFIGS_REF | CONFIGS_KINDS),
        ON_REF(nor_does_any_other_in_any_form),
        ON_REF(nor_does_one_scaled_to_a_unit_diagonal),
        ON_REF(hidden_rows_at_the_limit_are_not_converged),
        ON_REF(a_solution_may_decay_to_nothing),
        ON_REF(an_unknown_may_be_zero_by_symmetry),
        ON_REF(a_floating_system_still_converges),
        ON_REF(a_stiff_inclusion_is_placed_or_the_solve_says_not),
        ON_REF(the_scale_of_the_matrix_does_not_matter),
        ON_REF(no_scaling_passes_off_a_wrong_solution),
    };
    return run_device_tests(tests);
}
