#include "support/checks.h"

#include "graph/shape.h"
#include "support/configs.h"

#include <stdio.h>
#include <string.h>

static void read_or_fail(const char *file, int line, int count, const bk_array *arrays,
                         HostArray *copies) {
    if (host_arrays_read(count, arrays, copies) == BK_OK)
        return;
    host_arrays_free(count, copies);
    bk_error error = {.message = "not a live array"};
    bk_take_error(bk_context_of(arrays[0]), &error);
    fail_at(file, line, "the read failed: %s", error.message);
}

void check_same_array(const char *file, int line, bk_array actual, bk_array expected) {
    HostArray copies[2];
    read_or_fail(file, line, 1, &actual, &copies[0]);
    read_or_fail(file, line, 1, &expected, &copies[1]);
    char how[DIFFERENCE_TEXT_SIZE];
    bool differ = host_arrays_differ(&copies[0], &copies[1], how);
    host_arrays_free(2, copies);
    if (differ)
        fail_at(file, line, "%s", how);
}

/* Only the results keep their handles, so that the rest may fuse. */
static int compute(const char *file, int line, bk_context cx, Computation computation,
                   const void *input, HostArray *copies) {
    bk_array results[MAX_RESULTS];
    bk_scope scope = bk_enter(cx);
    int count = computation(cx, input, results);
    check_error(file, line, cx, BK_OK, "");
    if (count < 1 || count > MAX_RESULTS)
        fail_at(file, line, "the computation has %d results", count);
    bk_keep_at(BK_HERE, scope, count, results);
    read_or_fail(file, line, count, results, copies);
    bk_discard(scope);
    return count;
}

void check_matches_ref(const char *file, int line, bk_context cx, Computation computation,
                       const void *input) {
    HostArray actual[MAX_RESULTS], expected[MAX_RESULTS];
    bk_context ref = open_ref();
    int count = compute(file, line, ref, computation, input, expected);
    bk_close(ref);
    if (compute(file, line, cx, computation, input, actual) != count)
        fail_at(file, line, "the computation has %d results only on ref", count);

    int differing = 0;
    for (int i = 0; i < count; i++) {
        char how[DIFFERENCE_TEXT_SIZE];
        if (host_arrays_differ(&actual[i], &expected[i], how)) {
            print_error("result %d: %s\n", i, how);
            differing++;
        }
    }
    host_arrays_free(count, actual);
    host_arrays_free(count, expected);
    if (differing > 0)
        fail_at(file, line, "%d of %d results differ from ref", differing, count);
}

void check_elements(const char *file, int line, bk_array x, const void *expected, size_t bytes) {
    HostArray actual;
    read_or_fail(file, line, 1, &x, &actual);
    HostArray wanted = actual;
    wanted.data = (void *)expected;
    size_t actual_bytes = (size_t)actual.count * bk_dtype_size(actual.dtype);
    char how[DIFFERENCE_TEXT_SIZE];
    snprintf(how, sizeof how, "it has %zu bytes of %s, not %zu", actual_bytes,
             bk_dtype_name(actual.dtype), bytes);
    bool differ = actual_bytes != bytes || host_arrays_differ(&actual, &wanted, how);
    host_arrays_free(1, &actual);
    if (differ)
        fail_at(file, line, "%s", how);
}

void check_shape(const char *file, int line, bk_array x, const bk_shape *expected) {
    if (!bk_is_valid(x))
        fail_at(file, line, "not a live array");
    bk_shape shape = bk_shape_of(x);
    if (!shape_equal(&shape, expected))
        fail_at(file, line, "the shape is %s, not %s", shape_text(&shape).text,
                shape_text(expected).text);
}

void check_error(const char *file, int line, bk_context cx, bk_status status, const char *words) {
    bk_error error = {0};
    bk_status held = bk_take_error(cx, &error);
    if (held != status)
        fail_at(file, line, "the status is %d, not %d: %s", held, status,
                held == BK_OK ? "no error" : error.message);
    if (!strstr(error.message, words))
        fail_at(file, line, "\"%s\" is not in the message: %s", words, error.message);
}

bk_stats stats_of(bk_context cx) {
    bk_stats stats = {0};
    bk_get_stats(cx, &stats);
    return stats;
}
