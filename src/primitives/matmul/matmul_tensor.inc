/*
 * The tensor family's part of matmul_gpu.inc. NVIDIA's f64 mma is a chain of fma in ascending k.
 * Of each 8 by 8 block of the result, thread 4g + t of a warp has row g and columns 2t and 2t + 1.
 * Of each operand it brings line g, at term t of four.
 */
#define PANEL_ROOM(lines) (TILE_DEPTH * (lines))
#define KEEPS_ORIENTATION 1
#define SLICE_DEPTH 4

/* Half a warp reads four terms of four lines. Runs of four elements change places, so that those
 * sixteen fall in different banks without any padding. The pattern repeats every sixteen lines and
 * every four rows of the panel, and saying so leaves the compiler few addresses to keep. */
FN LOCAL T *panel_at(LOCAL T *panel, int lines, flag runs_deep, int line, int k, int more_lines,
                     int more_terms) {
    if (runs_deep) {
        line += more_lines % 4;
        int twist = TILE_DEPTH == 8 ? (line & 2) * 2 : (line & 3) * 4;
        LOCAL T *own = panel + (line * TILE_DEPTH + ((k + more_terms) ^ twist));
        return own + more_lines / 4 * 4 * TILE_DEPTH;
    }
    k += more_terms % 4;
    LOCAL T *own = panel + (k * lines + ((line + more_lines % 16) ^ (k & 3) * 4));
    return own + (more_terms / 4 * 4 * lines + more_lines / 16 * 16);
}

#define WARPS_ACROSS (TILE_COLUMNS / (4 * THREAD_COLUMNS))
#define WARP_ROW ((int)((u32)THREAD_ID / 32 / WARPS_ACROSS) * 8 * THREAD_ROWS)
#define WARP_COLUMN ((int)((u32)THREAD_ID / 32 % WARPS_ACROSS) * 4 * THREAD_COLUMNS)
#define OWN_LINE (THREAD_ID >> 2 & 7)
#define OWN_TERM (THREAD_ID & 3)

FN int own_row(int i) {
    return WARP_ROW + 8 * i + OWN_LINE;
}

FN int own_column(int j) {
    return WARP_COLUMN + j / 2 * 8 + 2 * OWN_TERM + j % 2;
}

typedef struct {
    T left[THREAD_ROWS], right[THREAD_COLUMNS / 2];
} Slice;

FN void read_slice(LOCAL T *left, LOCAL T *right, int k, Slice *slice) {
    UNROLL
    for (int j = 0; j < THREAD_COLUMNS / 2; j++)
        slice->right[j] = *panel_at(right, TILE_COLUMNS, right_runs_deep, WARP_COLUMN + OWN_LINE,
                                    OWN_TERM, 8 * j, k);
    UNROLL
    for (int i = 0; i < THREAD_ROWS; i++)
        slice->left[i] =
            *panel_at(left, TILE_ROWS, left_runs_deep, WARP_ROW + OWN_LINE, OWN_TERM, 8 * i, k);
}

/* An NVRTC that is older than the card compiles for an earlier architecture. */
#if HAS_LARGE_MMA && !(defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900)
FN void multiply_blocks(T top, T bottom, T right, T *upper, T *lower) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
                 : "d"(top), "d"(bottom), "d"(right));
}
#else
FN void multiply_block(T left, T right, T *totals) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(totals[0]), "+d"(totals[1])
                 : "d"(left), "d"(right));
}

FN void multiply_blocks(T top, T bottom, T right, T *upper, T *lower) {
    multiply_block(top, right, upper);
    multiply_block(bottom, right, lower);
}
#endif

FN void multiply_slice(const Slice *slice, T totals[THREAD_ROWS][THREAD_COLUMNS]) {
    UNROLL
    for (int i = 0; i < THREAD_ROWS; i += 2) {
        UNROLL
        for (int j = 0; j < THREAD_COLUMNS; j += 2)
            multiply_blocks(slice->left[i], slice->left[i + 1], slice->right[j / 2], &totals[i][j],
                            &totals[i + 1][j]);
    }
}
