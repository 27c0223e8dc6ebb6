/* Runs the trial with the number `step` over `count` elements, in the loop that a compiler would
 * vectorise. */
#define RUN_TRIAL(number)                                               \
    case number:                                                        \
        VECTORIZE                                                       \
        for (i64 i = first; i < end; i++)                               \
            trial_##number((GLOBAL const u8 *)in, (GLOBAL u8 *)out, i); \
        break;

KERNEL(PARAMETERS) {
    i64 first = ITEM * SPAN, end = first + SPAN < count ? first + SPAN : count;
    switch (step) { EACH_TRIAL(RUN_TRIAL) }
}
