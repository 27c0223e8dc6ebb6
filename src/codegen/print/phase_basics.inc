/* What a kernel of several phases needs. An Address is a pointer to whatever a phase takes it for,
 * and a Home is one into the kernel's pool. */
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
typedef Address Home;
#else
typedef GLOBAL void *Address;
typedef POOL_SPACE void *Home;
#endif

/* The groups that work together, and this one's place among them. */
typedef struct {
    int rank, size;
} Grid;

#ifdef THREAD_ID
#define SHARE_OUT(i, count) \
    ROLLED                  \
    for (int i = grid.rank * GROUP_SIZE + THREAD_ID; i < count; i += grid.size * GROUP_SIZE)
#else
#define SHARE_OUT(i, count) \
    VECTORIZE               \
    for (int i = 0; i < count; i++)
#define DEFINE_CALL_GROUP                                                          \
    static __attribute__((noinline)) void OWN(call_group)(PARAMETERS, i64 group) { \
        run_group(ARGUMENTS, group);                                               \
    }
#endif

/* What a trip has made becomes the state, and the next trip overwrites the old one. */
FN void pass_on(Home *state, Home *next) {
    Home old = *state;
    *state = *next;
    *next = old;
}

#if SPANS_GRID
#if __CUDA_ARCH__ >= 700 || defined(__NV_CL_C_VERSION)
FN void add_releasing(GLOBAL u32 *word, u32 value) {
    asm volatile("red.add.release.gpu.u32 [%0], %1;" : : "l"(word), "r"(value) : "memory");
}

FN u32 load_acquiring(GLOBAL u32 *word) {
    u32 value;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}
#else
FN void add_releasing(GLOBAL u32 *word, u32 value) {
    device_fence();
    atomic_add_u32(word, value);
}

FN u32 load_acquiring(GLOBAL u32 *word) {
    u32 value = collect_u32(word);
    device_fence();
    return value;
}
#endif

/* The top bit of the arrivals, which cannot flip before this group has arrived. */
FN u32 first_sense(GLOBAL u32 *arrivals) {
    return THREAD_ID == 0 ? collect_u32(arrivals) : 0;
}

/* The first group adds just enough that all arrivals together flip the top bit, and leave the
 * others as they were. */
FN void grid_barrier(Grid grid, GLOBAL u32 *arrivals, u32 *sense) {
    group_barrier_global();
    if (THREAD_ID == 0) {
        add_releasing(arrivals, grid.rank == 0 ? 0x80000001U - (u32)grid.size : 1U);
        while (((load_acquiring(arrivals) ^ *sense) & 0x80000000U) == 0) {
        }
    }
    *sense = ~*sense;
    group_barrier_global();
}

/*
 * A group that waits for one which has not started may wait for ever. So the first to start gives
 * the others a moment, and the grid is those that have started by then (Sorensen and others, 2016).
 * The poll's three fields count the arrivals, the grid and the departures.
 */
#define POLL_BITS 10
#define POLL_FIELD(poll, field) ((int)((poll) >> (field)*POLL_BITS) & ((1 << POLL_BITS) - 1))
#define POLL_PATIENCE 64

FN Grid discover_grid(GLOBAL u32 *poll, LOCAL Grid *found) {
    if (THREAD_ID == 0) {
        int rank = POLL_FIELD(atomic_add_u32(poll, 1), 0), size = 1;
        for (int look = 0; rank == 0 && size < GROUP_COUNT && look < POLL_PATIENCE; look++)
            size = POLL_FIELD(collect_u32(poll), 0);
        if (rank == 0)
            atomic_add_u32(poll, size << POLL_BITS);
        while ((size = POLL_FIELD(collect_u32(poll), 1)) == 0) {
        }
        found->rank = rank;
        found->size = size;
        if (POLL_FIELD(atomic_add_u32(poll, 1 << 2 * POLL_BITS), 2) == GROUP_COUNT - 1)
            atomic_swap_u32(poll, 0);
    }
    group_barrier();
    return *found;
}
#endif
