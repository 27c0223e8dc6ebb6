/* What kernels are written in, for C. The other preludes define the same names, and more for
 * GPU-shaped kernels, which C never gets. */
#define GLOBAL
#define KERNEL(...) FN void kernel_body(i64 GROUP_ID, i64 GROUP_COUNT, __VA_ARGS__)

/* A loop that stays scalar: no vectoriser looks past the empty assembly. */
#define FOR_EACH_SINGLY(k, count) \
    _Pragma("GCC unroll 8") for (int k = 0; k < (count); k++, ({ __asm__(""); }))
/* gcc unrolls a short loop before it vectorises, and then finds no loop. */
#ifdef __clang__
#define KEEP_LOOP
#else
#define KEEP_LOOP _Pragma("GCC unroll 1")
#endif
/* Keeps two trips from being interleaved, which would read memory out of order. */
#define end_of_trip() __asm__("")

/* Asks the second-level cache for what lies a page beyond `count` elements. It need not exist. */
#define look_ahead(elements, count)                                          \
    for (i64 byte = 0; byte < (count) * (i64)sizeof *(elements); byte += 64) \
    __builtin_prefetch((const char *)(elements) + 4096 + byte, 0, 2)

/* Atomics return the old value, and order nothing else. */
#define atomic_add_u32(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define atomic_swap_u32(address, value) __atomic_exchange_n(address, value, __ATOMIC_RELAXED)

/* Words pass between running groups thus: publish, fence, atomic; then atomic, fence, collect. */
#define publish_u32(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)
#define collect_u32(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define device_fence() __atomic_thread_fence(__ATOMIC_ACQ_REL)
