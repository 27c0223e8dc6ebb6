/* What the kernels of scans, sorts and scatters share. */

FN i64 lesser(i64 a, i64 b) {
    return a < b ? a : b;
}

FN i64 parts_of(i64 count, i64 size) {
    return (count + size - 1) / size;
}

/* Where one of several nearly equal shares of `count` starts. */
FN i64 share_start(i64 count, i64 share, i64 shares) {
    return lesser(parts_of(count, shares) * share, count);
}

/* Deals out independent items: neighbours to neighbouring threads, or a stretch to each core. */
#if GPU_SHAPED
#define FOR_EACH_ITEM(item, count)                                     \
    for (i64 item = GROUP_ID * GROUP_SIZE + THREAD_ID; item < (count); \
         item += GROUP_COUNT * GROUP_SIZE)
#else
#define FOR_EACH_ITEM(item, count)                                      \
    for (i64 item = share_start(count, GROUP_ID, GROUP_COUNT),          \
             share_end = share_start(count, GROUP_ID + 1, GROUP_COUNT); \
         item < share_end; item++)
#endif
