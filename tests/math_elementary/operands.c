#include "math_elementary/operands.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ref/elementwise.h"
#include "support/framework.h"

/* clang-format off */
static const double specials[] = {
    0, INFINITY, NAN, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 7, 10, 27,
    0x1p-149, FLT_MIN, 1 - 0x1p-24, 1 + 0x1p-23, 0x1p23 + 1, 0x1p24, 0x1p31, FLT_MAX,
    0x1p-1074, DBL_MIN, 1 - 0x1p-53, 1 + 0x1p-52, 0x1p52 + 1, 0x1p53, DBL_MAX};

/* Where a function changes its method, overflows or vanishes. Samples cluster around these. */
static const double landmarks[] = {
    0.5, 0.625, M_SQRT1_2, 1, M_SQRT2, 1.5, 2, 2.457, 2.5, 3, 6, 7.5, M_PI_4, M_PI_2, M_PI, 0.0807567,
    0x1p13, 0x1p17, 0x1p27, 0x1p40, 10.05, 14.17, 27.2, 35.04, 38.47, 38.53, 44.85, 87.34, 88.72284,
    89.41599, 103.972, 128, 150, 171.6243, 308.2547, 323.6, 708.4, 709.78271, 710.47586, 745.1332,
    1024, 1075,
    /* The f32 and the f64 that lie closest to a multiple of pi/2. */
    0x1.f37c8ap95, 0x1.6ac5b262ca1ffp849};
/* clang-format on */

enum {
    SPECIAL_COUNT = 2 * sizeof specials / sizeof *specials,
    LANDMARK_COUNT = sizeof landmarks / sizeof *landmarks
};

static double special(int index) {
    return index % 2 ? -specials[index / 2] : specials[index / 2];
}

typedef struct {
    unsigned short state[3];
    bool is_f32;
} Sampler;

/* Two draws, because one has only 48 bits. */
static double between(Sampler *sampler, double low, double high) {
    double coarse = erand48(sampler->state);
    return low + (high - low) * (coarse + erand48(sampler->state) * 0x1p-48);
}

static int below(Sampler *sampler, int limit) {
    return (int)(nrand48(sampler->state) % limit);
}

static double with_any_sign(Sampler *sampler, double value) {
    return below(sampler, 2) ? value : -value;
}

static double in_binades(Sampler *sampler, int lowest, int highest) {
    double significand = with_any_sign(sampler, between(sampler, 1, 2));
    return ldexp(significand, lowest + below(sampler, highest - lowest + 1));
}

static double anywhere(Sampler *sampler) {
    return sampler->is_f32 ? in_binades(sampler, -149, 127) : in_binades(sampler, -1074, 1023);
}

static double close_to(Sampler *sampler, double centre) {
    return centre * (1 + in_binades(sampler, sampler->is_f32 ? -28 : -57, -3));
}

static double first_operand(Sampler *sampler, const Function *function) {
    double dense = between(sampler, function->low, function->high);
    switch (below(sampler, 8)) {
    case 0:
        return anywhere(sampler);
    case 1:
        return in_binades(sampler, -30, 45);
    case 2:
        return with_any_sign(sampler, close_to(sampler, landmarks[below(sampler, LANDMARK_COUNT)]));
    case 3:
        return close_to(sampler, rint(dense) * (below(sampler, 2) ? M_PI_2 : 1));
    case 4:
    case 5:
        return ldexp(dense, -below(sampler, 10));
    default:
        return dense;
    }
}

static double second_operand(Sampler *sampler, double a) {
    switch (below(sampler, 6)) {
    case 0:
        return anywhere(sampler);
    case 1:
        return rint(in_binades(sampler, 0, 8));
    case 2: /* a power anywhere in the range */
        return between(sampler, -1, 1) * (sampler->is_f32 ? 150 : 1075) / log2(fabs(a));
    case 3: /* a quotient near a whole number or a tie */
        return 2 * a / rint(in_binades(sampler, 0, 55));
    default:
        return a * in_binades(sampler, -4, 3);
    }
}

static void set_element(void *array, bk_dtype type, int index, double value) {
    if (type == BK_F64)
        ((double *)array)[index] = value;
    else
        ref_cast(BK_F64, type, &value, (int32_t *)array + index, 1);
}

double element(const void *array, bk_dtype type, int index) {
    if (type == BK_I32)
        return ((const int32_t *)array)[index];
    return type == BK_F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

Operands operands_make(const Function *function, bk_dtype type, int random_count) {
    int special_count = function->binary ? SPECIAL_COUNT * SPECIAL_COUNT : SPECIAL_COUNT;
    size_t count = (size_t)special_count + (size_t)random_count;
    Operands operands = {.function = function,
                         .type = type,
                         .second_type = op_operand_type(function->op, 1, type),
                         .count = (int)count,
                         .a = must_allocate(count, sizeof(double)),
                         .b = must_allocate(count, sizeof(double)),
                         .result = must_allocate(count, sizeof(double))};
    Sampler sampler = {{1, 2, 3}, type == BK_F32};
    for (int i = 0; i < operands.count; i++) {
        bool is_special = i < special_count;
        double a = is_special ? special(i % SPECIAL_COUNT) : first_operand(&sampler, function);
        set_element(operands.a, type, i, a);
        double b = is_special ? special(i / SPECIAL_COUNT)
                              : second_operand(&sampler, element(operands.a, type, i));
        set_element(operands.b, operands.second_type, i, b);
    }
    ref_apply(function->op, type, (const void *[]){operands.a, operands.b}, operands.result,
              operands.count);
    return operands;
}

void operands_free(Operands *operands) {
    free(operands->a);
    free(operands->b);
    free(operands->result);
}
