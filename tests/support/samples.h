/* Repeatable test data of every type. */
#pragma once

#include "beck/beck.h"
#include "support/dice.h"

typedef enum {
    SAMPLE_MODERATE, /* floats within 4 of zero and integers within 100: sums stay finite */
    SAMPLE_POSITIVE, /* floats near 1 and odd integers: products stay informative */
    SAMPLE_TIES,     /* a few small whole numbers, and both zeros */
    SAMPLE_SPIKED,   /* moderate, with an edge value here and there */
    SAMPLE_EDGES,
    SAMPLE_SCALED, /* magnitudes spread evenly over the powers of two that 64 bits span */
    SAMPLE_BITS,   /* any bit pattern */
    SAMPLE_KINDS
} SampleKind;

/* The values at which arithmetic, rounding and conversions change their behaviour. */
int edge_count(bk_dtype dtype);
void edge_store(bk_dtype dtype, int edge, void *data, int64_t index);
void sample_store(bk_dtype dtype, SampleKind kind, Dice *dice, void *data, int64_t index);

bk_array sample_array(bk_context cx, bk_dtype dtype, bk_shape shape, SampleKind kind,
                      uint64_t seed);
/* From `low` to `high`, both included, wrapped to the type. */
bk_array sample_integers(bk_context cx, bk_dtype dtype, bk_shape shape, int64_t low, int64_t high,
                         uint64_t seed);
/* A sparse matrix with at most that many entries: banded, scattered, or with a few long rows. */
bk_array sample_sparse(bk_context cx, bk_dtype dtype, int64_t rows, int64_t columns,
                       int64_t entries, uint64_t seed);
