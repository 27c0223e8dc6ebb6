/* Philox4x32-10 on words of type T, which is u32 or u32v. */

FN void M(philox_round)(T *x, u32 key0, u32 key1) {
    T high0 = HW(mul_hi)(x[0], 0xd2511f53U), low0 = HW(mul_lo)(x[0], 0xd2511f53U);
    T high2 = HW(mul_hi)(x[2], 0xcd9e8d57U), low2 = HW(mul_lo)(x[2], 0xcd9e8d57U);
    x[0] = high2 ^ x[1] ^ key0;
    x[1] = low2;
    x[2] = high0 ^ x[3] ^ key1;
    x[3] = low0;
}

/* Takes `count` counters through the rounds together, since each round waits for the one before. */
FN void M(philox)(T (*counters)[4], int count, u64 key) {
    UNROLL
    for (u32 r = 0; r < 10; r++) {
        u32 key0 = (u32)key + r * 0x9e3779b9U, key1 = (u32)(key >> 32) + r * 0xbb67ae85U;
        UNROLL
        for (int i = 0; i < count; i++)
            M(philox_round)(counters[i], key0, key1);
    }
}
