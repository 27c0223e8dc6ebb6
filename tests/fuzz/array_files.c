#include <string.h>

#include "fuzzing.h"

/* The text formats have few types, so the values are compared as f64. */
static uint64_t hash_of_values(bk_array x) {
    return bk_hash(bk_cast(bk_flatten(bk_is_sparse(x) ? bk_to_dense(x) : x), BK_F64));
}

static void check_round_trip(bk_context cx, bk_array x, const char *saved_name) {
    TestPath saved = path_in(scratch_folder(), saved_name);
    uint64_t hash = hash_of_values(x);
    if (bk_save(x, saved.text) == BK_OK) {
        bk_array again = bk_load(cx, saved.text);
        bk_shape before = bk_shape_of(x), after = bk_shape_of(again);
        size_t bytes = (size_t)before.rank * sizeof *before.dims;
        REQUIRE((before.rank == after.rank && memcmp(before.dims, after.dims, bytes) == 0 &&
                 hash_of_values(again) == hash) ||
                bk_check(cx) != BK_OK);
    }
    REQUIRE(bk_check(cx) == BK_OK || bk_check(cx) == BK_ERROR_MEMORY);
}

void check_array_file(const uint8_t *data, size_t size, const char *saved_name) {
    TestPath path = write_test_file(scratch_folder(), "input", data, size);
    bk_context cx = open_quietly();
    bk_array x = bk_load(cx, path.text);
    bk_error error;
    bk_status status = bk_take_error(cx, &error);
    if (status == BK_OK)
        check_round_trip(cx, x, bk_is_sparse(x) || bk_rank(x) <= 2 ? saved_name : "saved.npy");
    else if (status != BK_ERROR_MEMORY)
        REQUIRE(status == BK_ERROR_INPUT && strstr(error.message, path.text));
    bk_close(cx);
}
