/* Finding or making the operands that a form asks for. */
#include "programs/forms.h"

#include <inttypes.h>
#include <math.h>

Value value_of(bk_array array, Code expression) {
    return (Value){BK_OPERAND(array),  array,          bk_dtype_of(array),
                   bk_shape_of(array), bk_size(array), expression};
}

static Value value_of_step(const Run *run, int step) {
    return value_of(run->arrays[step], code("v%d", step));
}

Value value_cast(const Value *x, bk_dtype dtype) {
    if (x->dtype == dtype)
        return *x;
    return value_of(bk_cast(x->array, dtype),
                    code("bk_cast(%s, %s)", x->code.text, code_of_dtype(dtype).text));
}

Value value_reshaped(const Value *x, bk_shape shape) {
    if (shape_equal(&x->shape, &shape))
        return *x;
    return value_of(bk_reshape(x->array, shape),
                    code("bk_reshape(%s, %s)", x->code.text, code_of_shape(&shape).text));
}

static Value value_transposed(const Value *x) {
    return value_of(bk_transpose(x->array), code("bk_transpose(%s)", x->code.text));
}

static bk_shape reversed(const bk_shape *shape) {
    bk_shape result = {.rank = shape->rank};
    for (int axis = 0; axis < shape->rank; axis++)
        result.dims[axis] = shape->dims[shape->rank - 1 - axis];
    return result;
}

static Value float_scalar(Dice *dice) {
    static const double specials[] = {0, -0.0, 1, -1, 2, 0.5, 1.0 / 3, 1e-40, INFINITY, NAN};
    double number = dice_chance(dice, 25) ? DICE_PICK(dice, specials) : dice_fraction(dice) * 6 - 2;
    Code text =
        isfinite(number) ? code("%#.17g", number) : code(isnan(number) ? "NAN" : "INFINITY");
    return (Value){.operand = BK_OPERAND(number), .code = text};
}

Value draw_scalar(Run *run, bk_dtype dtype) {
    if (dtype_is_float(dtype))
        return float_scalar(run->values);
    int64_t most = dtype == BK_BOOL ? 1 : dice_chance(run->values, 60) ? 4 : 255;
    if (dtype_size(dtype) > 1 && dice_chance(run->values, 10))
        most = INT32_MAX;
    int64_t number = dice_between(run->values, dtype_is_signed(dtype) ? -most : 0, most);
    if (dtype == BK_BOOL)
        return (Value){.operand = BK_OPERAND((bool)number), .code = code("(bool)%d", (int)number)};
    return (Value){.operand = BK_OPERAND(number), .code = code("%" PRId64, number)};
}

Value draw_sample(Run *run, bk_dtype dtype, bk_shape shape, SampleKind kind) {
    static const char *const names[SAMPLE_KINDS] = {"MODERATE", "POSITIVE", "TIES", "SPIKED",
                                                    "EDGES",    "SCALED",   "BITS"};
    int seed = dice_below(run->values, 1000);
    return value_of(sample_array(run->cx, dtype, shape, kind, (uint64_t)seed),
                    code("sample_array(cx, %s, %s, SAMPLE_%s, %d)", code_of_dtype(dtype).text,
                         code_of_shape(&shape).text, names[kind], seed));
}

Value draw_data(Run *run, bk_dtype dtype, bk_shape shape) {
    Dice *dice = run->values;
    int kind = dice_chance(dice, 45) ? SAMPLE_MODERATE : dice_below(dice, SAMPLE_KINDS);
    return draw_sample(run, dtype, shape, (SampleKind)kind);
}

Value draw_filled(Run *run, bk_dtype dtype, bk_shape shape) {
    Value value = draw_scalar(run, dtype);
    return value_of(bk_full(run->cx, dtype, shape, value.operand),
                    code("bk_full(cx, %s, %s, %s)", code_of_dtype(dtype).text,
                         code_of_shape(&shape).text, value.code.text));
}

int64_t run_limit(const Run *run) {
    return 2 * run->program->budget + 32;
}

int64_t draw_factor(Run *run, int64_t count) {
    static const int64_t caps[] = {2, 5, 40, 300, INT64_MAX};
    int64_t room = max_i64(run_limit(run) / max_i64(count, 1), 1);
    return draw_extent(run->dice, min_i64(DICE_PICK(run->dice, caps), room));
}

typedef bool (*Fit)(const Run *run, const bk_shape *candidate, const bk_shape *wanted);

static bool fits_anyhow(const Run *run, const bk_shape *candidate, const bk_shape *wanted) {
    (void)run, (void)candidate, (void)wanted;
    return true;
}

static bool fits_in_count(const Run *run, const bk_shape *candidate, const bk_shape *wanted) {
    (void)run;
    return shape_count(candidate) == shape_count(wanted);
}

static bool fits_by_broadcast(const Run *run, const bk_shape *candidate, const bk_shape *wanted) {
    bk_shape both;
    return shape_broadcast(candidate, wanted, &both) &&
           shape_count(&both) <= max_i64(run_limit(run), shape_count(wanted));
}

/* The earlier step in a slot, or OPERAND_FRESH. When undecided, each that fits has this chance,
 * from the latest back. */
static int choose(Run *run, int slot, Fit fits, const bk_shape *wanted, int chance) {
    const Step *steps = run->program->steps;
    int *operand = &run->step->operands[slot];
    if (*operand == OPERAND_UNDECIDED) {
        Dice dice = dice_for(run->step->seed, 100 + (uint64_t)slot);
        *operand = OPERAND_FRESH;
        for (int i = run->at - 1; i >= 0; i--) {
            if (!run->is_live[i] || !fits(run, &steps[i].shape, wanted))
                continue;
            bool is_chosen = dice_chance(&dice, i == run->step->operands[0] ? chance / 3 : chance);
            if (is_chosen || slot == 0)
                *operand = i;
            if (is_chosen)
                break;
        }
    }
    int step = run_resolve(run, *operand);
    return step >= 0 && fits(run, &steps[step].shape, wanted) ? step : OPERAND_FRESH;
}

Value draw_subject(Run *run) {
    int step = choose(run, 0, fits_anyhow, NULL, 75);
    if (step >= 0)
        return value_of_step(run, step);
    Dice dice = dice_for(run->step->seed, 99);
    bk_dtype dtype = draw_dtype(&dice);
    return draw_data(run, dtype, draw_shape(&dice, run->program->budget));
}

Value draw_operand(Run *run, int slot, bk_dtype dtype, bk_shape shape) {
    bk_shape turned = reversed(&shape);
    bool transposes = dice_chance(run->dice, 30) && shape.rank > 1;
    int step = choose(run, slot, fits_in_count, &shape, 50);
    Value x =
        step >= 0 ? value_of_step(run, step) : draw_data(run, dtype, transposes ? turned : shape);
    x = value_cast(&x, dtype);
    if (shape_equal(&x.shape, &turned) && (transposes || !shape_equal(&x.shape, &shape)))
        return value_transposed(&x);
    return value_reshaped(&x, shape);
}

bk_shape draw_thinner(Dice *dice, bk_shape shape) {
    if (dice_chance(dice, 55))
        return shape;
    int gone = dice_chance(dice, 60) ? 0 : dice_below(dice, shape.rank + 1);
    bk_shape thinner = {.rank = shape.rank - gone};
    for (int axis = 0; axis < thinner.rank; axis++)
        thinner.dims[axis] = dice_chance(dice, 35) ? 1 : shape.dims[gone + axis];
    return thinner;
}

Value draw_partner(Run *run, int slot, const Value *x) {
    bk_dtype dtype = dice_chance(run->dice, 85) ? x->dtype : draw_dtype(run->dice);
    bk_shape shape = draw_thinner(run->dice, x->shape);
    if (dice_chance(run->dice, 25))
        return draw_scalar(run, dtype_is_float(dtype) ? dtype : x->dtype);
    int step = choose(run, slot, fits_by_broadcast, &x->shape, 55);
    return step >= 0 ? value_of_step(run, step) : draw_data(run, dtype, shape);
}

Value draw_filling(Run *run, int slot, bk_dtype dtype, bk_shape shape) {
    if (dice_chance(run->dice, 20))
        return draw_scalar(run, dtype);
    return draw_operand(run, slot, dtype, draw_thinner(run->dice, shape));
}
