/*
 * Matrix Market as a header and a stream of entries. It stores nothing, so a reader may keep only
 * the rows it wants. Its messages leave the line to the caller.
 */
#pragma once

#include "io/text/scanner.h"

typedef enum { MTX_REAL, MTX_INTEGER, MTX_UNSIGNED, MTX_PATTERN } MtxField;
typedef enum { MTX_GENERAL, MTX_SYMMETRIC, MTX_SKEW } MtxSymmetry;

typedef struct {
    bool is_vector; /* by its banner, and then it has one column */
    bk_shape shape; /* of the array that it stands for */
    bool is_coordinate;
    MtxField field;
    MtxSymmetry symmetry;
    int64_t rows, columns;
    int64_t entries; /* listed in the file, without their mirror images */
} MtxHeader;

typedef struct {
    Scanner scanner;
    MtxHeader header;
    int64_t line; /* of what was parsed last */
    int64_t entries_read;
} MtxParser;

/* A real number in every file but an array of integers. */
typedef union {
    double real;
    uint64_t whole; /* in two's complement */
} MtxValue;

typedef struct {
    int64_t row, column; /* from 0; not set for an array, which goes down each column in turn */
    MtxValue value;
} MtxEntry;

/* The rank of a "matrix" without a note. Other programs write a vector as one column. */
static inline int mtx_plain_rank(int64_t rows, int64_t columns) {
    return columns == 1 && rows != 1 ? 1 : 2;
}

/* Whether a line is a banner, or was plainly meant as one. */
bool mtx_resembles_banner(Word line);

bool mtx_parse_header(MtxParser *parser, Input *input, bk_error *error);
/* Call once for each of the header's entries. */
bool mtx_parse_entry(MtxParser *parser, MtxEntry *entry, bk_error *error);
/* Checks that nothing follows them. */
bool mtx_parse_end(MtxParser *parser, bk_error *error);
