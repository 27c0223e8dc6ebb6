/* What a kernel of several stages needs. An Address is a pointer to whatever a stage takes it for.
 */
#ifdef __CUDACC__
struct Address {
    void *address;
    template <typename T> __device__ operator T *() const {
        return (T *)address;
    }
};

/* The first group adds just enough that all arrivals together flip the top bit, and leave the
 * others as they were. */
FN void grid_barrier(u32 *arrivals) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        u32 before = atomicAdd(arrivals, blockIdx.x == 0 ? 0x80000000U - (gridDim.x - 1) : 1U);
        while (((*(volatile u32 *)arrivals ^ before) & 0x80000000U) == 0) {
        }
        __threadfence();
    }
    __syncthreads();
}
#else
#define Address GLOBAL void *
#endif
