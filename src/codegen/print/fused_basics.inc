/* What the generated functions of every fused kernel rely on. */
#if INDEX_BITS == 32
typedef i32 Index;
typedef u32 Magic;
#define HIGH_HALF hw_mul_hi_u32
#else
typedef i64 Index;
typedef u64 Magic;
#define HIGH_HALF hw_mul_hi_u64
#endif

#if GROUP_SIZE == 1
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif
#define UNROLL_FOUR _Pragma("unroll 4")

#define LEAST(a, b) ((a) < (b) ? (a) : (b))

/* The host turns each divisor into a multiplier and a shift. */
FN Index quotient(Index dividend, Magic magic, int shift) {
    return (Index)(HIGH_HALF((Magic)dividend, magic) >> shift);
}

FN u32 greater_word(u32 a, u32 b) {
    return a > b ? a : b;
}

FN void report_fault(GLOBAL u32 *word, u32 fault) {
    if (fault)
        atomic_swap_u32(word, fault);
}
