/*
 * Writes outputs past the caches, which spares the processor from reading each line that it is
 * about to overwrite. That pays only for whole lines, and strips end anywhere, so the outputs are
 * diverted to the stack for a stretch of points. One that overwrites an input has its lines in
 * cache already, and is left alone.
 */
#define write_past_caches OWN(write_past_caches)
#define run_stretch OWN(run_stretch)
#define run_past_caches OWN(run_past_caches)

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

#define SET_ASIDE(T, out)                                  \
    T out##_aside[STRETCH] __attribute__((aligned(LINE))); \
    T *out##_home = IS_INPUT(out) ? 0 : out;
#define DIVERT(T, out) \
    if (out##_home)    \
        out = (T *)((u64)out##_aside - (u64)(origin + first) * sizeof(T));
#define DELIVER(T, out)                                                               \
    if (out##_home)                                                                   \
        write_past_caches((char *)(out##_home + origin + first), (char *)out##_aside, \
                          length *(i64)sizeof(T));

FN void run_stretch(PARAMETERS, State *s, i64 first, i64 count, Lanes *lanes);

/* `origin` is the element of each output that point 0 makes. */
FN void run_past_caches(PARAMETERS, State *s, i64 origin, i64 first, i64 count, Lanes *lanes) {
    EACH_OUTPUT(SET_ASIDE)
    for (i64 end = first + count, length; first < end; first += length) {
        length = LEAST(end - first, STRETCH - (first & (STRETCH - 1)));
        EACH_OUTPUT(DIVERT)
        run_stretch(ARGUMENTS, s, first, length, lanes);
        EACH_OUTPUT(DELIVER)
    }
    /* No ordinary fence orders such writes. */
    __asm__ volatile("sfence" ::: "memory");
}
