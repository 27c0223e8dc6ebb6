/* Variants of the matrix kernels equal the interpreter: a few of them, or all in a large run. */
#include "base/numbers.h"
#include "matmul/trials.h"
#include "support/support.h"

enum { TRANSPOSES = 4 };

/* Ragged, aligned, of several tiles and blocks, and of several runs both split and not. */
static const ProductShape shapes[] = {
    {.batches = 1, .rows = 131, .columns = 267, .depth = 531},
    {.batches = 2, .rows = 132, .columns = 140, .depth = 76},
    {.batches = 1, .rows = 20, .columns = 12, .depth = 8204},
    {.batches = 70, .rows = 5, .columns = 7, .depth = 4099},
};

static void assert_ones_add_up(bk_context cx, bk_dtype dtype, unsigned transposed) {
    bk_scope scope = bk_enter(cx);
    bk_array a = bk_ones(cx, dtype, transposed & 1 ? BK_SHAPE(53, 37) : BK_SHAPE(37, 53));
    bk_array b = bk_ones(cx, dtype, transposed & 2 ? BK_SHAPE(19, 53) : BK_SHAPE(53, 19));
    bk_array all = bk_full(cx, dtype, BK_SHAPE(37, 19), 53);
    bk_eval(a, b, all);
    assert_same_array(
        bk_matmul(transposed & 1 ? bk_transpose(a) : a, transposed & 2 ? bk_transpose(b) : b), all);
    bk_discard(scope);
}

/* The shapes and transposes take turns. */
static void check_variant(bk_context cx, const Variant *variant, bk_dtype dtype, int turn) {
    force_variant(cx, variant);
    ProductShape trial = shapes[turn % COUNT_OF(shapes)];
    trial.transposed = (unsigned)(turn + turn / COUNT_OF(shapes)) % TRANSPOSES;
    trial.dtype = dtype;
    assert_trial(cx, &trial);
    for (unsigned transposed = 0; transposed < TRANSPOSES; transposed++) {
        if (!wants_large_tests() && (turn % 4 != 0 || transposed != trial.transposed))
            continue;
        assert_ones_add_up(cx, dtype, transposed);
        assert_trial(cx, &(ProductShape){dtype, transposed, 1, 37, 19, 53});
    }
}

static void variants_match_ref(bk_context cx) {
    Target target = target_of(cx);
    int samples = current_config()->is_gpu ? 6 : target.dialect == DIALECT_C ? 4 : 1, turn = 0;
    for (bk_dtype dtype = BK_F32; dtype <= (target.has_f64 ? BK_F64 : BK_F32); dtype++) {
        for (FamilyId id = FAMILY_PACKED; id <= FAMILY_TENSOR; id++) {
            Variant variant;
            int64_t count = valid_variants(id, &target, dtype, -1, &variant);
            int64_t step = wants_large_tests() ? 1 : count / samples | 1;
            for (int64_t i = step / 2; i < count; i += step) {
                valid_variants(id, &target, dtype, i, &variant);
                check_variant(cx, &variant, dtype, turn++);
            }
        }
    }
    assert_true(turn >= samples);
}

/* These are few enough terms for Oclgrind. */
static void small_products_match_ref(bk_context cx) {
    assert_trial(cx, &(ProductShape){BK_F32, LEFT_TRANSPOSED, 1, 29, 19, 21});
    assert_trial(cx, &(ProductShape){BK_F32, 0, 2, 12, 20, 24});
    if (wants_large_tests())
        assert_trial(cx, &(ProductShape){BK_F32, RIGHT_TRANSPOSED, 1, 3, 5, 4100});
}

/* There are tiles enough that each group takes all the runs of one. */
static void runs_are_added_in_turn(bk_context cx) {
    int64_t batches = 32 * (int64_t)target_of(cx).compute_units;
    assert_trial(cx, &(ProductShape){BK_F32, 0, batches, 2, 2, batches > 256 ? 4099 : 8195});
}

static void a_forced_variant_is_the_one_that_runs(bk_context cx) {
    const ProductShape trial = {BK_U32, 3, 1, 9, 11, 13};
    Target target = target_of(cx);
    for (int i = 0; i < 2; i++) {
        Variant variant;
        valid_variants(target.shape == SHAPE_CPU ? FAMILY_PACKED : FAMILY_TILED, &target, BK_U32, i,
                       &variant);
        force_variant(cx, &variant);
        uint64_t loaded = stats_of(cx).kernels_loaded;
        assert_trial(cx, &trial);
        assert_int_equal(stats_of(cx).kernels_loaded, loaded + 1);
    }
}

static void defaults_are_valid_and_junk_is_not(bk_context cx) {
    Target target = target_of(cx);
    for (bk_dtype dtype = BK_U8; dtype <= BK_F64; dtype++) {
        for (int64_t side = 1; side <= 4096; side *= 4) {
            Variant variant =
                variant_default(&target, &(ProductShape){dtype, 0, 1, side, side, 99});
            assert_true(variant_is_valid(&variant, &target, dtype));
            variant.values[3] = 0;
            assert_false(variant_is_valid(&variant, &target, dtype));
        }
    }
    assert_false(variant_is_valid(&(Variant){.family = FAMILY_END}, &target, BK_F32));
}

int main(void) {
    const DeviceTest tests[] = {
        ON_EACH_KIND(variants_match_ref),
        ON_CONFIGS(small_products_match_ref, CONFIGS_DEVICES),
        ON_COMPILED_CONFIGS(runs_are_added_in_turn),
        ON_CONFIGS(a_forced_variant_is_the_one_that_runs, CONFIGS_NATIVE),
        ON_EACH_KIND(defaults_are_valid_and_junk_is_not),
    };
    return run_device_tests(tests);
}
