/* The numbers, JSON strings and near words that formulas, settings and the tool all share. */
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/edit_distance.h"
#include "base/numbers.h"
#include "os/json_list.h"
#include "support/dice.h"
#include "support/locales.h"
#include "support/support.h"

static Literal whole_literal(const char *text) {
    Literal literal;
    assert_int_equal(decimal_read_literal(text, strlen(text), &literal), strlen(text));
    return literal;
}

static void literals_end_and_round_as_with_strtod(void **state) {
    (void)state;
    static const char alphabet[] = "00112345678999..eEpPxXadf+-";
    Dice dice = {1};
    for (int trial = 0; trial < 100000; trial++) {
        char text[32] = "0x", *end;
        int length = dice_below(&dice, 30);
        for (int i = trial % 4 ? 0 : 2; i < length; i++)
            text[i] =
                alphabet[dice_below(&dice, dice_chance(&dice, 50) ? 14 : (int)strlen(alphabet))];
        double expected = strtod(text, &end);
        Literal literal;
        size_t taken = decimal_read_literal(text, strlen(text), &literal);
        if (taken != (size_t)(end - text) || (taken && literal.real != expected))
            fail_with("%s: %zu characters gave %a", text, taken, literal.real);
    }
}

static void every_digit_of_a_long_literal_counts(void **state) {
    (void)state;
    enum { ZEROS = 3 * DECIMAL_LONGEST };
    static char text[ZEROS + 64];
    snprintf(text, sizeof text, "9007199254740993.%0*d", ZEROS, 0);
    assert_true(whole_literal(text).real == 0x1p53);
    snprintf(text, sizeof text, "9007199254740993.%0*d", ZEROS, 1);
    assert_true(whole_literal(text).real == 0x1p53 + 2);
    snprintf(text, sizeof text, "0x20000000000001.%0*d", ZEROS, 1);
    assert_true(whole_literal(text).real == 0x1p53 + 2);
    snprintf(text, sizeof text, "0.%0*de%d", ZEROS, 7, ZEROS + 40);
    assert_true(whole_literal(text).real == 7e40);
    assert_true(isinf(whole_literal("1e99999999999999999999").real));
}

static void integer_literals_are_exact(void **state) {
    (void)state;
    Wide limit = (Wide)1 << 64;
    assert_true(whole_literal("18446744073709551616").magnitude == limit);
    assert_true(whole_literal("0xFFFFffffFFFFfffe").magnitude == limit - 2);
    assert_true(whole_literal("0x1000000000000000000000000000000000000").magnitude > limit);
    assert_true(whole_literal("0x1e3").is_integer);
    assert_false(whole_literal("1e3").is_integer || whole_literal("1.").is_integer);
}

static void literals_ignore_the_rounding_mode_and_the_locale(void **state) {
    (void)state;
    use_decimal_comma();
    fesetround(FE_UPWARD);
    Literal plain = whole_literal("0.3"), tiny = whole_literal("0.3e-99");
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    setlocale(LC_NUMERIC, "C");
    assert_int_equal(mode, FE_UPWARD);
    assert_true(plain.real == 0.3 && tiny.real == 0.3e-99);
}

static void ints_are_digits_within_bounds(void **state) {
    (void)state;
    int value = 0;
    assert_true(decimal_parse_int("+009", -9, 9, &value) && value == 9);
    assert_true(decimal_parse_int("-9", -9, 9, &value) && value == -9);
    static const char *const refused[] = {"",    "-",   "10",  "-10", "1.0",       "1e0",
                                          "0x1", "1-0", "--1", " 1",  "4294967297"};
    for (int i = 0; i < COUNT_OF(refused); i++)
        assert_false(decimal_parse_int(refused[i], -9, 9, &value));
    assert_int_equal(value, -9);
}

static void json_keeps_only_sound_utf8(void **state) {
    (void)state;
    assert_string_equal(json_quote("\xC3\xA9\xF0\x9F\x8C\x8A").text,
                        "\"\xC3\xA9\xF0\x9F\x8C\x8A\"");
    assert_string_equal(json_quote("\xC0\x80\xE2\x82").text, "\"\\ufffd\\ufffd\\ufffd\\ufffd\"");
}

static void each_edit_counts_once(void **state) {
    (void)state;
    assert_int_equal(edit_distance("kitten", 6, "sitting", 7), 3);
    assert_int_equal(edit_distance("SQTR", 4, "sqrt", 4), 1);
    char longer[EDIT_LONGEST + 1] = "";
    assert_int_equal(edit_distance(longer, EDIT_LONGEST, "", 0), EDIT_LONGEST);
    assert_int_equal(edit_distance(longer, sizeof longer, "", 0), INT_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_end_and_round_as_with_strtod),
        cmocka_unit_test(every_digit_of_a_long_literal_counts),
        cmocka_unit_test(integer_literals_are_exact),
        cmocka_unit_test(literals_ignore_the_rounding_mode_and_the_locale),
        cmocka_unit_test(ints_are_digits_within_bounds),
        cmocka_unit_test(json_keeps_only_sound_utf8),
        cmocka_unit_test(each_edit_counts_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
