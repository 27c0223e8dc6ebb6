/* What the doctor's kernels share. All take the same parameters. */
#define PARAMETERS GLOBAL const u32 *in, GLOBAL u32 *out, u32 count, u32 step

#if GROUP_SIZE == 1
#define ITEM GROUP_ID
#else
#define ITEM (GROUP_ID * GROUP_SIZE + THREAD_ID)
#endif

FN u32 stir(u32 x) {
    return (x ^ (x >> 15)) * 0x9e3779b1U + 1U;
}
