/* Keeps the values, or the positions, at which a mask is true. `ends` is its running count. */
KERNEL(i64 count, GLOBAL const u8 *mask, GLOBAL const INDEX *ends, GLOBAL const T *values,
       GLOBAL T *result) {
    FOR_EACH_ITEM(chunk, parts_of(count, CHUNK)) {
        INDEX next = chunk > 0 ? ends[chunk - 1] : 0, end = ends[chunk];
        /* Writing every value, for the next to replace if it is not kept, spares a branch. */
        for (i64 i = chunk * CHUNK; next < end; i++) {
            result[next] = HAS_VALUES ? values[i] : (T)i;
            next += CHUNK == 1 ? 1 : mask[i];
        }
    }
}
