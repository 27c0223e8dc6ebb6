/* What the generated functions of every fused kernel rely on. */

/* The phases of a kernel share one scope. So each function and type has its name defined as OWN,
 * which adds the phase's number, and a macro that differs among phases is undefined between them.
 */
#ifdef PHASE
#define OWN(name) NUMBERED(name, PHASE)
#else
#define OWN(name) name
#endif

#define Index OWN(Index)
#define Magic OWN(Magic)
#define quotient OWN(quotient)
#define greater_word OWN(greater_word)
#define report_fault OWN(report_fault)
/* A phase's last template defines what the entry calls, and the group's storage if there is any. */
#define run_group OWN(run_group)
#define Shared OWN(Shared)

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
#undef HIGH_HALF

FN u32 greater_word(u32 a, u32 b) {
    return a > b ? a : b;
}

FN void report_fault(GLOBAL u32 *word, u32 fault) {
    if (fault)
        atomic_swap_u32(word, fault);
}
