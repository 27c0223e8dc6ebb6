/* Philox4x32-10 on four words of type T, which is u32 or u32v. */

FN void M(philox_rounds)(T *x, u64 key) {
    u32 key0 = (u32)key, key1 = (u32)(key >> 32);
    UNROLL
    for (int i = 0; i < 10; i++) {
        T high0 = HW(mul_hi)(x[0], 0xd2511f53U), low0 = HW(mul_lo)(x[0], 0xd2511f53U);
        T high2 = HW(mul_hi)(x[2], 0xcd9e8d57U), low2 = HW(mul_lo)(x[2], 0xcd9e8d57U);
        x[0] = high2 ^ x[1] ^ key0;
        x[1] = low2;
        x[2] = high0 ^ x[3] ^ key1;
        x[3] = low0;
        key0 += 0x9e3779b9U;
        key1 += 0xbb67ae85U;
    }
}
