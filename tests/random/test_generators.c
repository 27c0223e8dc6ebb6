/* The counter layout and key derivation of docs/random.md, with Random123 as the oracle. */
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include "base/numbers.h"
#include "support/checks.h"
#include "support/device_tests.h"

enum { WORD_COUNT = 1002 };

/* Word `index`, of 32 bits, of a group. */
static uint32_t oracle_word(const bk_key *key, uint64_t group, uint64_t index) {
    philox4x32_ctr_t counter = {{(uint32_t)group, (uint32_t)(group >> 32), (uint32_t)key->stream,
                                 (uint32_t)(key->stream >> 32)}};
    uint32_t low = (uint32_t)key->seed, high = (uint32_t)(key->seed >> 32);
    if (key->generator == BK_PHILOX)
        return philox4x32_R(10, counter, (philox4x32_key_t){{low, high}}).v[index];
    return threefry4x32_R(20, counter, (threefry4x32_key_t){{low, high, 0, 0}}).v[index];
}

static uint64_t oracle_long_word(const bk_key *key, uint64_t group, uint64_t index) {
    return (uint64_t)oracle_word(key, group, 2 * index + 1) << 32 |
           oracle_word(key, group, 2 * index);
}

static void check_words(bk_context cx, bk_key key) {
    uint32_t words[WORD_COUNT];
    uint64_t long_words[WORD_COUNT];
    for (uint64_t i = 0, at = key.offset; i < WORD_COUNT; i++, at++) {
        words[i] = oracle_word(&key, at / 4, at % 4);
        long_words[i] = oracle_long_word(&key, at / 2, at % 2);
    }
    assert_data(bk_random_bits(cx, key, BK_U32, BK_SHAPE(WORD_COUNT)), words, sizeof words);
    assert_data(bk_random_bits(cx, key, BK_U64, BK_SHAPE(WORD_COUNT)), long_words,
                sizeof long_words);
}

static void bits_equal_random123(bk_context cx) {
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        check_words(cx, bk_key_for(generator, 0));
        /* Across the carry into the counter's second word, for each size of element. */
        for (int power = 33; power <= 34; power++)
            check_words(cx, (bk_key){generator, 0x0123456789abcdef, 0xfedcba9876543210,
                                     (UINT64_C(1) << power) - 101});
        check_words(cx, (bk_key){generator, UINT64_MAX, UINT64_MAX, UINT64_MAX - 2000});
    }
}

static void derived_keys_equal_random123(bk_context cx) {
    (void)cx;
    const uint64_t steps[] = {0, 1, UINT64_C(1) << 32, UINT64_MAX};
    for (bk_generator generator = BK_PHILOX; generator <= BK_THREEFRY; generator++) {
        for (int i = 0; i < COUNT_OF(steps); i++) {
            bk_key parent = {generator, 42, 0x700000009, 5}, child = bk_fold_in(parent, steps[i]);
            parent.seed ^= 0x6a09e667f3bcc908;
            assert_int_equal(child.seed, oracle_long_word(&parent, steps[i], 0));
            assert_int_equal(child.stream, oracle_long_word(&parent, steps[i], 1));
            assert_int_equal(child.generator, generator);
            assert_int_equal(child.offset, 5);
        }
    }
}

typedef struct {
    bk_generator generator;
    bk_distribution distribution;
    bk_dtype type;
    uint64_t checksum; /* the sum of the bits of the first 100,001 elements for seed 2024 */
} Draw;

/* Programs rely on these bits. If this table has to change, so does the major version. */
static const Draw draws[] = {
    {BK_PHILOX, BK_BITS, BK_U32, 0xc36ba7414dc7},
    {BK_PHILOX, BK_BITS, BK_U64, 0xa71511d3592fae98},
    {BK_PHILOX, BK_UNIFORM, BK_F32, 0x5fbfccf8bd58},
    {BK_PHILOX, BK_UNIFORM, BK_F64, 0x47b89133abfd0b89},
    {BK_PHILOX, BK_NORMAL, BK_F32, 0xc1cb717774fb},
    {BK_PHILOX, BK_NORMAL, BK_F64, 0xfa72b52739731170},
    {BK_THREEFRY, BK_BITS, BK_U32, 0xc27284171c03},
    {BK_THREEFRY, BK_BITS, BK_U64, 0x7ce61947e086877f},
    {BK_THREEFRY, BK_UNIFORM, BK_F32, 0x5fbeb4d7d8ca},
    {BK_THREEFRY, BK_UNIFORM, BK_F64, 0x727dd639073318e},
    {BK_THREEFRY, BK_NORMAL, BK_F32, 0xc2210ba52e1a},
    {BK_THREEFRY, BK_NORMAL, BK_F64, 0xb37028654cd3fda1},
};

static bool is_available(const Draw *draw) {
    return draw->type != BK_F64 || current_config()->has_f64;
}

static void bits_are_frozen(bk_context cx) {
    for (const Draw *draw = draws; draw < draws + COUNT_OF(draws); draw++) {
        if (!is_available(draw))
            continue;
        bk_array x = bk_random(cx, bk_key_for(draw->generator, 2024), draw->distribution,
                               draw->type, BK_SHAPE(100001));
        bk_dtype words = draw->type == BK_U32 || draw->type == BK_F32 ? BK_U32 : BK_U64;
        assert_elements(bk_sum(bk_bitcast(x, words)), uint64_t, draw->checksum);
    }
}

static void check_pieces(bk_context cx, const Draw *draw) {
    const int64_t starts[] = {0, 1, 3, 6, 8, 137, 1001};
    bk_key key = bk_fold_in(bk_key_for(draw->generator, 3), 1);
    bk_array matrix = bk_random(cx, key, draw->distribution, draw->type, BK_SHAPE(7, 143));
    HostArray whole;
    assert_int_equal(host_arrays_read(1, &matrix, &whole), BK_OK);
    size_t size = draw->type == BK_U32 || draw->type == BK_F32 ? 4 : 8;
    for (int i = 0; i + 1 < COUNT_OF(starts); i++) {
        int64_t count = starts[i + 1] - starts[i];
        assert_data(bk_random(cx, bk_skip(key, (uint64_t)starts[i]), draw->distribution, draw->type,
                              BK_SHAPE(count)),
                    (char *)whole.data + (size_t)starts[i] * size, (size_t)count * size);
    }
    host_arrays_free(1, &whole);
}

/* A normal takes its value from a pair of words, which a piece may split. */
static void pieces_equal_the_whole(bk_context cx) {
    for (const Draw *draw = draws; draw < draws + COUNT_OF(draws); draw++)
        if (is_available(draw) && (wants_large_tests() || (draw->generator == BK_PHILOX &&
                                                           draw->distribution == BK_NORMAL)))
            check_pieces(cx, draw);
}

static void a_pending_draw_has_one_value(bk_context cx) {
    bk_array r = bk_uniform(cx, bk_seed(1), BK_F32, BK_SHAPE(3));
    assert_elements(bk_sub(r, r), float, 0, 0, 0);
}

int main(void) {
    const unsigned lists = CONFIGS_REF | CONFIGS_KINDS;
    const DeviceTest tests[] = {
        ON_CONFIGS(bits_equal_random123, CONFIGS_REF | CONFIGS_DEVICES),
        ON_REF(derived_keys_equal_random123),
        ON_CONFIGS(bits_are_frozen, CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(pieces_equal_the_whole,
                   wants_large_tests() ? lists : CONFIGS_REF | CONFIGS_NATIVE),
        ON_CONFIGS(a_pending_draw_has_one_value, lists),
    };
    return run_device_tests(tests);
}
