/*
 * Reading a kernel's parameters from its source, so that a launch is checked when it is recorded.
 * Drivers tell too little, and take a number for a pointer. What a macro or a typedef hides stays
 * unknown, and there the caller is trusted.
 */
#pragma once

#include "beck/kernels.h"

typedef enum { PARAMETER_UNKNOWN, PARAMETER_VALUE, PARAMETER_ARRAY, PARAMETER_LOCAL } ParameterKind;

typedef struct {
    ParameterKind kind;
    bk_dtype dtype; /* of the value or the elements, or the lanes of vector elements */
    int lanes;      /* that a vector element has room for, or 0 */
    bool has_dtype;
    bool is_read_only;
} Parameter;

typedef struct {
    bool is_known;
    int count; /* may be more than are listed */
    Parameter parameters[BK_KERNEL_MAX_ARGUMENTS];
} Signature;

Signature signature_read(const char *source, const char *name);
bool source_includes_files(const char *source);
bool is_identifier(const char *text);
