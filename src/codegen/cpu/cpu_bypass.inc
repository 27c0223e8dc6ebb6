/* Writing past the caches spares the processor from reading each line that it is about to
 * overwrite. */
#define write_past_caches OWN(write_past_caches)

#define LINE 64

#if defined(__AVX512F__)
#define WORD_BYTES 64
#elif defined(__AVX__)
#define WORD_BYTES 32
#else
#define WORD_BYTES 16
#endif

FN void write_past_caches(char *to, const char *from, i64 bytes) {
    typedef long Word __attribute__((vector_size(WORD_BYTES), aligned(1)));
    i64 head = LEAST((i64)(-(u64)to % LINE), bytes), tail = head + (bytes - head) / LINE * LINE;
    if (head > 0)
        __builtin_memcpy(to, from, head);
    for (i64 at = head; at < tail; at += WORD_BYTES) {
#ifdef __AVX__
        __asm__("vmovntdq %1, %0" : "=m"(*(Word *)(to + at)) : "v"(*(const Word *)(from + at)));
#else
        __asm__("movntdq %1, %0" : "=m"(*(Word *)(to + at)) : "x"(*(const Word *)(from + at)));
#endif
    }
    if (tail < bytes)
        __builtin_memcpy(to + tail, from + tail, bytes - tail);
}

/* No ordinary fence orders such writes. */
#define end_writing_past_caches() __asm__ volatile("sfence" ::: "memory")
