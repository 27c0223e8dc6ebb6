/*
 * One level of a scan above its pieces. The totals at `start`, `count` for each line, become what
 * precedes them in their set of RADIX. The sets' own totals follow them, as the next level.
 */
KERNEL(GLOBAL T *carries, i64 start, i64 lines, i64 count) {
    i64 sets = parts_of(count, RADIX);
    FOR_EACH_ITEM(item, lines * sets) {
        i64 first = item % sets * RADIX;
        GLOBAL T *set = carries + start + item / sets * count + first;
        T totals[RADIX];
        UNROLL
        for (int i = 0; i < RADIX; i++)
            totals[i] = first + i < count ? set[i] : IDENTITY;

        T carry = IDENTITY;
        UNROLL
        for (int i = 0; i < RADIX; i++) {
            if (first + i < count)
                set[i] = carry;
            carry = COMBINE(carry, totals[i]);
        }
        carries[start + lines * count + item] = carry;
    }
}
