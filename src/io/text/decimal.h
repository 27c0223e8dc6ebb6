/* Numbers as text, whatever the locale. Call these in the default floating-point mode. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DECIMAL_LONGEST = 2048, /* characters of a number; every double can be written out in full */
    DECIMAL_TEXT_SIZE = 40
};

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

/* Whether the text is `lower_case`, letter case aside. */
bool ascii_matches(const char *text, size_t length, const char *lower_case);
bool ascii_ends_with(const char *text, size_t length, const char *lower_case);
