/*
 * The tiled family's part of matmul_gpu.inc: each thread multiplies a column of the left panel by a
 * row of the right. A panel has a row for each term, padded so that lines written into it sideways
 * fall in different banks.
 */
#define PANEL_ROOM(lines) (TILE_DEPTH * ((lines) + PACK))
#define KEEPS_ORIENTATION 0
#define SLICE_DEPTH 1

FN LOCAL T *panel_at(LOCAL T *panel, int lines, flag runs_deep, int line, int k, int more_lines,
                     int more_terms) {
    LOCAL T *own = panel + (k * (lines + PACK) + line);
    return own + (more_terms * (lines + PACK) + more_lines);
}

/* A thread's lines come in short runs, which interleave with those of the other threads. Threads
 * share a run of columns in pairs, which lets NVIDIA's cards serve both with one access. */
#define ROW_RUN LEAST(PACK, THREAD_ROWS)
#define COLUMN_RUN LEAST(PACK, THREAD_COLUMNS)
#define THREADS_DOWN (TILE_ROWS / THREAD_ROWS)
#define THREADS_ACROSS (TILE_COLUMNS / THREAD_COLUMNS)

FN int own_row(int i) {
    int place = (u32)THREAD_ID / (2 * THREADS_ACROSS) * 2 + (u32)THREAD_ID % 2;
    return (i / ROW_RUN * THREADS_DOWN + place) * ROW_RUN + i % ROW_RUN;
}

FN int own_column(int j) {
    int place = (u32)THREAD_ID / 2 % THREADS_ACROSS;
    return (j / COLUMN_RUN * THREADS_ACROSS + place) * COLUMN_RUN + j % COLUMN_RUN;
}

typedef struct __attribute__((aligned(ROW_RUN * T_BYTES))) {
    T at[ROW_RUN];
} RowRun;

typedef struct __attribute__((aligned(COLUMN_RUN * T_BYTES))) {
    T at[COLUMN_RUN];
} ColumnRun;

typedef struct {
    RowRun left[THREAD_ROWS / ROW_RUN];
    ColumnRun right[THREAD_COLUMNS / COLUMN_RUN];
} Slice;

FN void read_slice(LOCAL T *left, LOCAL T *right, int k, Slice *slice) {
    UNROLL
    for (int i = 0; i < THREAD_ROWS; i += ROW_RUN)
        slice->left[i / ROW_RUN] =
            *(LOCAL RowRun *)panel_at(left, TILE_ROWS, 0, own_row(0), 0, i * THREADS_DOWN, k);
    UNROLL
    for (int j = 0; j < THREAD_COLUMNS; j += COLUMN_RUN)
        slice->right[j / COLUMN_RUN] = *(LOCAL ColumnRun *)panel_at(
            right, TILE_COLUMNS, 0, own_column(0), 0, j * THREADS_ACROSS, k);
}

FN void multiply_slice(const Slice *slice, T totals[THREAD_ROWS][THREAD_COLUMNS]) {
    UNROLL
    for (int i = 0; i < THREAD_ROWS; i++) {
        UNROLL
        for (int n = 0; n < THREAD_COLUMNS; n++) {
            /* To and fro, so that each product has a factor of the one before. */
            int j = i % 2 ? THREAD_COLUMNS - 1 - n : n;
            totals[i][j] =
                multiply_add(slice->left[i / ROW_RUN].at[i % ROW_RUN],
                             slice->right[j / COLUMN_RUN].at[j % COLUMN_RUN], totals[i][j]);
        }
    }
}
