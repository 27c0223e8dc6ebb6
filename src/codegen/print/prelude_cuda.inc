/* What kernels are written in, for CUDA. See prelude_c.inc for the names that all dialects have. */
#define GLOBAL
#define LOCAL             /* qualifies a pointer to the group's memory */
#define SHARED __shared__ /* declares such memory, at the top of a kernel */
/* A template may add how many groups a multiprocessor is to hold, which limits registers. */
#define KERNEL_BOUNDS GROUP_SIZE
#define KERNEL(...) \
    extern "C" __global__ void __launch_bounds__(KERNEL_BOUNDS) KERNEL_NAME(__VA_ARGS__)

#define GROUP_ID ((i64)blockIdx.x)
#define GROUP_COUNT ((i64)gridDim.x)
#define THREAD_ID ((int)threadIdx.x)
/* Every thread of the group must reach a barrier. The second orders global memory too. */
#define group_barrier() __syncthreads()
#define group_barrier_global() __syncthreads()
/* The same among each WARP_THREADS threads of the group. */
#define WARP_THREADS 32
#define warp_barrier() __syncwarp()
/* Whether a whole group may return ahead of some barriers. PoCL miscompiles that. */
#define MAY_SKIP_BARRIERS 1

/* A parameter that shows memory as read-only words (backend/images.h). */
#define IMAGE u64
FN u32 image_word(IMAGE image, i64 index) {
    u32 word, green, blue, alpha;
    asm("tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];"
        : "=r"(word), "=r"(green), "=r"(blue), "=r"(alpha)
        : "l"(image), "r"((int)index));
    return word;
}

#define atomic_add_u32(address, value) atomicAdd(address, (u32)(value))
#define atomic_swap_u32(address, value) atomicExch(address, (u32)(value))

#define publish_u32(address, value) (*(volatile u32 *)(address) = (value))
#define collect_u32(address) (*(volatile u32 *)(address))
#if __CUDA_ARCH__ >= 700 /* __threadfence also orders all fences, which nothing here needs */
#define device_fence() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#else
#define device_fence() __threadfence()
#endif
