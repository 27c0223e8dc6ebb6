/* Assertions about arrays and contexts. Comparisons are bit for bit, with all NaNs alike. */
#pragma once

#include "support/framework.h"
#include "support/host_array.h"

enum { MAX_RESULTS = 256 };

/* Two arrays, of any contexts, have one type, one shape and the same bits. */
#define assert_same_array(actual, expected) check_same_array(__FILE__, __LINE__, actual, expected)
void check_same_array(const char *file, int line, bk_array actual, bk_array expected);

/* Records work in `cx`, lists the results and returns their number. */
typedef int (*Computation)(bk_context cx, const void *input, bk_array results[MAX_RESULTS]);

/* The results, read together, equal those of the same computation on ref. */
#define assert_matches_ref(cx, computation, input) \
    check_matches_ref(__FILE__, __LINE__, cx, computation, input)
void check_matches_ref(const char *file, int line, bk_context cx, Computation computation,
                       const void *input);

/* `x` has exactly the listed elements, of a C type: assert_elements(x, float, 1, -0.0F, NAN). */
#define assert_elements(x, type, ...)                                  \
    check_elements(__FILE__, __LINE__, x, (const type[]){__VA_ARGS__}, \
                   sizeof((const type[]){__VA_ARGS__}))
/* The same, for elements in memory. */
#define assert_data(x, data, bytes) check_elements(__FILE__, __LINE__, x, data, bytes)
void check_elements(const char *file, int line, bk_array x, const void *expected, size_t bytes);

#define assert_shape(x, shape) check_shape(__FILE__, __LINE__, x, BK_ITEMS(bk_shape, shape))
void check_shape(const char *file, int line, bk_array x, const bk_shape *expected);

#define assert_no_error(cx) check_error(__FILE__, __LINE__, cx, BK_OK, "")
/* The context holds an error with this status and with `words` in its message. Clears it. */
#define assert_error(cx, status, words) check_error(__FILE__, __LINE__, cx, status, words)
void check_error(const char *file, int line, bk_context cx, bk_status status, const char *words);

bk_stats stats_of(bk_context cx);
