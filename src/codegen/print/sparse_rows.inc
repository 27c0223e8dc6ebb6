/* A sparse matrix times a vector, in the layout that graph/node.h describes. It is included once
 * for each type T. */
#define SPARSE_PARAMETERS                                                        \
    GLOBAL const i64 *slices, GLOBAL const i32 *columns, GLOBAL const T *values, \
        GLOBAL const T *vector

/* The vector's elements lie `breadth` apart. Entries come in batches of BATCH, whose loads are all
 * under way before the first is needed. Behind tests they would not be, so a short batch reads its
 * last entry again. */
FN T SPARSE_CHAIN(SPARSE_PARAMETERS, Index row, i64 breadth) {
    GLOBAL const i64 *slice = slices + 2 * (i64)((Magic)row / SLICE);
    int lane = (int)((Magic)row % SLICE), width = (int)(slice[2] - slice[0]);
    flag is_banded = slice[3] - slice[1] == width;
    int stride = is_banded ? 1 : SLICE, diagonal = is_banded ? (int)row : 0;
    values += slice[0] * SLICE + lane;
    columns += slice[1] + (is_banded ? 0 : lane);

    T total = 0;
    ROLLED
    for (int left = width; left > 0; left -= BATCH) {
        i32 column[BATCH];
        T entry[BATCH], element[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            column[k] = columns[LEAST(k, left - 1) * stride] + diagonal;
            entry[k] = values[LEAST(k, left - 1) * SLICE];
        }
        UNROLL
        for (int k = 0; k < BATCH; k++)
            element[k] = vector[(column[k] < 0 ? 0 : column[k]) * breadth];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            total = SELECT(k < left && column[k] >= 0, FMA(entry[k], element[k], total), total);
        columns += BATCH * stride;
        values += BATCH * SLICE;
    }
    return total + (T)0;
}

FN T SPARSE_ROW(SPARSE_PARAMETERS, Index row) {
    return SPARSE_CHAIN(slices, columns, values, vector, row, 1);
}

/* An element of the product with a matrix of `breadth` columns. */
FN T SPARSE_BROAD_ROW(SPARSE_PARAMETERS, Index breadth, Index at) {
    Index row = (Index)((Magic)at / (Magic)breadth);
    return SPARSE_CHAIN(slices, columns, values, vector + (at - row * breadth), row, breadth);
}

#if GROUP_SIZE == 1
FN void SPARSE_SLICE(SPARSE_PARAMETERS, Index row, T *out) {
    GLOBAL const i64 *slice = slices + 2 * (i64)((Magic)row / SLICE);
    int width = (int)(slice[2] - slice[0]);
    values += slice[0] * SLICE;
    columns += slice[1];

    T totals[SLICE];
    for (int lane = 0; lane < SLICE; lane++)
        totals[lane] = 0;
    if (slice[3] - slice[1] == width) {
        for (int k = 0; k < width; k++, values += SLICE) {
            GLOBAL const T *elements = vector + row + columns[k];
            VECTORIZE
            for (int lane = 0; lane < SLICE; lane++)
                totals[lane] = FMA(values[lane], elements[lane], totals[lane]);
        }
    } else {
        for (int k = 0; k < width; k++, values += SLICE, columns += SLICE) {
            VECTORIZE
            for (int lane = 0; lane < SLICE; lane++) {
                i32 column = columns[lane];
                T next = FMA(values[lane], vector[column & ~(column >> 31)], totals[lane]);
                totals[lane] = SELECT(column < 0, totals[lane], next);
            }
        }
    }
    for (int lane = 0; lane < SLICE; lane++)
        out[lane] = totals[lane] + (T)0;
}

FN void SPARSE_STRIP(SPARSE_PARAMETERS, Index row, T *out, int count) {
    for (int done = 0; done < count;) {
        if ((row + done) % SLICE == 0 && count - done >= SLICE) {
            SPARSE_SLICE(slices, columns, values, vector, row + done, out + done);
            done += SLICE;
        } else {
            out[done] = SPARSE_ROW(slices, columns, values, vector, row + done);
            done++;
        }
    }
}

/* Each entry of a sparse row meets a whole row of the dense matrix. */
FN void SPARSE_BROAD_STRIP(SPARSE_PARAMETERS, Index breadth, Index at, T *out, int count) {
    for (Index row = at / breadth, first = at % breadth; count > 0; row++, first = 0) {
        GLOBAL const i64 *slice = slices + 2 * (i64)((Magic)row / SLICE);
        int lane = (int)((Magic)row % SLICE), width = (int)(slice[2] - slice[0]);
        int length = (int)LEAST(breadth - first, count);
        flag is_banded = slice[3] - slice[1] == width;
        for (int j = 0; j < length; j++)
            out[j] = 0;
        for (int k = 0; k < width; k++) {
            i64 column =
                is_banded ? columns[slice[1] + k] + row : columns[slice[1] + k * SLICE + lane];
            if (column < 0)
                break;
            T entry = values[(slice[0] + k) * SLICE + lane];
            GLOBAL const T *elements = vector + column * breadth + first;
            VECTORIZE
            for (int j = 0; j < length; j++)
                out[j] = FMA(entry, elements[j], out[j]);
        }
        for (int j = 0; j < length; j++)
            out[j] += (T)0;
        out += length;
        count -= length;
    }
}
#endif

#undef T
#undef BATCH
#undef FMA
#undef SELECT
#undef SPARSE_CHAIN
#undef SPARSE_ROW
#undef SPARSE_BROAD_ROW
#undef SPARSE_BROAD_STRIP
#undef SPARSE_SLICE
#undef SPARSE_STRIP
