#include "api/assignments.h"

#include <string.h>

enum {
    /* Two statements in a row on one variable are not yet a loop. */
    LEAST_STREAK = 2,
    /* An occasional extra call, such as a progress report, differs from the iterations before and
     * after it. */
    MAX_DOUBTS = 2
};

static const Assignment *earlier(const Assignments *assignments, int distance) {
    return &assignments->recent[(assignments->count - (uint64_t)distance) % MAX_PERIOD];
}

static bool is_same_statement(const Assignment *a, const Assignment *b) {
    return a->variable == b->variable && a->last_call == b->last_call;
}

static bool continues_loop(Assignments *assignments) {
    const Assignment *next = &assignments->next, *last = earlier(assignments, assignments->period);
    assignments->doubts = next->calls == last->calls ? 0 : assignments->doubts + 1;
    return is_same_statement(next, last) && assignments->doubts <= MAX_DOUBTS;
}

/* The shortest run that the next assignment completes for the second time, or 0. */
static int find_period(Assignments *assignments) {
    const Assignment *next = &assignments->next;
    for (int period = 1; period <= MAX_PERIOD; period++) {
        const Assignment *last = earlier(assignments, period);
        int *streak = &assignments->streaks[period - 1];
        if (is_same_statement(next, last))
            *streak = next->calls == last->calls ? *streak + 1 : 1;
        else
            *streak = 0;
        if (*streak >= period && *streak >= LEAST_STREAK) {
            memset(assignments->streaks, 0, sizeof assignments->streaks);
            return period;
        }
    }
    return 0;
}

/* A loop may be found in the middle of an iteration, whose local variables are then alive. Returns
 * how many assignments ago the latest iteration ended, which is where the fewest arrays were. */
static int find_phase(const Assignments *assignments) {
    int period = assignments->period, phase = 0;
    uint32_t fewest = earlier(assignments, period)->handles;
    for (int distance = 1; distance < period; distance++) {
        if (earlier(assignments, distance)->handles < fewest) {
            fewest = earlier(assignments, distance)->handles;
            phase = distance;
        }
    }
    return phase;
}

void assignments_note(Assignments *assignments, const bk_array *variable) {
    assignments->next.variable = (uintptr_t)variable;
    assignments->next.value = *variable;
    assignments->next.handles = UINT32_MAX;
    if (assignments->period > 0 && continues_loop(assignments)) {
        assignments->phase = (assignments->phase + 1) % assignments->period;
    } else {
        assignments->period = find_period(assignments);
        assignments->phase = assignments->period > 0 ? find_phase(assignments) : 0;
        assignments->doubts = 0;
    }
    assignments->owes_mark =
        assignments->period > 0 && (assignments->owes_mark || assignments->phase == 0);
    assignments->recent[assignments->count++ % MAX_PERIOD] = assignments->next;
    assignments->next = (Assignment){0};
}

int assignments_list(const Assignments *assignments, bk_array values[MAX_PERIOD]) {
    for (int i = 0; i < assignments->period; i++)
        values[i] = earlier(assignments, assignments->period - i)->value;
    return assignments->period;
}
