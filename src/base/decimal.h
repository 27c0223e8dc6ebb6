/* Numbers as text, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/wide.h"

enum {
    DECIMAL_LONGEST = 2048, /* characters of a number; every double can be written out in full */
    DECIMAL_TEXT_SIZE = 40
};

/* What people type: formulas, options and settings. These work in any floating-point mode. */

/* A number as C spells it, in base 10 or 16, with a sign or none and without a suffix. */
typedef struct {
    double real;     /* the nearest double, or an infinity */
    bool is_integer; /* it has no point and no exponent */
    Wide magnitude;  /* of an integer: exact up to 2^64, and otherwise above that */
} Literal;

/* Reads the literal that a text starts with. Returns its length, which is 0 if there is none. */
size_t decimal_read_literal(const char *text, size_t length, Literal *literal);

/* Takes a sign or none, and digits. Leaves `value` alone unless the number is within the bounds. */
bool decimal_parse_int(const char *text, int least, int most, int *value);

/* What files of data hold. Call these in the default floating-point mode. */

typedef enum { DECIMAL_OK, DECIMAL_MALFORMED, DECIMAL_TOO_LARGE, DECIMAL_FRACTION } DecimalStatus;

/* The nearest double. Takes C's decimal forms, inf and nan, and Fortran's 1.5D+3 and 1.5-300. */
DecimalStatus decimal_parse_real(const char *text, size_t length, double *value);

/* A whole number, exactly, in any of those forms. */
typedef struct {
    bool negative;
    uint64_t magnitude;
} WholeNumber;

DecimalStatus decimal_parse_whole(const char *text, size_t length, WholeNumber *value);

/* The nearest double, and whether that is the number itself. */
bool whole_to_real(WholeNumber whole, double *value);

/* Writes a short text that reads back as the same double, and returns its length. */
size_t decimal_format(double value, char text[DECIMAL_TEXT_SIZE]);
