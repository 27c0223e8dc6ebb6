/*
 * Writing past the caches pays only for whole lines, and strips end anywhere, so the outputs are
 * diverted to the stack for a stretch of points. One that overwrites an input has its lines in
 * cache already, and is left alone.
 */
#define run_stretch OWN(run_stretch)
#define run_past_caches OWN(run_past_caches)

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
    end_writing_past_caches();
}
