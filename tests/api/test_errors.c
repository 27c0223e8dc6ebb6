/* Sticky errors, poison and handlers. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "support/support.h"

typedef struct {
    int calls;
    bk_error last;
} Witness;

static void witness(const bk_error *error, void *user) {
    Witness *seen = user;
    seen->calls++;
    seen->last = *error;
}

static void names_site_op_and_shapes(bk_context cx) {
    Witness seen = {0};
    bk_on_error(cx, witness, &seen);
    bk_array a = bk_ones(cx, BK_F32, BK_SHAPE(2, 3));
    bk_array b = bk_iota(cx, BK_I32, 4);
    const char *site = (bk_add(a, b), BK_HERE);
    char expected[BK_MESSAGE_SIZE];
    snprintf(expected, sizeof expected,
             "%s: add of f32 (2, 3), i32 (4): the shapes (2, 3) and (4) do not broadcast", site);
    assert_string_equal(seen.last.message, expected);
    assert_error(cx, BK_ERROR_SHAPE, expected);
}

static void the_first_error_sticks(bk_context cx) {
    Witness seen = {0};
    bk_on_error(cx, witness, &seen);
    bk_array x = bk_iota(cx, BK_I32, 3);
    bk_array one = bk_scalar(cx, BK_F64, 1);
    bk_array poison = bk_flip(x, 1);
    assert_false(bk_is_valid(poison));
    assert_false(bk_is_valid(bk_add(x, x)));
    assert_false(bk_is_valid(bk_cast(x, (bk_dtype)99)));

    int32_t out[3] = {7, 7, 7};
    assert_int_equal(bk_read(x, out, sizeof out), BK_ERROR_SHAPE);
    assert_int_equal(out[0], 7);
    assert_false(bk_true(one));
    assert_true(isnan(bk_value(one)));
    assert_int_equal(bk_integer(one), 0);
    assert_int_equal(bk_hash(one), 0);
    assert_int_equal(bk_sync(cx), BK_ERROR_SHAPE);
    assert_int_equal(bk_size(x), 3);
    assert_int_equal(bk_rank(poison), 0);
    assert_int_equal(seen.calls, 1);

    assert_error(cx, BK_ERROR_SHAPE, "has no axis 1");
    assert_elements(x, int32_t, 0, 1, 2);
    bk_neg(poison);
    assert_error(cx, BK_ERROR_HANDLE, "the result of an operation that failed");
}

static void closing_returns_the_error(bk_context cx) {
    (void)cx;
    bk_context other = open_ref();
    bk_fail(other, BK_ERROR_NUMERICAL, "pivot %d is zero", 3);
    assert_int_equal(bk_check(other), BK_ERROR_NUMERICAL);
    assert_int_equal(bk_close(other), BK_ERROR_NUMERICAL);
    assert_int_equal(bk_check(other), BK_ERROR_HANDLE);
}

static void a_missing_device_is_reported_to_the_chosen_handler(bk_context cx) {
    (void)cx;
    Witness seen = {0};
    bk_context other = bk_open("abacus");
    bk_on_error(other, witness, &seen);
    assert_false(bk_is_valid(bk_iota(other, BK_I32, 3)));
    assert_int_equal(seen.calls, 1);
    assert_error(other, BK_ERROR_DEVICE, "abacus");

    bk_iota(other, BK_I32, 3);
    assert_error(other, BK_ERROR_DEVICE, "has no device");
    assert_int_equal(bk_set(other, "device", "ref"), BK_OK);
    assert_elements(bk_iota(other, BK_I32, 2), int32_t, 0, 1);
    assert_int_equal(bk_close(other), BK_OK);
}

static void close_context(const bk_error *error, void *user) {
    assert_int_equal(bk_close(*(bk_context *)user), error->status);
}

static void a_handler_may_close_the_context(bk_context cx) {
    (void)cx;
    bk_context other = open_ref();
    bk_on_error(other, close_context, &other);
    bk_array x = bk_iota(other, BK_F32, 3);
    assert_false(bk_is_valid(bk_argmax(bk_slice(x, BK_RANGE(0, 0)))));
    assert_false(bk_is_valid(x));
}

static void a_bad_index_spoils_only_what_depends_on_it(bk_context cx) {
    bk_array x = bk_iota(cx, BK_F32, 4);
    bk_array indices = bk_iota(cx, BK_I32, 5);
    const char *site = NULL;
    bk_array taken = (site = BK_HERE, bk_take(x, indices, 0));
    bk_array total = bk_sum(taken);
    assert_no_error(cx);
    assert_true(isnan(bk_value(total)));
    assert_error(cx, BK_ERROR_INDEX, site);
    assert_elements(bk_add(x, 1), float, 1, 2, 3, 4);
    assert_true(isnan(bk_value(bk_max(taken))));
    assert_error(cx, BK_ERROR_INDEX, "out of range");
}

static void bad_settings_change_nothing(bk_context cx) {
    bk_error error;
    assert_int_not_equal(bk_configure("colour", "red", &error), BK_OK);
    assert_non_null(strstr(error.message, "colour"));
    assert_int_equal(bk_set(cx, "device", "abacus"), BK_ERROR_DEVICE);
    assert_error(cx, BK_ERROR_DEVICE, "abacus");
    assert_int_equal(bk_integer(bk_sum(bk_iota(cx, BK_I32, 4))), 6);
    assert_true(bk_launches_on(cx, "ref") > 0);
}

int main(void) {
    const DeviceTest tests[] = {
        ON_REF(names_site_op_and_shapes),
        ON_REF(the_first_error_sticks),
        ON_REF(closing_returns_the_error),
        ON_REF(a_missing_device_is_reported_to_the_chosen_handler),
        ON_REF(a_handler_may_close_the_context),
        ON_EACH_KIND(a_bad_index_spoils_only_what_depends_on_it),
        ON_REF(bad_settings_change_nothing),
    };
    return run_device_tests(tests);
}
