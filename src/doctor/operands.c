#include "doctor/operands.h"

#include "base/dtype.h"

/* An edge value has one of two signs, eight sizes and three endings. */
enum { SIZES = 8, ENDINGS = 3, EDGES = 2 * SIZES * ENDINGS, MODERATE_BINADES = 16 };

typedef struct {
    int fraction_bits, sign_bit;
    uint64_t bias;
} Format;

static Format format_of(bk_dtype type) {
    return (Format){dtype_digits(type) - 1, 8 * (int)dtype_size(type) - 1,
                    (uint64_t)dtype_max_exponent(type) - 1};
}

static uint64_t float_bits(Format format, uint64_t sign, uint64_t exponent, uint64_t fraction) {
    uint64_t mask = (UINT64_C(1) << format.fraction_bits) - 1;
    return (sign & 1) << format.sign_bit | exponent << format.fraction_bits | (fraction & mask);
}

/* Powers of two and their neighbours: zeros, infinities, NaNs and the integer types' limits. */
static uint64_t edge_bits(bk_dtype type, int64_t number) {
    uint64_t sign = (uint64_t)number % 2;
    int64_t size = number / 2 % SIZES;
    uint64_t ending = (uint64_t)(number / 2 / SIZES % ENDINGS) - 1;
    if (!dtype_is_float(type)) {
        static const int powers[SIZES] = {0, 3, 7, 24, 31, 32, 53, 63};
        uint64_t magnitude = (UINT64_C(1) << powers[size]) + ending;
        return sign ? -magnitude : magnitude;
    }
    Format format = format_of(type);
    uint64_t one = format.bias;
    const uint64_t exponents[SIZES] = {0,        1,        one - 1, one,
                                       one + 31, one + 63, 2 * one, 2 * one + 1};
    return float_bits(format, sign, exponents[size], ending);
}

/* Long, short, or with a gap above the last bit: that is just past a tie, where a conversion that
 * rounds twice goes wrong. */
static uint64_t random_integer(uint64_t bits, uint64_t dice) {
    uint64_t shift = dice % 64, kind = dice / 64 % 3;
    return kind == 0 ? bits : kind == 1 ? bits >> shift : bits << shift | 1;
}

static uint64_t random_bits(Exam *exam, OperandKind kind, int position, bk_dtype type) {
    uint64_t bits = exam_random(exam), dice = exam_random(exam);
    bool heads = dice >> 63;
    if (!dtype_is_float(type))
        return random_integer(bits, dice);
    if (kind == OPERANDS_ANY && heads)
        return bits;
    Format format = format_of(type);
    bool is_tiny = kind == OPERANDS_SUBNORMAL && (position != 1 || heads);
    uint64_t exponent =
        is_tiny ? dice % 3 : format.bias - MODERATE_BINADES / 2 + dice % MODERATE_BINADES;
    return float_bits(format, bits >> 63, exponent, bits);
}

void operands_fill(Exam *exam, OperandKind kind, int position, bk_dtype type, void *values,
                   int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const int64_t edge_numbers[] = {i, i / EDGES, i + i / EDGES};
        uint64_t bits = kind == OPERANDS_ANY && i < (int64_t)EDGES * EDGES
                            ? edge_bits(type, edge_numbers[position])
                            : random_bits(exam, kind, position, type);
        bits &= type == BK_BOOL ? 1 : UINT64_MAX;
        copy_element(values, i, &bits, 0, dtype_size(type));
    }
}
