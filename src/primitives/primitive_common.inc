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

/* Asks for memory that is soon to be written. The address need not be valid. */
#ifdef __OPENCL_VERSION__
#define EXPECT_WRITE(address) ((void)0)
#else
#define EXPECT_WRITE(address) __builtin_prefetch(address, 1)
#endif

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

/* Unrolling keeps a GPU thread's arrays in registers. A CPU that runs such a kernel gains nothing,
 * and takes ten times as long to compile it. */
#if GPU_SHAPED && defined(__OPENCL_VERSION__) && (defined(__x86_64__) || defined(__aarch64__))
#undef UNROLL
#define UNROLL _Pragma("nounroll") IN_ORDER
#endif
