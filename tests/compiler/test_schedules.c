/* Each layout of a kernel on a device, at the sizes where it changes course. */
#include "support/samples.h"
#include "support/support.h"

typedef struct {
    bk_dtype dtype;
    bk_shape shape;
    int axis;
} Case;

#define COUNT(cases) (int)(sizeof(cases) / sizeof *(cases))

static void check_cases(bk_context cx, Computation computation, const Case *cases, int count) {
    for (int i = 0; i < count; i++)
        if (cases[i].dtype != BK_F64 || current_config()->has_f64)
            assert_matches_ref(cx, computation, &cases[i]);
}

static bk_array sample(bk_context cx, const Case *given, uint64_t seed) {
    return sample_array(cx, given->dtype, given->shape, SAMPLE_MODERATE, seed);
}

/* A stored body, an ordered fold, a free one and an epilogue, all in one kernel. */
static int fold_along_axis(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    const Case *given = input;
    results[0] = bk_mul(sample(cx, given, 1), sample(cx, given, 2));
    results[1] = bk_sum(results[0], given->axis);
    results[2] = bk_sub(bk_max(results[0], given->axis), results[1]);
    return 3;
}

static void small_rows_keep_their_order(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(70, 12), 1},
                          {BK_F64, BK_SHAPE(5, 301), 1},
                          {BK_F32, BK_SHAPE(2, 8200), 1}};
    check_cases(cx, fold_along_axis, cases, COUNT(cases));
}

static void small_columns_keep_their_order(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(3, 130, 37), 1}, {BK_F64, BK_SHAPE(4100, 9), 0}};
    check_cases(cx, fold_along_axis, cases, COUNT(cases));
}

static void small_lone_rows_keep_their_order(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(9001), 0}, {BK_F64, BK_SHAPE(4100), 0}};
    check_cases(cx, fold_along_axis, cases, COUNT(cases));
}

static void many_blocks_keep_their_order(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(70, 8196), 1}, {BK_F64, BK_SHAPE(9000, 70), 0}};
    check_cases(cx, fold_along_axis, cases, COUNT(cases));
}

/* More than 4096 blocks. The terms are not stored, and their sum depends on the order. */
static int fold_three_levels(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array row = sample_array(cx, BK_F32, BK_SHAPE(4100), SAMPLE_MODERATE, 1);
    results[0] = bk_sum(bk_mul(bk_expand_dims(row, 1), bk_flip(row, 0)));
    return 1;
}

static void three_levels_keep_their_order(bk_context cx) {
    assert_matches_ref(cx, fold_three_levels, NULL);
}

static int find_nearest(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array points = sample_array(cx, BK_F32, BK_SHAPE(70001, 1), SAMPLE_MODERATE, 1);
    bk_array centres = sample_array(cx, BK_F32, BK_SHAPE(13), SAMPLE_MODERATE, 2);
    results[0] = bk_argmin(bk_abs(bk_sub(points, centres)), 1);
    return 1;
}

static void many_short_computed_rows_agree(bk_context cx) {
    assert_matches_ref(cx, find_nearest, NULL);
}

static int sweep(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array x = sample(cx, input, 1), wide = bk_pad_with(x, 3, 1);
    bk_array across = bk_add(bk_slice(wide, BK_RANGE(1, -1), BK_RANGE(0, -2)),
                             bk_slice(wide, BK_RANGE(1, -1), BK_RANGE(2, BK_END)));
    results[0] = bk_sub(bk_mul(across, bk_roll(x, 1, 0)), bk_roll(x, -2, 1));
    return 1;
}

static void small_stencils_agree_at_every_edge(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(33, 64), 0}, {BK_F64, BK_SHAPE(41, 67), 0}};
    check_cases(cx, sweep, cases, COUNT(cases));
}

static void large_stencils_agree_at_every_edge(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(300, 512), 0},
                          {BK_F64, BK_SHAPE(300, 514), 0},
                          {BK_F32, BK_SHAPE(301, 259), 0}};
    check_cases(cx, sweep, cases, COUNT(cases));
}

/* One operand is transposed, one has an edge, and one is broadcast along the last axis. */
static int cross(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    bk_array x = sample(cx, input, 1), turned = bk_transpose(x);
    bk_array column = bk_slice(turned, BK_ALL, BK_ALL, BK_RANGE(0, 1));
    results[0] = bk_add(bk_mul(turned, column), bk_roll(turned, 1, 0));
    return 1;
}

static void small_tiles_cover_every_point(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(68, 3, 81), 0}, {BK_F64, BK_SHAPE(3, 301, 5), 0}};
    check_cases(cx, cross, cases, COUNT(cases));
}

static void large_tiles_cover_every_point(bk_context cx) {
    const Case cases[] = {{BK_F32, BK_SHAPE(132, 5, 203), 0}, {BK_F64, BK_SHAPE(131, 5, 203), 0}};
    check_cases(cx, cross, cases, COUNT(cases));
}

/* Packs take a short way unless one of their operands is extreme, so both kinds must occur. */
static int take_short_ways(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array any = sample_array(cx, BK_F32, BK_SHAPE(1 << 17), SAMPLE_BITS, 1);
    bk_array spiked = sample_array(cx, BK_F32, BK_SHAPE(1 << 17), SAMPLE_SPIKED, 2);
    bk_array x = bk_concatenate(0, any, bk_abs(any), bk_mul(spiked, 26), bk_abs(spiked));
    bk_eval(x);
    results[0] = bk_sqrt(x);
    results[1] = bk_rsqrt(x);
    results[2] = bk_exp(x);
    results[3] = bk_log(x);
    results[4] = bk_cast(x, BK_I32);
    results[5] = bk_div(x, bk_flip(x, 0));
    results[6] = bk_div(3, x);
    results[7] = bk_sum(bk_gt(x, 1));
    return 8;
}

/* Each pack has one pair of exponents, and together they have every pair. */
static int divide_by_exponents(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array exponents = bk_shift_left(bk_iota(cx, BK_U32, 256), 23), operands[2];
    for (int i = 0; i < 2; i++) {
        bk_array bits = sample_array(cx, BK_U32, BK_SHAPE(256, 256, 8), SAMPLE_BITS, (uint64_t)i);
        bk_array own = bk_reshape(exponents, i ? BK_SHAPE(256, 1) : BK_SHAPE(256, 1, 1));
        operands[i] = bk_bitcast(bk_bit_or(bk_bit_and(bits, 0x807fffffU), own), BK_F32);
    }
    bk_eval(operands[0], operands[1]);
    results[0] = bk_div(operands[0], operands[1]);
    return 1;
}

static void usual_and_extreme_operands_mix_in_a_pack(bk_context cx) {
    assert_matches_ref(cx, take_short_ways, NULL);
    assert_matches_ref(cx, divide_by_exponents, NULL);
}

static int count_with_edges(bk_context cx, const void *fill, bk_array results[MAX_RESULTS]) {
    bk_array x = sample_array(cx, BK_F32, BK_SHAPE(100000), SAMPLE_MODERATE, 1);
    bk_array mask = bk_cast(bk_gt(x, 0.5), BK_I64);
    results[0] = bk_sum(bk_pad_with(mask, *(const int64_t *)fill, 1, 2));
    return 1;
}

static void a_count_takes_any_integer_at_its_edges(bk_context cx) {
    const int64_t fills[] = {1, -100, INT64_C(5000000000)};
    for (int i = 0; i < COUNT(fills); i++)
        assert_matches_ref(cx, count_with_edges, &fills[i]);
}

static int finish_tiny_sums(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    (void)input;
    bk_array pairs = sample_array(cx, BK_F32, BK_SHAPE(2, 2), SAMPLE_POSITIVE, 1);
    results[0] = bk_sum(bk_cast(pairs, BK_U64), 1);
    results[1] = bk_log(bk_sum(sample_array(cx, BK_F32, BK_SHAPE(16), SAMPLE_POSITIVE, 2)));
    return 2;
}

/* Intel's CPU runtime crashes on these unless it is told not to vectorise across threads. */
static void groups_of_one_thread_compile(bk_context cx) {
    assert_matches_ref(cx, finish_tiny_sums, NULL);
}

static int sum_beside_an_element(bk_context cx, const void *input, bk_array results[MAX_RESULTS]) {
    results[0] = bk_sum(sample(cx, input, 1));
    results[1] = bk_slice(sample_array(cx, BK_I64, BK_SHAPE(33), SAMPLE_MODERATE, 2), BK_AT(21));
    return 2;
}

/* Intel's CPU runtime takes the total from lane 1 if a loop over rows finishes these. */
static void scalar_results_come_from_the_first_lane(bk_context cx) {
    const Case rows[] = {{BK_F32, BK_SHAPE(12), 0}, {BK_F64, BK_SHAPE(72), 0}};
    check_cases(cx, sum_beside_an_element, rows, COUNT(rows));
}

/* The indices pass 2^32, although few elements are ever computed. */
static void small_parts_of_huge_arrays_use_wide_indices(bk_context cx) {
    bk_array all = bk_reshape(bk_iota(cx, BK_I64, INT64_C(100003) * 100019), BK_SHAPE(100003, -1));
    bk_array shuffled = bk_flatten(bk_transpose(all));
    assert_elements(bk_slice(shuffled, BK_STEP(-100005, BK_END, 50002)), int64_t,
                    INT64_C(100001) * 100019 + 100017, INT64_C(50000) * 100019 + 100018,
                    INT64_C(100002) * 100019 + 100018);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(small_rows_keep_their_order),
        ON_EACH_KIND(small_columns_keep_their_order),
        ON_EACH_KIND(small_lone_rows_keep_their_order),
        ON_EACH_KIND(many_blocks_keep_their_order),
        ON_EACH_KIND(three_levels_keep_their_order),
        ON_EACH_KIND(small_stencils_agree_at_every_edge),
        ON_EACH_KIND(large_stencils_agree_at_every_edge),
        ON_EACH_KIND(small_tiles_cover_every_point),
        ON_EACH_KIND(large_tiles_cover_every_point),
        ON_CONFIGS(usual_and_extreme_operands_mix_in_a_pack, CONFIGS_DRIVERS),
        ON_CONFIGS(a_count_takes_any_integer_at_its_edges, CONFIGS_DRIVERS),
        ON_CONFIGS(many_short_computed_rows_agree, CONFIGS_DEVICES),
        ON_COMPILED_CONFIGS(groups_of_one_thread_compile),
        ON_COMPILED_CONFIGS(scalar_results_come_from_the_first_lane),
        ON_EACH_KIND(small_parts_of_huge_arrays_use_wide_indices),
    };
    return run_device_tests(tests);
}
