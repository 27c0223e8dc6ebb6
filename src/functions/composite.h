/*
 * One call of a function that is composed of public operations. Its steps go on with poison after
 * an error, like any program's, and a scope releases all but the result.
 *
 *     bk_array bk_rms_at(const char *site, bk_array x) {
 *         Composite call = composite_of(site, "rms", BK_LIST(bk_array, x));
 *         return composite_finish(call, bk_sqrt(bk_mean(bk_mul(x, x))));
 *     }
 */
#pragma once

#include "base/error.h"
#include "base/fp_mode.h"

#include "beck/beck.h"

/* The public macros name the caller's line, wherever there is a `call`. */
#undef BK_HERE
#define BK_HERE (call.site)

typedef struct {
    const char *site, *name;
    bk_context cx;
    bk_scope scope;
    FpMode mode; /* the caller's, which must not reach the arithmetic on the host */
} Composite;

Composite composite_in(const char *site, const char *name, bk_context cx);
/* In the context of the first array. Any that is not live is an error, which a question such as
 * bk_rank would report without the site. */
Composite composite_of(const char *site, const char *name, int count, const bk_array *arrays);

static inline bool composite_failed(Composite call) {
    return bk_check(call.cx) != BK_OK;
}

/* Reports a cause after the site and the function's name, unless an error is held. Gives poison. */
#define REFUSE(call, ...) refuse_at((call).site, (call).name, (call).cx, __VA_ARGS__)
bk_array refuse_at(const char *site, const char *name, bk_context cx, bk_status status,
                   const char *format, ...) PRINTF_LIKE(5);

/* The result of a call that has failed already. */
static inline bk_array composite_poison(Composite call) {
    return REFUSE(call, BK_ERROR_HANDLE, "a step has failed");
}

/* Whether a count and a pointer are a list, and no error is held. `what` is a plural. */
bool composite_check_list(Composite call, int count, const void *items, const char *what);

/* A new handle, for a result that may be an operand unchanged. */
static inline bk_array composite_copy(Composite call, bk_array x) {
    return bk_cast(x, bk_dtype_of(x));
}

bk_array composite_finish(Composite call, bk_array result);
/* For several results, which are all poison after an error. */
bk_status composite_finish_many(Composite call, int count, bk_array *results);
