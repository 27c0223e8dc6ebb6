/*
 * Every rank runs these tests, and compares what it gathers with an ordinary context's result:
 * mpirun -n N shard_cases DEVICE PATTERN [FILE...]
 */
#include <stdlib.h>
#include <string.h>

#include "api/context.h"
#include "base/numbers.h"
#include "beck/mpi.h"
#include "bench/poisson.h"
#include "faults/faulty_heap.h"
#include "os/host.h"
#include "support/checks.h"
#include "support/dice.h"

static const char *device;
static char **files; /* ends with NULL */
static bk_context sharded, plain;

static int open_contexts(void **state) {
    (void)state;
    sharded = bk_mpi_open(MPI_COMM_WORLD, device);
    plain = bk_open("ref");
    bk_on_error(sharded, NULL, NULL);
    bk_on_error(plain, NULL, NULL);
    return 0;
}

static int close_contexts(void **state) {
    (void)state;
    bk_close(sharded);
    return bk_close(plain) != BK_OK;
}

typedef bk_array Program(bk_context cx, const void *input);

static void assert_same(Program *program, const void *input) {
    bk_scope scopes[] = {bk_enter(sharded), bk_enter(plain)};
    bk_array gathered = bk_unshard(program(sharded, input));
    assert_no_error(sharded);
    assert_same_array(gathered, program(plain, input));
    bk_discard(scopes[0]);
    bk_discard(scopes[1]);
}

typedef struct {
    const char *text;
    bk_dtype dtype;
    bk_shape shape;
} Formula;

static bk_array noise(bk_context cx, uint64_t seed, bk_dtype dtype, bk_shape shape) {
    return bk_normal(cx, bk_seed(seed), dtype, shape);
}

static bk_array run_formula(bk_context cx, const void *input) {
    const Formula *formula = input;
    bk_array x = noise(cx, 1, formula->dtype, formula->shape);
    bk_eval(x);
    return bk_formula(formula->text, x);
}

static void assert_formulas(const char *const *texts, int count, bk_dtype dtype, bk_shape shape) {
    for (int i = 0; i < count; i++)
        assert_same(run_formula, &(Formula){texts[i], dtype, shape});
}

/* The lengths give ranks nothing, parts of one block, parts of several, and whole blocks. */
static void ops_on_vectors(void **state) {
    (void)state;
    static const char *const texts[] = {"sum(x)",
                                        "dot(x, x + 1)",
                                        "prod(1 + x / 100)",
                                        "x - mean(x)",
                                        "var(x)",
                                        "min(x)",
                                        "argmax(x)",
                                        "sum(x > 0)",
                                        "x[-1]",
                                        "x[1:] - x[:-1]",
                                        "x[::-2]",
                                        "roll(x, 3) * x",
                                        "sum(pad(x, 2))",
                                        "x / max(x)",
                                        "argmin(f32(x))",
                                        "sum(x * x[0]) * x",
                                        "norm(x * 1e30)",
                                        "mean(abs(x) * 1e37)"};
    static const int64_t lengths[] = {2, 3, 100, 9001, 21001};
    for (int i = 0; i < COUNT_OF(lengths); i++)
        assert_formulas(texts, COUNT_OF(texts), i % 2 ? BK_F32 : BK_F64, BK_SHAPE(lengths[i]));
}

static void ops_on_matrices(void **state) {
    (void)state;
    static const char *const texts[] = {
        "sum(x)",      "sum(x, 0)",      "sum(x, 1)",
        "max(x, 0)",   "argmax(x)",      "x @ x[0]",
        "x[:, 0] @ x", "x - mean(x, 0)", "var(x, 0)",
        "prod(x, 0)",  "reshape(x, -1)", "x[:, 1][:, None] * x",
        "diagonal(x)", "x[1]",           "x[:, 0][:, None] * x[:9, 1]"};
    assert_formulas(texts, COUNT_OF(texts), BK_F32, BK_SHAPE(2, 5));
    assert_formulas(texts, COUNT_OF(texts), BK_F64, BK_SHAPE(131, 97));
    assert_formulas(texts, COUNT_OF(texts), BK_F32, BK_SHAPE(9000, 3));
    static const char *const cubes[] = {"sum(x, [0, 1])", "max(x, [0, 2])", "sum(x, 2)"};
    assert_formulas(cubes, COUNT_OF(cubes), BK_F64, BK_SHAPE(70, 61, 3));
}

static bk_range any_range(Dice *dice, int64_t rows) {
    int64_t first = dice_between(dice, 0, rows / 2), last = dice_between(dice, first, rows - 1);
    int64_t step = dice_between(dice, 1, 3);
    return dice_chance(dice, 70) ? BK_STEP(first, last + 1, step)
                                 : BK_STEP(last, first ? first - 1 : BK_END, -step);
}

static bk_array rearrange(Dice *dice, bk_array x) {
    int64_t rows = bk_extent(x, 0), reach = dice_chance(dice, 70) ? 2 : 2 * rows;
    int64_t a = dice_between(dice, 0, reach), b = dice_between(dice, 0, reach);
    bk_range range = any_range(dice, rows);
    bk_pad_mode mode = (bk_pad_mode)dice_below(dice, BK_PAD_WRAP + 1);
    switch (dice_below(dice, 8)) {
    case 0:
        return bk_slice(x, range);
    case 1:
        return bk_roll(x, a - b, 0);
    case 2:
        return bk_pad(x, mode, a, b, 0, a % 2);
    case 3:
        return bk_concatenate(0, bk_slice(x, range), x);
    case 4:
        return bk_set_slice(x, bk_neg(bk_slice(x, range)), range);
    case 5:
        return bk_set_slice(x, bk_slice(x, BK_AT(a % rows)), BK_AT(b % rows));
    case 6:
        return bk_size(x) % 3 ? bk_flip(x, 0) : bk_reshape(x, BK_SHAPE(3, -1));
    default:
        return bk_add(x, bk_roll(x, 1, 0));
    }
}

static bk_array rearrange_at_random(bk_context cx, const void *seed) {
    Dice dice = dice_for(*(const uint64_t *)seed, 0);
    bk_array x = noise(cx, 1, BK_F32, BK_SHAPE(dice_between(&dice, 2, 24), 2));
    for (int step = 0; step < 5; step++) {
        x = rearrange(&dice, x);
        if (dice_chance(&dice, 20))
            bk_eval(x);
    }
    return x;
}

static void ops_that_move_rows(void **state) {
    (void)state;
    uint64_t programs = getenv("BECK_TEST_LARGE") ? 5000 : 100;
    for (uint64_t seed = 0; seed < programs; seed++)
        assert_same(rearrange_at_random, &seed);
}

/* Some rows are empty, and some longer than a run. */
static bk_array multiply_ragged(bk_context cx, const void *input) {
    enum { MOST = 60000 };
    const int64_t *extents = input;
    static int32_t row_of[MOST], column_of[MOST];
    static double values[MOST];
    bk_rows own = bk_own_rows(cx, extents[0]);
    Dice dice = dice_for(1, 1);
    int count = 0;
    for (int64_t row = 0; row < extents[0]; row++)
        for (int64_t left = row % 500 == 1 ? 300 : row % 4; left > 0; left--) {
            int64_t far = dice_between(&dice, 0, extents[1] - 1);
            row_of[count] = (int32_t)(row - own.first);
            column_of[count] = (int32_t)(row % 3 ? far : (row + left) % extents[1]);
            values[count] = dice_fraction(&dice);
            count += row >= own.first && row < own.end;
        }
    bk_array part = bk_sparse_from_triplets(cx, BK_F64, own.end - own.first, extents[1], count,
                                            row_of, column_of, values);
    bk_array matrix = bk_from_shards(part, extents[0]),
             x = noise(cx, 1, BK_F64, BK_SHAPE(extents[1]));
    bk_array of_pending = bk_matmul(matrix, x);
    bk_eval(of_pending, x);
    return bk_add(bk_mul(of_pending, (double)bk_sparse_entries(matrix)), bk_matmul(matrix, x));
}

static bk_array multiply_banded(bk_context cx, const void *side) {
    bk_array matrix = poisson_matrix(cx, *(const int64_t *)side);
    return bk_matmul(matrix, noise(cx, 1, BK_F64, BK_SHAPE(bk_extent(matrix, 1))));
}

static void ops_on_sparse_matrices(void **state) {
    (void)state;
    assert_same(multiply_banded, &(int64_t){300});
    static const int64_t shapes[][2] = {{1, 1}, {3, 2}, {700, 900}, {21000, 50}, {40, 21000}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        assert_same(multiply_ragged, shapes[i]);
}

static bk_array load_file(bk_context cx, const void *path) {
    bk_array x = bk_load_sharded(cx, path);
    assert_true(bk_is_sharded(x) == (cx.id == sharded.id));
    return bk_is_sparse(x) ? bk_matmul(x, noise(cx, 1, BK_F64, BK_SHAPE(bk_extent(x, 1)))) : x;
}

static void ops_on_files(void **state) {
    (void)state;
    assert_non_null(*files);
    for (char **path = files; *path; path++)
        assert_same(load_file, *path);
}

static void ops_on_own_rows(void **state) {
    (void)state;
    enum { ROWS = 21001 };
    bk_rows own = bk_own_rows(sharded, ROWS);
    bk_array expected = bk_slice(bk_iota(plain, BK_I32, ROWS), BK_RANGE(own.first, own.end));
    bk_array part = bk_own_shard(bk_iota(sharded, BK_I32, ROWS));
    assert_same_array(part, expected);
    assert_int_equal(own.first % 4096, 0);
    assert_int_equal(bk_integer(bk_sum(bk_from_shards(part, ROWS))), ROWS * (ROWS - 1) / 2);
}

static void ops_are_refused_by_name(void **state) {
    (void)state;
    bk_array x = noise(sharded, 1, BK_F32, BK_SHAPE(8, 8));
    bk_sort(x, 0);
    assert_error(sharded, BK_ERROR_ARGUMENT, "sort of f32 (8, 8): ");
    bk_cumsum(x, 0);
    assert_error(sharded, BK_ERROR_ARGUMENT, "not supported on a sharded array");
    bk_transpose(x);
    assert_error(sharded, BK_ERROR_ARGUMENT, "transpose of f32 (8, 8): moving the first axis");
    bk_matmul(x, x);
    assert_error(sharded, BK_ERROR_ARGUMENT, "matmul of");
    bk_take(x, bk_iota(sharded, BK_I32, 3), 0);
    assert_error(sharded, BK_ERROR_ARGUMENT, "take of");
    bk_hash(x);
    assert_error(sharded, BK_ERROR_ARGUMENT, "hash of f32 (8, 8): reading");
    bk_share(plain, x);
    assert_error(sharded, BK_ERROR_ARGUMENT, "share of");
    bk_take_error(plain, NULL);
    bk_to_dense(poisson_matrix(sharded, 3));
    assert_error(sharded, BK_ERROR_ARGUMENT, "to_dense of");
    /* All failed alike, so all can go on. */
    assert_same_array(bk_sort(bk_unshard(x), 0),
                      bk_sort(noise(plain, 1, BK_F32, BK_SHAPE(8, 8)), 0));
}

static bk_array solve_poisson(bk_context cx, const void *side) {
    bk_array matrix = poisson_matrix(cx, *(const int64_t *)side);
    bk_cg_options options = bk_cg_defaults();
    options.max_iterations = 12;
    options.tolerance = 0;
    return bk_cg(matrix, bk_ones(cx, BK_F64, BK_SHAPE(bk_extent(matrix, 0))), &options, NULL);
}

/* A chain with a penalty on every tenth link's row, known by its action alone. */
static bk_array stiffen(bk_array x, void *user) {
    (void)user;
    bk_array place = bk_iota(bk_context_of(x), BK_I32, bk_size(x));
    bk_array diagonal = bk_select(bk_rem(place, 10), 2.5, 1e30);
    return bk_sub(bk_mul(diagonal, x), bk_add(bk_roll(x, 1, 0), bk_roll(x, -1, 0)));
}

static bk_array solve_with_penalties(bk_context cx, const void *side) {
    bk_array b = stiffen(bk_iota(cx, BK_F64, *(const int64_t *)side * 10), NULL);
    return bk_cg_operator(&(bk_operator){stiffen, NULL, NULL, true}, b, NULL, NULL);
}

static bk_array diffuse(bk_context cx, const void *side) {
    bk_scope scope = bk_enter(cx);
    bk_array u = noise(cx, 1, BK_F32, BK_SHAPE(*(const int64_t *)side, 40));
    for (int step = 0; step < 20; step++) {
        u = bk_formula("p = pad(u, 1);"
                       "u + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4*u)",
                       u);
        bk_keep(scope, u);
    }
    return bk_leave(scope, u);
}

static bk_array estimate_pi(bk_context cx, const void *side) {
    bk_shape shape = BK_SHAPE(*(const int64_t *)side * 1001);
    bk_array x = bk_uniform(cx, bk_seed(1), BK_F32, shape);
    bk_array y = bk_uniform(cx, bk_seed(2), BK_F32, shape);
    return bk_formula("4 * mean(x*x + y*y <= 1)", x, y);
}

/* The step comes from every rank's rows. */
static bk_array draw_by_a_total(bk_context cx, const void *side) {
    int64_t count = *(const int64_t *)side * 1001;
    bk_key key = bk_fold_in(bk_seed(1), bk_sum(bk_iota(cx, BK_I64, count)));
    return bk_add(
        bk_normal(cx, bk_skip(key, 3), BK_F32, BK_SHAPE(count)),
        bk_uniform(cx, bk_fold_in(bk_seed(2), bk_scalar(cx, BK_I32, 5)), BK_F32, BK_SHAPE(count)));
}

static void assert_programs(int64_t side) {
    assert_same(solve_poisson, &side);
    assert_same(solve_with_penalties, &side);
    assert_same(diffuse, &side);
    assert_same(estimate_pi, &side);
    assert_same(draw_by_a_total, &side);
}

static void ops_in_programs_of_few_rows(void **state) {
    (void)state;
    assert_programs(2);
    assert_programs(30);
}

static bk_array is_small(const bk_array *state, void *user) {
    (void)user;
    return bk_lt(state[0], 5);
}

static void grow(bk_array *state, void *addend) {
    state[0] = bk_add(state[0], 1);
    state[1] = bk_add(bk_roll(state[1], 1, 0), *(const bk_array *)addend);
}

/* The condition needs no other rank, and a whole state meets a sharded array. */
static bk_array loop_on_a_counter(bk_context cx, const void *unused) {
    (void)unused;
    bk_array addend = noise(cx, 1, BK_F64, BK_SHAPE(50));
    bk_array state[] = {bk_scalar(cx, BK_I32, 0), bk_unshard(addend)};
    int64_t trips = bk_while(is_small, grow, &addend, 2, state, 100);
    return bk_add(bk_mul(state[1], state[0]), trips);
}

static bk_array loop_without_marks(bk_context cx, const void *unused) {
    (void)unused;
    bk_array x = noise(cx, 1, BK_F64, BK_SHAPE(50));
    for (int step = 0; step < 2000; step++)
        x = step % 100 ? bk_roll(x, 7, 0) : bk_div(x, bk_norm(x));
    return x;
}

static bk_array loop_with_a_lone_reader(bk_context cx, const void *unused) {
    (void)unused;
    bk_scope scope = bk_enter(cx);
    bk_array x = noise(cx, 1, BK_F64, BK_SHAPE(50));
    for (int step = 0; step < 30; step++) {
        bk_array total = bk_sum(x);
        bk_eval(total);
        x = bk_sub(bk_roll(x, 1, 0), bk_div(total, 100));
        bk_keep(scope, x, total);
        if (bk_rank_info_of(cx).rank == 0)
            assert_true(bk_value(bk_abs(total)) < 50);
    }
    return bk_leave(scope, x);
}

static void ops_in_loops(void **state) {
    (void)state;
    assert_same(loop_on_a_counter, NULL);
    assert_same(loop_without_marks, NULL);
    assert_same(loop_with_a_lone_reader, NULL);
}

static void programs_give_the_same_bits(void **state) {
    (void)state;
    assert_programs(150);
}

static bk_array multiply(bk_array x, void *matrix) {
    return bk_matmul(*(const bk_array *)matrix, x);
}

typedef struct {
    uint64_t launches, exchanges, bytes;
} Counts;

static Counts count_solve(bk_array matrix, int64_t iterations) {
    bk_cg_options options = {.max_iterations = iterations};
    bk_array b = bk_ones(sharded, BK_F64, BK_SHAPE(bk_extent(matrix, 0)));
    bk_rank_info before = bk_rank_info_of(sharded);
    uint64_t launches = stats_of(sharded).launches;
    bk_cg_operator(&(bk_operator){multiply, &matrix, NULL, true}, b, &options, NULL);
    assert_no_error(sharded);
    bk_rank_info after = bk_rank_info_of(sharded);
    return (Counts){stats_of(sharded).launches - launches, after.exchanges - before.exchanges,
                    after.bytes_received - before.bytes_received};
}

/* Three kernels over the rank's rows, and two over its border. */
static void costs_of_an_iteration(void **state) {
    (void)state;
    enum { SIDE = 150, BLOCKS = SIDE * SIDE / 4096 + 1 };
    bk_array matrix = poisson_matrix(sharded, SIDE);
    Counts few = count_solve(matrix, 4), more = count_solve(matrix, 5);
    assert_in_range(more.launches - few.launches, 3, 5);
    assert_int_equal(more.exchanges - few.exchanges, 3);
    assert_in_range(more.bytes - few.bytes, SIDE * sizeof(double),
                    (2 * SIDE + 2 * BLOCKS) * sizeof(double));
}

static void costs_of_a_long_sum(void **state) {
    (void)state;
    bk_shape shape = BK_SHAPE(3 * 4096 * 4096 + 5);
    bk_context threaded = bk_open(device);
    assert_same_array(bk_sum(bk_uniform(sharded, bk_seed(1), BK_F32, shape)),
                      bk_sum(bk_uniform(threaded, bk_seed(1), BK_F32, shape)));
    bk_close(threaded);
    assert_in_range(bk_rank_info_of(sharded).bytes_received, 1, (4096 + 4) * sizeof(float));
    assert_in_range(stats_of(sharded).peak_bytes, 0, 1 << 20);
}

static bool is_last_rank(void) {
    return bk_rank_info_of(sharded).rank == bk_rank_info_of(sharded).ranks - 1;
}

static void allocate_too_much(void) {
    bk_eval(bk_broadcast(bk_scalar(sharded, BK_F64, 1), BK_SHAPE(INT64_C(1) << 50)));
}

/* The ranks are not bound, so all have the same processors. */
static void costs_of_threads(void **state) {
    (void)state;
    int threads = session_settings(context_find(sharded.id)->session)->threads;
    assert_in_range(threads, 1, max_i64(host_processors() / bk_rank_info_of(sharded).ranks, 1));
}

static void errors_reach_every_rank(void **state) {
    (void)state;
    bk_array matrix = poisson_matrix(sharded, 10);
    if (is_last_rank())
        allocate_too_much();
    bk_cg(matrix, bk_ones(sharded, BK_F64, BK_SHAPE(100)), NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD); /* The failed rank must not be stuck inside the library. */
    assert_error(sharded, BK_ERROR_MEMORY, is_last_rank() ? "eval of" : "rank ");
    bk_value(bk_sum(bk_ones(sharded, BK_F64, BK_SHAPE(100))));
    assert_error(sharded, BK_ERROR_MEMORY, "rank ");
}

/* Only the ranks that own a row have anything to allocate. */
static void errors_amid_an_exchange(void **state) {
    (void)state;
    bk_array x = bk_ones(sharded, BK_F64, BK_SHAPE(2, INT64_C(1) << 45));
    bk_eval(x);
    bk_value(bk_max(x));
    assert_error(sharded, BK_ERROR_MEMORY, "");
}

static void errors_after_the_last_exchange(void **state) {
    (void)state;
    if (is_last_rank())
        allocate_too_much();
    assert_int_equal(bk_close(sharded), BK_ERROR_MEMORY);
    sharded = bk_open("ref");
}

static void errors_of_opening(void **state) {
    (void)state;
    bk_context cx = bk_mpi_open(MPI_COMM_WORLD, is_last_rank() ? "abacus" : "ref");
    bk_on_error(cx, NULL, NULL);
    bk_error error;
    assert_int_not_equal(bk_agree(cx), BK_OK);
    bk_take_error(cx, &error);
    bk_close(cx);
    assert_non_null(strstr(error.message, "abacus"));
}

static void errors_of_an_index(void **state) {
    (void)state;
    bk_array table = bk_unshard(bk_iota(sharded, BK_F32, 99));
    bk_value(bk_sum(bk_take(table, bk_iota(sharded, BK_I32, 100), 0)));
    assert_error(sharded, BK_ERROR_INDEX, "shard_cases.c");
}

/* Returns how many allocations the last rank made. */
static long run_with_failing_allocation(long failing, uint64_t expected) {
    const int64_t side = 4;
    faulty_heap.allocations = 0;
    faulty_heap.failing = is_last_rank() ? failing : 0;
    bk_context cx = bk_mpi_open(MPI_COMM_WORLD, "ref");
    bk_on_error(cx, NULL, NULL);
    uint64_t hash = bk_hash(bk_unshard(bk_roll(solve_poisson(cx, &side), 1, 0)));
    long is_sound = bk_close(cx) == BK_OK;
    long totals[] = {is_sound, is_last_rank() ? faulty_heap.allocations : 0};
    faulty_heap.failing = 0;
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    assert_int_equal(totals[0], is_sound * bk_rank_info_of(sharded).ranks);
    assert_true(!is_sound || hash == expected);
    return totals[1];
}

static void errors_of_each_allocation(void **state) {
    (void)state;
    const int64_t side = 4;
    uint64_t expected = bk_hash(bk_roll(solve_poisson(plain, &side), 1, 0));
    long failing = 1, stride = getenv("BECK_TEST_LARGE") ? 1 : 7;
    while (run_with_failing_allocation(failing, expected) >= failing)
        failing += stride;
    assert_true(failing > 100);
}

static void errors_of_ranks_out_of_step(void **state) {
    (void)state;
    bk_array x = bk_ones(sharded, BK_F64, BK_SHAPE(100));
    bk_value(bk_sum(is_last_rank() ? bk_neg(x) : x));
    assert_error(sharded, BK_ERROR_ARGUMENT, "out of step");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_contexts, close_contexts)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(ops_on_vectors),
        TEST(ops_on_matrices),
        TEST(ops_that_move_rows),
        TEST(ops_on_sparse_matrices),
        TEST(ops_on_files),
        TEST(ops_on_own_rows),
        TEST(ops_are_refused_by_name),
        TEST(ops_in_programs_of_few_rows),
        TEST(ops_in_loops),
        TEST(programs_give_the_same_bits),
        TEST(costs_of_an_iteration),
        TEST(costs_of_a_long_sum),
        TEST(costs_of_threads),
        TEST(errors_reach_every_rank),
        TEST(errors_amid_an_exchange),
        TEST(errors_after_the_last_exchange),
        TEST(errors_of_opening),
        TEST(errors_of_an_index),
        TEST(errors_of_each_allocation),
        TEST(errors_of_ranks_out_of_step),
    };
    if (argc < 3)
        return 2;
    device = argv[1];
    files = argv + 3;
    cmocka_set_test_filter(argv[2]);
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures != 0;
}
