#include "base/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/fp_mode.h"
#include "base/numbers.h"

__extension__ typedef unsigned __int128 UnsignedWide;

enum {
    LITERAL_LONGEST = 1 << 24, /* more than a formula or a command line holds */
    EXPONENT_LIMIT = 1 << 27,  /* past every double, whatever the digits */
    EXACT_TENS = 22,           /* 10^22 is the last power of ten that is a double */
    WORD_FIVES = 27            /* 5^27 is the last power of five under 2^63 */
};

/* A number taken apart. Unless it is truncated or hexadecimal, its magnitude is `leading` times
 * 10^`exponent`. */
typedef struct {
    bool negative, truncated, is_hex, has_point;
    uint64_t leading;
    int exponent;
    const char *digits, *digits_end; /* with the point, if there is one */
    int digits_exponent; /* of the last of these digits: of 10, or of 2 if hexadecimal */
} Decimal;

/* Or -1. */
static int hex_value(char c) {
    int letter = ascii_lower(c);
    if (letter >= 'a' && letter <= 'f')
        return letter - 'a' + 10;
    return ascii_is_digit(c) ? c - '0' : -1;
}

/* What one digit's place adds to the exponent. */
static int place_of(const Decimal *number) {
    return number->is_hex ? 4 : 1;
}

static const char *skip_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    return at + (*negative || (at < end && *at == '+'));
}

static const char *scan_digits(const char *at, const char *end, Decimal *number) {
    if (number->is_hex) {
        while (at < end && hex_value(*at) >= 0)
            at++;
        return at;
    }
    uint64_t leading = number->leading;
    for (; at < end && ascii_is_digit(*at); at++) {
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

/* From `digits` up to any exponent. False if there is no digit. */
static inline bool scan_significand(const char *end, Decimal *number) {
    const char *point = scan_digits(number->digits, end, number);
    number->has_point = point < end && *point == '.';
    number->digits_end = number->has_point ? scan_digits(point + 1, end, number) : point;
    int fraction = (int)(number->digits_end - point) - number->has_point;
    number->digits_exponent = -fraction * place_of(number);
    number->exponent += number->digits_exponent;
    return point > number->digits || fraction > 0;
}

/* From after the exponent's letter. Returns its end, or NULL if it has no digit. */
static inline const char *scan_exponent(const char *at, const char *end, Decimal *number) {
    bool negative;
    int size = 0;
    const char *first = at = skip_sign(at, end, &negative);
    for (; at < end && ascii_is_digit(*at); at++)
        size = (int)min_i64(size * 10 + (*at - '0'), EXPONENT_LIMIT);
    number->digits_exponent += negative ? -size : size;
    number->exponent += negative ? -size : size;
    return at > first ? at : NULL;
}

/* Fortran leaves the letter out of an exponent of three digits, but never the point before it. */
static bool scan_datum(const char *text, size_t length, Decimal *number) {
    const char *end = text + length;
    *number = (Decimal){0};
    number->digits = skip_sign(text, end, &number->negative);
    if (length > DECIMAL_LONGEST || !scan_significand(end, number))
        return false;
    const char *at = number->digits_end;
    if (at == end)
        return true;
    int letter = *at | 0x20;
    bool has_letter = letter == 'e' || letter == 'd' || letter == 'q';
    return (has_letter || number->has_point) && scan_exponent(at + has_letter, end, number) == end;
}

/* Returns its end, or that of the digits if none follows them. */
static const char *scan_c_exponent(const char *end, Decimal *number) {
    const char *at = number->digits_end;
    bool has_letter = at < end && ascii_lower(*at) == (number->is_hex ? 'p' : 'e');
    const char *exponent_end = has_letter ? scan_exponent(at + 1, end, number) : NULL;
    return exponent_end ? exponent_end : at;
}

/* Returns the literal's end, which is `text` if there is none. */
static const char *scan_literal(const char *text, const char *end, Decimal *number) {
    bool negative;
    const char *start = skip_sign(text, end, &negative);
    if (ascii_starts_with(start, (size_t)(end - start), "0x")) {
        *number = (Decimal){.negative = negative, .is_hex = true, .digits = start + 2};
        if (scan_significand(end, number))
            return scan_c_exponent(end, number);
    }
    *number = (Decimal){.negative = negative, .digits = start};
    return scan_significand(end, number) ? scan_c_exponent(end, number) : text;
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
        return ldexp((double)((UnsignedWide)digits * fives), exponent);
    int shift = __builtin_clzll(digits) + 62 - __builtin_clzll(fives);
    UnsignedWide dividend = (UnsignedWide)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / fives); /* of 62 or 63 bits */
    bool inexact = (UnsignedWide)quotient * fives != dividend;
    return ldexp((double)(quotient | inexact), exponent - shift);
}

/* Without a decimal point, strtod reads alike in every locale. Of the digits that do not fit, all
 * that matters is whether any is not 0. */
static double round_with_strtod(const Decimal *number) {
    enum { EXPONENT_SIZE = sizeof "e-2147483648" };
    char text[sizeof "0x0" + DECIMAL_LONGEST + EXPONENT_SIZE];
    char *first = stpcpy(text, number->is_hex ? "0x0" : "0"), *to = first;
    int exponent = number->digits_exponent;
    for (const char *at = number->digits; at < number->digits_end; at++) {
        if (*at == '.' || (*at == '0' && to == first))
            continue;
        if (to < first + DECIMAL_LONGEST) {
            *to++ = *at;
            continue;
        }
        exponent += place_of(number);
        if (*at != '0')
            to[-1] = '1';
    }
    snprintf(to, EXPONENT_SIZE, "%c%d", number->is_hex ? 'p' : 'e', exponent);
    return strtod(text, NULL);
}

static inline double magnitude_of(const Decimal *number) {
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

static Wide integer_of(const Decimal *number) {
    Wide value = 0;
    for (const char *at = number->digits; at < number->digits_end && value >> 65 == 0; at++)
        value = value * (number->is_hex ? 16 : 10) + hex_value(*at);
    return value;
}

size_t decimal_read_literal(const char *text, size_t length, Literal *literal) {
    FpMode callers = fp_mode_enter();
    Decimal number;
    const char *end =
        scan_literal(text, text + (length < LITERAL_LONGEST ? length : LITERAL_LONGEST), &number);
    double magnitude = number.is_hex ? round_with_strtod(&number) : magnitude_of(&number);
    literal->real = number.negative ? -magnitude : magnitude;
    literal->is_integer = !number.has_point && end == number.digits_end;
    literal->magnitude = literal->is_integer ? integer_of(&number) : 0;
    fp_mode_leave(callers);
    return (size_t)(end - text);
}

bool decimal_parse_int(const char *text, int least, int most, int *value) {
    size_t length = strspn(text, "+-0123456789");
    WholeNumber whole;
    if (text[length] || decimal_parse_whole(text, length, &whole) != DECIMAL_OK)
        return false;
    Wide number = whole.negative ? -(Wide)whole.magnitude : whole.magnitude;
    if (number < least || number > most)
        return false;
    *value = (int)number;
    return true;
}

DecimalStatus decimal_parse_real(const char *text, size_t length, double *value) {
    Decimal number;
    bool is_numeral = scan_datum(text, length, &number);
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
    if (!scan_datum(text, length, &number))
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
