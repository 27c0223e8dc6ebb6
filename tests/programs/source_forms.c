/* Steps that make an array from nothing. */
#include "programs/forms.h"

#include <inttypes.h>

static bk_array data(Run *run, const Value *x) {
    (void)x;
    Value made = draw_data(run, run->step->dtype, run->step->shape);
    SAY_CALL(run, "%s", made.code.text);
    return made.array;
}

static bk_array full(Run *run, const Value *x) {
    (void)x;
    Value made = draw_filled(run, run->step->dtype, run->step->shape);
    SAY_CALL(run, "%s", made.code.text);
    return made.array;
}

static bk_array iota(Run *run, const Value *x) {
    (void)x;
    const Step *step = run->step;
    bk_dtype dtype = dtype_size(step->dtype) == 1 ? BK_I32 : step->dtype;
    int64_t count = shape_count(&step->shape);
    Value line = value_of(bk_iota(run->cx, dtype, count),
                          code("bk_iota(cx, %s, %" PRId64 ")", code_of_dtype(dtype).text, count));
    Value made = value_reshaped(&line, step->shape);
    SAY_CALL(run, "%s", made.code.text);
    return made.array;
}

/* Offsets fall within a block of words, and where a counter's low word carries. */
static bk_key draw_key(Run *run, Code *text) {
    static const uint64_t bases[] = {0, 1000, UINT32_MAX - 8, UINT64_C(4) * UINT32_MAX};
    bk_generator generator = dice_chance(run->dice, 70) ? BK_PHILOX : BK_THREEFRY;
    int seed = dice_below(run->values, 1000);
    bk_key key = bk_key_for(generator, (uint64_t)seed);
    *text = code("bk_key_for(%s, %d)", generator == BK_PHILOX ? "BK_PHILOX" : "BK_THREEFRY", seed);
    if (dice_chance(run->dice, 30)) {
        key = bk_fold_in(key, 7);
        *text = code("bk_fold_in(%s, 7)", text->text);
    }
    if (dice_chance(run->dice, 50)) {
        uint64_t offset = DICE_PICK(run->values, bases);
        offset += (uint64_t)dice_below(run->values, 8);
        key = bk_skip(key, offset);
        *text = code("bk_skip(%s, %" PRIu64 ")", text->text, offset);
    }
    return key;
}

static bk_array random_draw(Run *run, const Value *x) {
    (void)x;
    const Step *step = run->step;
    Code key_text, shape = code_of_shape(&step->shape);
    bk_key key = draw_key(run, &key_text);
    bk_dtype dtype = step->dtype == BK_BOOL ? BK_U32 : step->dtype;
    bool is_plain = dice_chance(run->dice, 60);
    if (dtype_is_float(dtype)) {
        SAY_CALL(run, "bk_%s(cx, %s, %s, %s)", is_plain ? "uniform" : "normal", key_text.text,
                 code_of_dtype(dtype).text, shape.text);
        return bk_random(run->cx, key, is_plain ? BK_UNIFORM : BK_NORMAL, dtype, step->shape);
    }
    if (is_plain && (dtype == BK_U32 || dtype == BK_U64)) {
        SAY_CALL(run, "bk_random_bits(cx, %s, %s, %s)", key_text.text, code_of_dtype(dtype).text,
                 shape.text);
        return bk_random_bits(run->cx, key, dtype, step->shape);
    }
    int64_t most = INT64_C(1) << dice_below(run->values, 8 * (int)dtype_size(dtype) - 2);
    int64_t low = dtype_is_signed(dtype) ? -most / 2 : 0, high = dice_between(run->values, 1, most);
    SAY_CALL(run, "bk_randint(cx, %s, %s, %s, %" PRId64 ", %" PRId64 ")", key_text.text,
             code_of_dtype(dtype).text, shape.text, low, high);
    return bk_randint(run->cx, key, dtype, step->shape, low, high);
}

static bk_array permutation(Run *run, const Value *x) {
    (void)x;
    bk_shape shape = run->step->shape.rank > 0 ? run->step->shape : BK_SHAPE(1);
    Code key_text;
    bk_key key = draw_key(run, &key_text);
    SAY_CALL(run, "bk_permutation(cx, %s, %s)", key_text.text, code_of_shape(&shape).text);
    return bk_permutation(run->cx, key, shape);
}

/* The shrinker puts the first in the place of other steps. */
const Form source_forms[] = {
    {"data", data, ROLE_SOURCE, 40, 0},
    {"full", full, ROLE_SOURCE, 2, 0},
    {"iota", iota, ROLE_SOURCE, 4, 0},
    {"random", random_draw, ROLE_SOURCE, 12, 0},
    {"permutation", permutation, ROLE_SOURCE, 1, 2},
    {0},
};
