/* What kernels are written in, for OpenCL C 1.2. See prelude_c.inc and prelude_cuda.inc. */
#define FOR_EACH_SINGLY(k, count) for (int k = 0; k < (count); k++)
#define KEEP_LOOP
#define end_of_trip() ((void)0)
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
/* Intel's CPU runtime crashes on some kernels as it vectorises across a group of one thread. */
#if defined(cl_intel_vec_len_hint) && defined(HAS_ONE_THREAD)
#define VECTOR_HINT __attribute__((intel_vec_len_hint(1)))
#else
#define VECTOR_HINT
#endif
/* OpenCL C has no variadic macros, so the parameters simply follow this one. */
#define KERNEL \
    __kernel VECTOR_HINT __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void KERNEL_NAME

/* The offsets are 0, except in the pieces of a long launch (backend/opencl/launch.c). */
#define GROUP_ID ((i64)(get_group_id(0) + get_global_offset(1)))
#define GROUP_COUNT ((i64)(get_num_groups(0) + get_global_offset(2)))
#define THREAD_ID ((int)get_local_id(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define group_barrier_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define WARP_THREADS 1
#define warp_barrier group_barrier

#define IMAGE __read_only image1d_buffer_t
#define image_word(image, index) read_imageui(image, (int)(index)).x

#define atomic_add_u32(address, value) atomic_add(address, (u32)(value))
#define atomic_swap_u32(address, value) atomic_xchg(address, (u32)(value))

#ifdef __NV_CL_C_VERSION
#define MAY_SKIP_BARRIERS 1
#define publish_u32(address, value) (*(volatile __global u32 *)(address) = (value))
#define collect_u32(address) (*(volatile __global u32 *)(address))
#else
#define MAY_SKIP_BARRIERS 0
/* Between groups, OpenCL 1.2 promises coherence for atomics alone. */
#define publish_u32(address, value) atomic_xchg(address, value)
#define collect_u32(address) atomic_or(address, 0U)
#endif

/* mem_fence need reach no further than the group, and OpenCL C 1.2 has no other. */
#if defined(__NV_CL_C_VERSION)
#define device_fence() asm volatile("membar.gl;" ::: "memory")
#elif defined(__NVPTX__)
#define device_fence() __nvvm_membar_gl()
#elif defined(__AMDGCN__) && __clang_major__ >= 11
#define device_fence() __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent")
#elif defined(__SPIR__) && __OPENCL_VERSION__ >= 200
/* Such a driver has OpenCL C 2.0's fence, under the name that SPIR gives it. Intel's compiler takes
 * __atomic_thread_fence too, but leaves it out. */
void scoped_fence(uint flags, int order,
                  int scope) __asm__("_Z22atomic_work_item_fencej12memory_order12memory_scope");
#define DEVICE_SCOPE 2
#define device_fence() scoped_fence(CLK_GLOBAL_MEM_FENCE, __ATOMIC_ACQ_REL, DEVICE_SCOPE)
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define device_fence() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
/* A thread that keeps the old word has to wait until the device has made the exchange. */
#undef publish_u32
FN void publish_u32(__global u32 *address, u32 value) {
    volatile u32 old = atomic_xchg(address, value);
}
#endif
