#include "io/text/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

__extension__ typedef unsigned __int128 Wide;

enum {
    EXPONENT_LIMIT = 100000, /* past every double, whatever the digits */
    EXACT_TENS = 22,         /* 10^22 is the last power of ten that is a double */
    WORD_FIVES = 27          /* 5^27 is the last power of five under 2^63 */
};

/* A number taken apart. Unless truncated, its magnitude is `leading` times 10^`exponent`. */
typedef struct {
    bool negative, truncated;
    uint64_t leading;
    int exponent;
    const char *digits, *digits_end; /* with the point, if there is one */
    int digits_exponent;             /* of the last of these digits */
} Decimal;

bool ascii_matches(const char *text, size_t length, const char *lower_case) {
    for (size_t i = 0; i < length; i++) {
        int letter = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i];
        if (!lower_case[i] || letter != lower_case[i])
            return false;
    }
    return !lower_case[length];
}

bool ascii_ends_with(const char *text, size_t length, const char *lower_case) {
    size_t ending = strlen(lower_case);
    return length >= ending && ascii_matches(text + length - ending, ending, lower_case);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at + (*negative || (at < end && *at == '+'));
}

static const char *scan_digits(const char *at, const char *end, Decimal *number) {
    uint64_t leading = number->leading;
    for (; at < end && is_digit(*at); at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (leading < UINT64_MAX / 10 ||
            (leading == UINT64_MAX / 10 && digit <= UINT64_MAX % 10 && !number->exponent)) {
            leading = leading * 10 + digit;
        } else {
            number->truncated |= digit != 0;
            number->exponent++;
        }
    }
    number->leading = leading;
    return at;
}

/* Fortran leaves the letter out of an exponent of three digits, but never the point before it. */
static bool scan_exponent(const char *at, const char *end, bool has_point, int *exponent) {
    *exponent = 0;
    if (at == end)
        return true;
    int letter = *at | 0x20;
    if (letter == 'e' || letter == 'd' || letter == 'q')
        at++;
    else if (!has_point)
        return false;
    bool negative;
    const char *first = at = skip_sign(at, end, &negative);
    for (; at < end && is_digit(*at); at++)
        *exponent = (int)min_i64(*exponent * 10 + (*at - '0'), EXPONENT_LIMIT);
    *exponent = negative ? -*exponent : *exponent;
    return at == end && at > first;
}

static bool scan(const char *text, size_t length, Decimal *number) {
    const char *end = text + length;
    *number = (Decimal){0};
    number->digits = skip_sign(text, end, &number->negative);
    if (length > DECIMAL_LONGEST)
        return false;
    const char *point = scan_digits(number->digits, end, number);
    bool has_point = point < end && *point == '.';
    number->digits_end = has_point ? scan_digits(point + 1, end, number) : point;
    if (number->digits_end - number->digits == has_point ||
        !scan_exponent(number->digits_end, end, has_point, &number->digits_exponent))
        return false;
    number->digits_exponent -= (int)(number->digits_end - point) - has_point;
    number->exponent += number->digits_exponent;
    return true;
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t base = 5; exponent; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

/* As 10^e is 5^e 2^e, integers give the value exactly, or enough of it to round once. */
static double round_with_integers(uint64_t digits, int exponent) {
    uint64_t fives = power_of_five(abs(exponent));
    if (exponent >= 0)
        return ldexp((double)((Wide)digits * fives), exponent);
    int shift = __builtin_clzll(digits) + 62 - __builtin_clzll(fives);
    Wide dividend = (Wide)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / fives); /* of 62 or 63 bits */
    bool inexact = (Wide)quotient * fives != dividend;
    return ldexp((double)(quotient | inexact), exponent - shift);
}

/* Without a decimal point, strtod reads alike in every locale. */
static double round_with_strtod(const Decimal *number) {
    char text[DECIMAL_LONGEST + 16];
    size_t length = 0;
    for (const char *at = number->digits; at < number->digits_end; at++)
        if (is_digit(*at))
            text[length++] = *at;
    snprintf(text + length, sizeof text - length, "e%d", number->digits_exponent);
    return strtod(text, NULL);
}

static double magnitude_of(const Decimal *number) {
    static const double tens[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int exponent = number->exponent;
    if (number->leading == 0)
        return 0;
    if (number->truncated || abs(exponent) > WORD_FIVES)
        return round_with_strtod(number);
    if (number->leading > UINT64_C(1) << 53 || abs(exponent) > EXACT_TENS)
        return round_with_integers(number->leading, exponent);
    double digits = (double)number->leading;
    return exponent < 0 ? digits / tens[-exponent] : digits * tens[exponent];
}

DecimalStatus decimal_parse_real(const char *text, size_t length, double *value) {
    Decimal number;
    bool is_numeral = scan(text, length, &number);
    const char *name = number.digits;
    length -= (size_t)(name - text);
    if (is_numeral)
        *value = magnitude_of(&number);
    else if (ascii_matches(name, length, "inf") || ascii_matches(name, length, "infinity"))
        *value = INFINITY;
    else if (ascii_matches(name, length, "nan") || ascii_matches(name, length, "nan(ind)"))
        *value = NAN;
    else
        return DECIMAL_MALFORMED;
    if (number.negative && !isnan(*value))
        *value = -*value;
    return is_numeral && isinf(*value) ? DECIMAL_TOO_LARGE : DECIMAL_OK;
}

DecimalStatus decimal_parse_whole(const char *text, size_t length, WholeNumber *value) {
    Decimal number;
    if (!scan(text, length, &number))
        return DECIMAL_MALFORMED;
    if (number.truncated)
        return number.exponent > 0 ? DECIMAL_TOO_LARGE : DECIMAL_FRACTION;
    uint64_t magnitude = number.leading;
    for (int i = number.exponent; i > 0 && magnitude; i--)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude))
            return DECIMAL_TOO_LARGE;
    for (int i = number.exponent; i < 0 && magnitude; i++, magnitude /= 10)
        if (magnitude % 10)
            return DECIMAL_FRACTION;
    *value = (WholeNumber){number.negative && magnitude, magnitude};
    return DECIMAL_OK;
}

bool whole_to_real(WholeNumber whole, double *value) {
    double magnitude = (double)whole.magnitude;
    *value = whole.negative ? -magnitude : magnitude;
    return magnitude < 0x1p64 && (uint64_t)magnitude == whole.magnitude;
}

/* As %.*g, with a point in place of the bytes that the locale uses for one. */
static size_t format_digits(double value, int digits, char text[DECIMAL_TEXT_SIZE]) {
    snprintf(text, DECIMAL_TEXT_SIZE, "%.*g", digits, value);
    char *point = text + strspn(text, "0123456789e+-");
    if (*point) {
        const char *fraction = point + strcspn(point, "0123456789");
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return strlen(text);
}

size_t decimal_format(double value, char text[DECIMAL_TEXT_SIZE]) {
    if (!isfinite(value)) {
        const char *infinity = value < 0 ? "-inf" : "inf";
        return (size_t)snprintf(text, DECIMAL_TEXT_SIZE, "%s", isnan(value) ? "nan" : infinity);
    }
    for (int digits = 15; digits < 17; digits++) {
        size_t length = format_digits(value, digits, text);
        double back;
        if (decimal_parse_real(text, length, &back) == DECIMAL_OK && back == value)
            return length;
    }
    return format_digits(value, 17, text);
}
