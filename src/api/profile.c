/* Explanations and the profile. */
#include "beck/profile.h"

#include "api/call.h"
#include "api/context.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/profiling/record.h"
#include "runtime/profiling/spans.h"

const char *bk_explain_at(const char *site, bk_explanation_format format, int count,
                          const bk_array *arrays) {
    Call call;
    call_begin(&call, site, "explain");
    Node **nodes = call_arrays(&call, count, arrays);
    if (count == 0)
        call_fail(&call, BK_ERROR_ARGUMENT, "there is no array to explain");
    if (format != BK_AS_TEXT && format != BK_AS_GRAPHVIZ)
        call_fail(&call, BK_ERROR_ARGUMENT, "%d is no bk_explanation_format", (int)format);
    const char *text = call_failed(&call) ? NULL
                                          : session_explain(call.context->session, count, nodes,
                                                            format == BK_AS_GRAPHVIZ, &call.error);
    call_end(&call);
    return text ? text : "";
}

static void wait_for_spans(void) {
    FpMode mode = runtime_enter();
    spans_flush();
    runtime_leave(mode);
}

bool bk_profile_at(int index, bk_profile_entry *entry) {
    wait_for_spans();
    return entry && totals_at(index, entry);
}

void bk_profile_clear(void) {
    wait_for_spans();
    totals_clear();
}
