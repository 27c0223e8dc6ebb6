/* For `count` rounds, each thread of a group takes a word from another, further off each time. */
KERNEL(PARAMETERS) {
    SHARED u32 ring[GROUP_SIZE];
    u32 value = in[ITEM];
    for (u32 round = 0; round < count; round++) {
        ring[THREAD_ID] = value;
        group_barrier();
        value = stir(value) + ring[(THREAD_ID + 1 + round * step) % GROUP_SIZE];
        group_barrier();
    }
    out[ITEM] = value;
}
