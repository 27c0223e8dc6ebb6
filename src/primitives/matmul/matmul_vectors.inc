/* A CPU's register of LANES elements. In memory it need not be aligned. */
#ifdef OPENCL_VECTOR
#define PASTE(stem, lanes) stem##lanes
#define WITH_LANES(stem, lanes) PASTE(stem, lanes)
typedef OPENCL_VECTOR Vector;
#define load_vector(address) WITH_LANES(vload, LANES)(0, address)
#define store_vector(address, value) WITH_LANES(vstore, LANES)(value, 0, address)
#define spread(value) ((Vector)(value))
#else
typedef T Vector __attribute__((vector_size(LANES * T_BYTES), aligned(T_BYTES)));
#define load_vector(address) (*(const Vector *)(address))
#define store_vector(address, value) (*(Vector *)(address) = (value))
/* Subtracting +0 changes nothing, not even -0. */
#define spread(value) ((T)(value) - (Vector){0})
#endif

/* C has no fma for vectors, and the compilers' own names for it differ. */
FN Vector multiply_add_vector(Vector a, Vector b, Vector total) {
#if !IS_FLOAT
    total += a * b;
#elif defined(OPENCL_VECTOR)
    total = fma(a, b, total);
#elif defined(__FMA__) && T_BYTES == 4
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
#elif defined(__FMA__)
    __asm__("vfmadd231pd %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
#elif defined(__aarch64__) && T_BYTES == 4
    __asm__("fmla %0.4s, %1.4s, %2.4s" : "+w"(total) : "w"(a), "w"(b));
#elif defined(__aarch64__)
    __asm__("fmla %0.2d, %1.2d, %2.2d" : "+w"(total) : "w"(a), "w"(b));
#else
    for (int lane = 0; lane < LANES; lane++)
        total[lane] = multiply_add(a[lane], b[lane], total[lane]);
#endif
    return total;
}
