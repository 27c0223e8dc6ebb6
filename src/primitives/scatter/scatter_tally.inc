/* Adds integers to few elements. Each group keeps a tally, which it adds to the result at last. */
#define BINS (TALLY_BYTES / sizeof(T))

/* Adds by 32-bit atomics, which every device has. Whoever wraps the low word carries the one. */
#define ADD_ATOMICALLY(SPACE, address, value)                     \
    do {                                                          \
        SPACE u32 *words = (SPACE u32 *)(address);                \
        u32 low = (u32)(value), high = (u32)((u64)(value) >> 32); \
        high += (u32)(atomic_add_u32(words, low) + low) < low;    \
        if (sizeof(T) == 8 && high != 0)                          \
            atomic_add_u32(words + 1, high);                      \
    } while (0)

#if GPU_SHAPED

/* How many loads a thread has under way. */
#define BATCH 8

KERNEL(SCATTER_PARAMETERS) {
    SHARED T tally[BINS];
    for (int bin = THREAD_ID; bin < size; bin += GROUP_SIZE)
        tally[bin] = 0;
    group_barrier();
    i64 threads = GROUP_COUNT * GROUP_SIZE;
    for (i64 first = GROUP_ID * GROUP_SIZE + THREAD_ID; first < count; first += BATCH * threads) {
        TARGET bins[BATCH];
        T terms[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            i64 at = first + i * threads;
            bins[i] = at < count ? targets[at] : (TARGET)size;
            terms[i] = at < count ? VALUE(at) : 0;
        }
        UNROLL
        for (int i = 0; i < BATCH; i++)
            if (bins[i] < (TARGET)size)
                ADD_ATOMICALLY(LOCAL, tally + bins[i], terms[i]);
    }
    group_barrier();
    for (int bin = THREAD_ID; bin < size; bin += GROUP_SIZE)
        if (tally[bin] != 0)
            ADD_ATOMICALLY(GLOBAL, result + bin, tally[bin]);
}

#else

KERNEL(SCATTER_PARAMETERS) {
    T tally[BINS];
    for (int bin = 0; bin < size; bin++)
        tally[bin] = 0;
    FOR_EACH_ITEM(i, count) {
        if (targets[i] < (TARGET)size)
            tally[targets[i]] += VALUE(i);
    }
    for (int bin = 0; bin < size; bin++)
        if (tally[bin] != 0)
            ADD_ATOMICALLY(GLOBAL, result + bin, tally[bin]);
}

#endif
