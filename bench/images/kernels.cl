/*
 * Beck's GPU kernels for the two problems, as BECK_LOG=source shows them, less the paths for ragged
 * edges. This is OpenCL C and CUDA C at once. A 2D image clamps and addresses in hardware.
 */
#define PLACE(x, y) (max(min(x, width - 1), 0) + width * CLAMP_ROW(y))
#ifndef TABLE
#define TABLE GLOBAL const float *
#define READ(x, y) table[PLACE(x, y)]
#endif

typedef struct __attribute__((aligned(16))) { int at[4]; } Indices;
typedef struct __attribute__((aligned(16))) { float at[4]; } Elements;

#define CLAMP_ROW(y) max(min(y, height - 1), 0)
KERNEL gather(TABLE table, GLOBAL const Indices *rows, GLOBAL const Indices *columns,
              GLOBAL Elements *out, int width, int height) {
    int pack = (int)GROUP * 256 + (int)THREAD;
    Indices row = rows[pack], column = columns[pack];
    Elements found;
#pragma unroll
    for (int k = 0; k < 4; k++)
        found.at[k] = READ(column.at[k], row.at[k]);
    out[pack] = found;
}
#undef CLAMP_ROW

#if HAS_PTX
#define ESTIMATE(y, x) asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x))
#define REFINE(root, x, y) fma(fma(-root, root, x), y * 0.5f, root)
#else
#define ESTIMATE(y, x) y = 0
#define REFINE(root, x, y) sqrt(x)
#endif

COLD float unusual_root(float x) {
    return sqrt(x);
}

typedef struct __attribute__((aligned(16))) { float at[8]; } Depths;

/* Adds 256 traces to the image. `trips` has each one's number and its receiver's position. */
#define CLAMP_ROW(y) (y)
KERNEL kirchhoff(TABLE table, GLOBAL const float *axis, GLOBAL const unsigned long *trips,
                 GLOBAL float *image, int width, int first) {
    int n = width / 2, across = n / 64;
    int x = (int)GROUP % across * 64 + (int)THREAD % 64;
    int z = (int)GROUP / across * 32 + (int)THREAD / 64 * 8;
    float sum[8], square[8], root[8];
#pragma unroll
    for (int k = 0; k < 8; k++)
        sum[k] = first ? image[(z + k) * n + x] : 0;
#pragma unroll 1
    for (int trip = first; trip < first + 256; trip++) {
        int trace = (int)trips[2 * trip];
        float dx = axis[x] - as_float((unsigned)trips[2 * trip + 1]), estimate;
        Depths depths = *(GLOBAL const Depths *)(axis + z);
        unsigned farthest = 0;
#pragma unroll
        for (int k = 0; k < 8; k++) {
            square[k] = depths.at[k] * depths.at[k] + dx * dx;
            farthest = max(farthest, as_uint(square[k]) - as_uint(0x1p-100f));
            ESTIMATE(estimate, square[k]);
            root[k] = square[k] * estimate;
            root[k] = REFINE(root[k], square[k], estimate);
        }
        if (farthest >= as_uint(0x1p100f) - as_uint(0x1p-100f)) {
#pragma unroll
            for (int k = 0; k < 8; k++)
                root[k] = unusual_root(square[k]);
        }
#pragma unroll
        for (int k = 0; k < 8; k++)
            sum[k] += READ((int)(1.25f * root[k]), trace);
    }
#pragma unroll
    for (int k = 0; k < 8; k++)
        image[(z + k) * n + x] = sum[k];
}
