/* The loops that are chains of fma, for one floating-point type T. */

static void PASTE(chain_, T)(const void *a, const void *b, int64_t count, void *total) {
    T sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum = M(fma)(((const T *)a)[k], ((const T *)b)[k], sum);
    *(T *)total = sum;
}

static void PASTE(sparse_rows_, T)(const Node *node, const void *const *inputs, void *result) {
    int64_t breadth = node->shape.rank == 2 ? node->shape.dims[1] : 1;
    const T *vector = inputs[SPARSE_VECTOR];
    for (int64_t row = 0; row < node->shape.dims[0]; row++) {
        const int64_t *slice = (const int64_t *)inputs[SPARSE_SLICES] + row / SPARSE_SLICE * 2;
        const int64_t *next = slice + 2;
        int64_t lane = row % SPARSE_SLICE, width = next[0] - slice[0];
        const int32_t *columns = (const int32_t *)inputs[SPARSE_COLUMNS] + slice[1];
        const T *values = (const T *)inputs[SPARSE_VALUES] + slice[0] * SPARSE_SLICE;
        bool is_banded = next[1] - slice[1] == width;

        for (int64_t j = 0; j < breadth; j++) {
            T sum = 0;
            for (int64_t k = 0; k < width; k++) {
                int64_t column = is_banded ? columns[k] + row : columns[k * SPARSE_SLICE + lane];
                if (column < 0)
                    break;
                sum = M(fma)(values[k * SPARSE_SLICE + lane], vector[column * breadth + j], sum);
            }
            ((T *)result)[row * breadth + j] = M(add)(sum, 0);
        }
    }
}
