/* The header of a .npy file: a Python dictionary that gives the type, the order and the shape. */
#pragma once

#include "io/stream/input.h"

/* An element type as NumPy spells it: "f8" has the kind 'f' and the size 8. */
typedef struct {
    char kind;
    uint8_t size;
    bk_dtype dtype; /* the narrowest that holds it exactly */
} NpyType;

typedef struct {
    NpyType type;
    bool is_big_endian;
    bool is_column_major;
    bk_shape shape;
} NpyHeader;

/* Reads from the signature up to the data. */
bool npy_parse_header(Input *input, NpyHeader *header, bk_error *error);

NpyType npy_type_of(bk_dtype dtype);
