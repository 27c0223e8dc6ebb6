/* Matrix products through the public API, on the default variants. */
#include <math.h>
#include <string.h>

#include "matmul/trials.h"
#include "support/support.h"

static bk_array sample(bk_context cx, bk_dtype dtype, bk_shape shape, uint64_t seed) {
    return sample_array(cx, dtype, shape, SAMPLE_MODERATE, seed);
}

static uint64_t launches_for(bk_context cx, bk_array x) {
    uint64_t before = stats_of(cx).launches;
    assert_int_equal(bk_eval(x), BK_OK);
    return stats_of(cx).launches - before;
}

static void gemm_scales_and_adds(bk_context cx) {
    bk_array a = bk_from(cx, BK_I32, BK_SHAPE(2, 2), ((int32_t[]){1, 2, 3, 4}));
    bk_array v = bk_from(cx, BK_I32, BK_SHAPE(2), ((int32_t[]){10, 1}));
    assert_elements(bk_gemm(2, a, a, -1, v), int32_t, 4, 19, 20, 43);
    assert_elements(bk_gemm(1, bk_matrix_transpose(a), v, 3, v), int32_t, 43, 27);
    assert_elements(bk_gemm(0.5, a, v, 0, v), double, 6, 17);
    assert_elements(bk_gemm(1, a, v, 0.0, v), double, 12, 34);
}

static void bad_operands_are_refused(bk_context cx) {
    bk_array a = bk_ones(cx, BK_F32, BK_SHAPE(2, 3)), v = bk_ones(cx, BK_F32, BK_SHAPE(3));
    bk_gemm(1, a, a, 0, a);
    assert_error(cx, BK_ERROR_SHAPE, "the inner extents differ: 3 and 2");
    bk_gemm(1, a, v, 0, v);
    assert_error(cx, BK_ERROR_SHAPE, "broadcast");
    bk_matrix_transpose(v);
    assert_error(cx, BK_ERROR_SHAPE, "fewer than two axes");
}

static void beta_zero_never_reads_c(bk_context cx) {
    static float nans[37 * 19];
    for (int i = 0; i < 37 * 19; i++)
        nans[i] = NAN;
    bk_array a = sample(cx, BK_F32, BK_SHAPE(37, 53), 1),
             b = sample(cx, BK_F32, BK_SHAPE(53, 19), 2);
    bk_array c = bk_from(cx, BK_F32, BK_SHAPE(37, 19), nans), right = bk_mul(2, bk_matmul(a, b));
    bk_eval(right);
    uint64_t uploaded = stats_of(cx).bytes_to_device;
    assert_same_array(bk_gemm(2, a, b, 0, c), right);
    assert_int_equal(stats_of(cx).bytes_to_device, uploaded);
    assert_same_array(bk_gemm(2, a, b, bk_zeros(cx, BK_F32, BK_SHAPE(1)), c), right);
}

static void a_product_between_fused_kernels_moves_no_extra_byte(bk_context cx) {
    enum { N = 48, BYTES = N * N * 4 };
    bk_array x = sample(cx, BK_F32, BK_SHAPE(N, N), 1), w = sample(cx, BK_F32, BK_SHAPE(N, N), 2);
    bk_array hidden = bk_maximum(bk_add(bk_matmul(bk_mul(x, x), bk_transpose(w)), 1), 0);
    bk_array total = bk_sum(hidden);
    bk_stats before = stats_of(cx);
    HostArray copy;
    assert_int_equal(host_arrays_read(1, &total, &copy), BK_OK);
    host_arrays_free(1, &copy);
    bk_stats after = stats_of(cx);
    bool is_host = strcmp(current_config()->device, "cpu") == 0;
    assert_int_equal(after.launches - before.launches, 3);
    assert_int_equal(after.bytes_to_device - before.bytes_to_device, is_host ? 0 : 2 * BYTES);
    assert_int_equal(after.bytes_from_device - before.bytes_from_device, is_host ? 0 : 4);
}

static void transposes_and_epilogues_take_one_launch(bk_context cx) {
    bk_array a = sample(cx, BK_F32, BK_SHAPE(3, 40, 24), 1);
    bk_array b = sample(cx, BK_F32, BK_SHAPE(28, 40), 2), c = sample(cx, BK_F32, BK_SHAPE(28), 3);
    bk_array result = bk_gemm(2, bk_matrix_transpose(a), bk_matrix_transpose(b), 3, c);
    assert_int_equal(launches_for(cx, bk_maximum(result, 0)), 1);
}

static void extents_are_arguments(bk_context cx) {
    bk_eval(trial_product(cx, &(ProductShape){BK_F32, 0, 1, 47, 61, 53}));
    uint64_t loaded = stats_of(cx).kernels_loaded;
    bk_eval(trial_product(cx, &(ProductShape){BK_F32, 0, 1, 45, 59, 91}));
    assert_int_equal(stats_of(cx).kernels_loaded, loaded);
}

static int epilogues(bk_context cx, const void *input, bk_array *results) {
    int64_t depth = *(const int64_t *)input;
    bk_array product = bk_matmul(sample(cx, BK_F32, BK_SHAPE(21, depth), 1),
                                 sample(cx, BK_F32, BK_SHAPE(depth, 36), 2));
    bk_array shifted = bk_add(product, sample(cx, BK_F32, BK_SHAPE(21, 1), 3));
    results[0] = bk_sin(bk_mul(shifted, bk_uniform(cx, bk_seed(4), BK_F32, BK_SHAPE(21, 36))));
    results[1] = bk_gt(product, bk_roll(sample(cx, BK_F32, BK_SHAPE(36), 5), 1, 0));
    results[2] = product;
    return 3;
}

static void epilogues_match_ref(bk_context cx) {
    assert_matches_ref(cx, epilogues, &(int64_t){29});
    assert_matches_ref(cx, epilogues, &(int64_t){8200});
}

static int unusual_operands(bk_context cx, const void *input, bk_array *results) {
    bk_array a = sample_array(cx, BK_F32, BK_SHAPE(18, 22), SAMPLE_SPIKED, 1);
    bk_array b = sample_array(cx, BK_F32, BK_SHAPE(22, 18), SAMPLE_SPIKED, 2);
    bk_array cube = sample(cx, BK_F32, BK_SHAPE(3, 1, 5, 22), 3);
    switch (*(const int *)input) {
    case 0:
        results[0] = bk_matmul(bk_flip(a, 1), bk_slice(b, BK_ALL, BK_STEP(1, 18, 2)));
        break;
    case 1:
        results[0] = bk_matmul(cube, sample(cx, BK_U8, BK_SHAPE(2, 22, 7), 4));
        break;
    case 2:
        results[0] = bk_matmul(a, bk_slice(b, BK_ALL, BK_RANGE(3, 4)));
        break;
    case 3:
        results[0] = bk_matmul(bk_reshape(bk_transpose(a), BK_SHAPE(18, 22)), bk_roll(b, 1, 0));
        break;
    case 4:
        results[0] =
            bk_matmul(bk_reshape(a, BK_SHAPE(18, 1, 22)), bk_reshape(b, BK_SHAPE(18, 22, 1)));
        break;
    case 5:
        results[0] = bk_matmul(bk_broadcast(bk_slice(a, BK_RANGE(0, 1)), BK_SHAPE(9, 22)),
                               bk_ones(cx, BK_F32, BK_SHAPE(22, 6)));
        break;
    case 6:
        results[0] = bk_exp(bk_matmul(sample(cx, BK_F32, BK_SHAPE(2, 9, 9000), 5),
                                      bk_div(sample(cx, BK_F32, BK_SHAPE(2, 9000, 1), 6), 99)));
        break;
    default:
        results[0] = bk_matmul(bk_slice(a, BK_RANGE(2, 3)), bk_matmul(b, a));
    }
    return 1;
}

static void unusual_operands_match_ref(bk_context cx) {
    for (int form = 0; form < 8; form++)
        assert_matches_ref(cx, unusual_operands, &form);
}

static void every_type_matches_ref(bk_context cx) {
    for (bk_dtype dtype = BK_U8; dtype <= (current_config()->has_f64 ? BK_F64 : BK_F32); dtype++)
        assert_trial(cx, &(ProductShape){dtype, 0, 2, 19, 36, 28});
}

/* Entries of its first rows, which are long, meet every row of the dense one. */
static bk_array sparse_with_long_rows(bk_context cx) {
    enum { ROWS = 100, COLUMNS = 300, ROOM = 2000 };
    int32_t rows[ROOM], columns[ROOM];
    float values[ROOM];
    int count = 0;
    for (int row = 0; row < ROWS; row++) {
        int length = row < 2 ? COLUMNS - 100 * row : row < 64 ? 3 : row % 5;
        for (int k = 0; k < length; k++, count++) {
            rows[count] = row;
            columns[count] = row < 2 ? k : row < 64 ? row + 7 * k : (row * 31 + k * 57) % COLUMNS;
            values[count] = 1 / (float)(count + 3);
        }
    }
    return bk_sparse_from_triplets(cx, BK_F32, ROWS, COLUMNS, count, rows, columns, values);
}

static void sparse_times_matrix_is_a_product_for_each_column(bk_context cx) {
    enum { BATCHES = 2, BREADTH = 11 };
    bk_shape shape = BK_SHAPE(BATCHES, 300, BREADTH);
    bk_context ref = open_ref();
    bk_array matrix = sparse_with_long_rows(ref), dense = sample(ref, BK_F32, shape, 1);
    bk_array batches[BATCHES], columns[BREADTH];
    for (int i = 0; i < BATCHES; i++) {
        for (int j = 0; j < BREADTH; j++)
            columns[j] = bk_matmul(matrix, bk_slice(dense, BK_AT(i), BK_ALL, BK_AT(j)));
        batches[i] = bk_stack_at(BK_HERE, 1, BREADTH, columns);
    }
    assert_same_array(bk_matmul(sparse_with_long_rows(cx), sample(cx, BK_F32, shape, 1)),
                      bk_stack_at(BK_HERE, 0, BATCHES, batches));
    assert_shape(bk_matmul(sparse_with_long_rows(cx), bk_ones(cx, BK_F32, BK_SHAPE(300, 0))),
                 BK_SHAPE(100, 0));
    assert_int_equal(bk_close(ref), BK_OK);
}

int main(void) {
    unsigned costly = wants_large_tests() ? CONFIGS_KINDS : CONFIGS_NATIVE;
    const DeviceTest tests[] = {
        ON_REF(gemm_scales_and_adds),
        ON_REF(bad_operands_are_refused),
        ON_CONFIGS(beta_zero_never_reads_c, CONFIGS_DEVICES),
        ON_CONFIGS(a_product_between_fused_kernels_moves_no_extra_byte, CONFIGS_DEVICES),
        ON_CONFIGS(transposes_and_epilogues_take_one_launch, CONFIGS_NATIVE),
        ON_CONFIGS(extents_are_arguments, CONFIGS_NATIVE),
        ON_CONFIGS(epilogues_match_ref, CONFIGS_DEVICES | costly),
        ON_CONFIGS(unusual_operands_match_ref, costly),
        ON_CONFIGS(every_type_matches_ref, costly),
        ON_CONFIGS(sparse_times_matrix_is_a_product_for_each_column, costly | CONFIGS_REF),
    };
    return run_device_tests(tests);
}
