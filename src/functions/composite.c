#include "functions/composite.h"

#include <stdarg.h>

Composite composite_in(const char *site, const char *name, bk_context cx) {
    bk_scope scope = bk_enter(cx);
    return (Composite){site, name, cx, scope, fp_mode_enter()};
}

Composite composite_of(const char *site, const char *name, int count, const bk_array *arrays) {
    for (int i = 0; i < count; i++)
        if (!bk_is_valid(arrays[i]))
            return composite_in(site, name, bk_context_of(bk_cast_at(site, arrays[i], BK_BOOL)));
    return composite_in(site, name, bk_context_of(arrays[0]));
}

bk_array refuse_at(const char *site, const char *name, bk_context cx, bk_status status,
                   const char *format, ...) {
    bk_error cause;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, status, format, arguments);
    va_end(arguments);
    return bk_fail(cx, status, "%s%s%s: %s", site ? site : "", site ? ": " : "", name,
                   cause.message);
}

bool composite_check_list(Composite call, int count, const void *items, const char *what) {
    if (count < 0) {
        REFUSE(call, BK_ERROR_ARGUMENT, "the number of %s is %d", what, count);
        return false;
    }
    if (count > 0 && !items) {
        REFUSE(call, BK_ERROR_ARGUMENT, "the list of %s is NULL", what);
        return false;
    }
    return !composite_failed(call);
}

bk_array composite_finish(Composite call, bk_array result) {
    fp_mode_leave(call.mode);
    return bk_leave(call.scope, result);
}

bk_status composite_finish_many(Composite call, int count, bk_array *results) {
    bk_status status = bk_check(call.cx);
    for (int i = 0; status != BK_OK && i < count; i++)
        results[i] = composite_poison(call);
    fp_mode_leave(call.mode);
    bk_leave_at(call.site, call.scope, count, results);
    return status;
}
