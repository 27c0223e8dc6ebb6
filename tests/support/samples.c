#include "support/samples.h"

#include "base/dtype.h"
#include "base/numbers.h"
#include "graph/shape.h"
#include "support/framework.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
/* Each counts with both signs. */
static const double float_edges[] = {
    0, 1, INFINITY, NAN, 0.5, 1.5, 2, 2.5, 3, 1.0 / 3, M_PI, M_PI_2, 88.75, 255.5, 256, 709.875, 1e10,
    0x1p23 - 0.5, 0x1p24 + 1, 0x1p31, 0x1p32, 0x1p52 - 0.5, 0x1p63, 0x1p64,
};
static const double f32_edges[] = {
    FLT_TRUE_MIN, FLT_MIN - FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 1 + FLT_EPSILON, 1 - FLT_EPSILON / 2,
    0x1.fffffep-2, 0x1.fffffep30, 0x1.fffffep31, 0x1.fffffep62, 0x1.fffffep63, 103.5,
};
static const double f64_edges[] = {
    DBL_TRUE_MIN, DBL_MIN - DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 1 + DBL_EPSILON, 1 - DBL_EPSILON / 2,
    0x1.fffffffffffffp-2, 0x1p31 - 0.5, 0x1.fffffffffffffp62, 0x1p-150, 0x1.ffffffp127, 744.5,
};
/* Each counts with its complement. The last two round wrongly to f32 by way of f64. */
static const uint64_t integer_edges[] = {
    0, 1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 127, 255, 256, 0xFFFFFF, 0x1000001, 0x55555555,
    INT32_MAX - 1, INT32_MAX, UINT32_MAX, 0x100000000, 0x20000000000001, INT64_MAX - 1, INT64_MAX,
    0x4000004000000001, 0x8000008000000001,
};
/* clang-format on */

/* Keeps the low bits, which for a float are its representation. */
static void store_bits(bk_dtype dtype, uint64_t bits, void *data, int64_t index) {
    uint32_t word = (uint32_t)bits;
    if (dtype_size(dtype) == 1)
        ((uint8_t *)data)[index] = (uint8_t)(dtype == BK_BOOL ? bits & 1 : bits);
    else if (dtype_size(dtype) == sizeof word)
        memcpy((uint32_t *)data + index, &word, sizeof word);
    else
        memcpy((uint64_t *)data + index, &bits, sizeof bits);
}

static void store_float(bk_dtype dtype, double value, void *data, int64_t index) {
    if (dtype == BK_F32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

int edge_count(bk_dtype dtype) {
    _Static_assert(sizeof f32_edges == sizeof f64_edges, "one count serves both");
    if (dtype_is_float(dtype))
        return 2 * (COUNT_OF(float_edges) + COUNT_OF(f32_edges));
    return dtype == BK_BOOL ? 2 : 2 * COUNT_OF(integer_edges);
}

void edge_store(bk_dtype dtype, int edge, void *data, int64_t index) {
    int at = edge / 2, common = COUNT_OF(float_edges);
    if (dtype_is_float(dtype)) {
        const double *own = dtype == BK_F32 ? f32_edges : f64_edges;
        double value = at < common ? float_edges[at] : own[at - common];
        store_float(dtype, edge % 2 ? -value : value, data, index);
    } else {
        store_bits(dtype, edge % 2 ? ~integer_edges[at] : integer_edges[at], data, index);
    }
}

static double sample_float(SampleKind kind, Dice *dice) {
    double fraction = dice_fraction(dice), sign = dice_chance(dice, 50) ? -1 : 1;
    switch (kind) {
    case SAMPLE_POSITIVE:
        return 1 + sign * fraction / 16;
    case SAMPLE_TIES:
        return sign * dice_below(dice, 3);
    case SAMPLE_SCALED:
        return sign * ldexp(1 + fraction, dice_below(dice, 96) - 30);
    default:
        return sign * fraction * 4;
    }
}

static uint64_t sample_integer(SampleKind kind, bool is_signed, Dice *dice) {
    uint64_t bits = dice_bits(dice);
    switch (kind) {
    case SAMPLE_POSITIVE:
        return bits % 8 | 1;
    case SAMPLE_TIES:
        return bits % 4;
    case SAMPLE_SCALED:
        bits >>= dice_below(dice, 64);
        return dice_chance(dice, 50) ? ~bits : bits;
    default:
        return is_signed ? bits % 201 - 100 : bits % 101;
    }
}

void sample_store(bk_dtype dtype, SampleKind kind, Dice *dice, void *data, int64_t index) {
    /* Spikes thin out, so that long rows have some but not all rows have one. */
    bool is_spike = kind == SAMPLE_SPIKED && dice_between(dice, 0, 8 + index / 2) == 0;
    if (kind == SAMPLE_EDGES || is_spike)
        edge_store(dtype, dice_below(dice, edge_count(dtype)), data, index);
    else if (kind == SAMPLE_BITS)
        store_bits(dtype, dice_bits(dice), data, index);
    else if (dtype_is_float(dtype))
        store_float(dtype, sample_float(kind, dice), data, index);
    else
        store_bits(dtype, sample_integer(kind, dtype_is_signed(dtype), dice), data, index);
}

static bk_array upload_and_free(bk_context cx, bk_dtype dtype, bk_shape shape, void *data) {
    bk_array array = bk_from(cx, dtype, shape, data);
    free(data);
    return array;
}

bk_array sample_array(bk_context cx, bk_dtype dtype, bk_shape shape, SampleKind kind,
                      uint64_t seed) {
    Dice dice = dice_for(seed, 0);
    int64_t count = shape_count(&shape);
    void *data = must_allocate((size_t)count, dtype_size(dtype));
    for (int64_t i = 0; i < count; i++)
        sample_store(dtype, kind, &dice, data, i);
    return upload_and_free(cx, dtype, shape, data);
}

bk_array sample_integers(bk_context cx, bk_dtype dtype, bk_shape shape, int64_t low, int64_t high,
                         uint64_t seed) {
    Dice dice = dice_for(seed, 0);
    int64_t count = shape_count(&shape);
    void *data = must_allocate((size_t)count, dtype_size(dtype));
    for (int64_t i = 0; i < count; i++)
        store_bits(dtype, (uint64_t)dice_between(&dice, low, high), data, i);
    return upload_and_free(cx, dtype, shape, data);
}

bk_array sample_sparse(bk_context cx, bk_dtype dtype, int64_t rows, int64_t columns,
                       int64_t entries, uint64_t seed) {
    Dice dice = dice_for(seed, 0);
    int64_t count = rows > 0 && columns > 0 ? entries : 0;
    int32_t *row_of = must_allocate((size_t)count, sizeof *row_of);
    int32_t *column_of = must_allocate((size_t)count, sizeof *column_of);
    void *values = must_allocate((size_t)count, dtype_size(dtype));
    bool is_banded = dice_chance(&dice, 35), has_long_rows = dice_chance(&dice, 40);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = is_banded ? i % rows : dice_between(&dice, 0, rows - 1);
        int64_t column = is_banded ? row + i / rows : dice_between(&dice, 0, columns - 1);
        if (has_long_rows && dice_chance(&dice, 50))
            row = (rows - 1) >> dice_below(&dice, 3);
        row_of[i] = (int32_t)row;
        column_of[i] = (int32_t)(column % columns);
        sample_store(dtype, SAMPLE_MODERATE, &dice, values, i);
    }
    bk_array matrix =
        bk_sparse_from_triplets(cx, dtype, rows, columns, count, row_of, column_of, values);
    free(row_of);
    free(column_of);
    free(values);
    return matrix;
}
