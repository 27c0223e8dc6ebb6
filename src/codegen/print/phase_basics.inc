/* What a kernel of several phases needs. An Address is a pointer to whatever a phase takes
 * it for. */
#define PASTE_NUMBER(name, number) name##_##number
#define NUMBERED(name, number) PASTE_NUMBER(name, number)

#ifdef __CUDACC__
/* Left to itself, the compiler saves registers for more groups by making loads wait in turn. */
#undef KERNEL_BOUNDS
#define KERNEL_BOUNDS GROUP_SIZE, 512 / GROUP_SIZE

struct Address {
    void *address;
    template <typename T> __device__ operator T *() const {
        return (T *)address;
    }
};

#if __CUDA_ARCH__ >= 700
FN u32 add_releasing(u32 *word, u32 value) {
    asm volatile("atom.add.release.gpu.u32 %0, [%1], %0;" : "+r"(value) : "l"(word) : "memory");
    return value;
}

FN u32 load_acquiring(u32 *word) {
    u32 value;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}
#else
FN u32 add_releasing(u32 *word, u32 value) {
    device_fence();
    return atomic_add_u32(word, value);
}

FN u32 load_acquiring(u32 *word) {
    u32 value = collect_u32(word);
    device_fence();
    return value;
}
#endif

/* The first group adds just enough that all arrivals together flip the top bit, and leave the
 * others as they were. */
FN void grid_barrier(u32 *arrivals) {
    group_barrier_global();
    if (THREAD_ID == 0) {
        u32 before = add_releasing(arrivals, GROUP_ID == 0 ? 0x80000001U - (u32)GROUP_COUNT : 1U);
        while (((load_acquiring(arrivals) ^ before) & 0x80000000U) == 0) {
        }
    }
    group_barrier_global();
}
#else
typedef GLOBAL void *Address;
#endif

#ifdef THREAD_ID
/* A trip reads `state` and writes `result`. The first reads the input, which stays as it is, and
 * odd and even trips write to two arrays of scratch. */
typedef struct {
    Address state, result, spare;
} Carried;

FN void pass_on(Carried *carried) {
    carried->state = carried->result;
    carried->result = carried->spare;
    carried->spare = carried->state;
}

FN flag holds(GLOBAL const u8 *condition) {
    return *condition;
}

/* Copies the last trip's result to the output. Memory comes in whole words. */
FN void deliver(GLOBAL const u32 *result, GLOBAL u32 *output, i64 bytes) {
    for (i64 word = GROUP_ID * GROUP_SIZE + THREAD_ID; 4 * word < bytes;
         word += GROUP_COUNT * GROUP_SIZE)
        output[word] = result[word];
}
#endif
