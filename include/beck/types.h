/* The value types that the rest of the API is written in. */
#ifndef BECK_TYPES_H
#define BECK_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BK_API extern "C" __attribute__((visibility("default")))
#else
#define BK_API __attribute__((visibility("default")))
#endif

#define BK_MAX_RANK 8
#define BK_MESSAGE_SIZE 1024

/* Handles. Each is a checked id: using one after its release is a reported error. */
typedef struct bk_context {
    uint64_t id;
} bk_context;

/* The owner of the arrays made while it is the innermost. */
typedef struct bk_scope {
    uint64_t id;
} bk_scope;

/* An immutable value, which may not have been computed yet. */
typedef struct bk_array {
    uint64_t id;
} bk_array;

/* Element types. A bool is one byte that holds 0 or 1. */
typedef enum bk_dtype { BK_BOOL, BK_U8, BK_I32, BK_U32, BK_I64, BK_U64, BK_F32, BK_F64 } bk_dtype;

/* The kinds of error. */
typedef enum bk_status {
    BK_OK,
    BK_ERROR_ARGUMENT, /* a value that the operation cannot take */
    BK_ERROR_SHAPE,
    BK_ERROR_TYPE,
    BK_ERROR_HANDLE, /* released, of another context, or the result of a failed operation */
    BK_ERROR_INDEX,  /* a gather or scatter index out of range */
    BK_ERROR_MEMORY,
    BK_ERROR_DEVICE, /* missing, unable to do this work, or lost */
    BK_ERROR_COMPILE,
    BK_ERROR_INPUT,     /* a file or formula that cannot be read */
    BK_ERROR_OUTPUT,    /* a file that cannot be written */
    BK_ERROR_NUMERICAL, /* a solver met a system it cannot solve */
    BK_ERROR_VERIFY     /* a device gave other bits than the interpreter */
} bk_status;

/* An error, with a message that names its cause. */
typedef struct bk_error {
    bk_status status;
    char message[BK_MESSAGE_SIZE];
} bk_error;

/* Extents in row-major order: the last varies fastest. */
typedef struct bk_shape {
    int rank;
    int64_t dims[BK_MAX_RANK];
} bk_shape;

/* Which member of an operand is in use. */
typedef enum bk_operand_kind {
    BK_OPERAND_ARRAY,
    BK_OPERAND_BOOL,
    BK_OPERAND_SIGNED,
    BK_OPERAND_UNSIGNED,
    BK_OPERAND_FLOAT
} bk_operand_kind;

/* An array or a C scalar. BK_OPERAND makes one from either. */
typedef struct bk_operand {
    bk_operand_kind kind;
    union {
        bk_array array;
        int64_t i;
        uint64_t u; /* also a bool */
        double f;
    } as;
} bk_operand;

/* "f32", "bool" and so on, or NULL for a number that is no element type. */
BK_API const char *bk_dtype_name(bk_dtype dtype);
/* Bytes per element, or 0 for a number that is no element type. */
BK_API size_t bk_dtype_size(bk_dtype dtype);

#include "beck/macros.h"

#endif
