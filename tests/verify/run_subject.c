/* run_subject NAME N...: computes a subject at each size, and prints how the last went, as JSON. */
#include "subjects.h"
#include "support/configs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    const Subject *subject = count > 2 ? subject_named(arguments[1]) : NULL;
    if (!subject)
        return 2;
    bk_context cx = bk_open(NULL), reference = open_ref();
    if (bk_check(cx) != BK_OK)
        return 77;
    bool is_right = false;
    for (int i = 2; i < count; i++) {
        int64_t n = strtoll(arguments[i], NULL, 10);
        is_right = bk_hash(subject->compute(cx, n)) == bk_hash(subject->compute(reference, n));
    }
    bk_status status = bk_take_error(cx, &(bk_error){0});
    bk_stats stats;
    bk_get_stats(cx, &stats);
    const char *outcome = status == BK_ERROR_VERIFY ? "refused"
                          : status != BK_OK         ? "failed"
                          : is_right                ? "right"
                                                    : "wrong";
    printf("{\"outcome\": \"%s\", \"verify_failures\": %" PRIu64 ", \"fallbacks\": %" PRIu64
           ", \"kernels_compiled\": %" PRIu64 "}\n",
           outcome, stats.verify_failures, stats.fallbacks, stats.kernels_compiled);
    bk_close(cx);
    return bk_close(reference) != BK_OK;
}
