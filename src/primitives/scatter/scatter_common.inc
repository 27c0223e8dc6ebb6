/* What every scatter kernel starts with. A TARGET is unsigned, so a dropped one is past `size`. */
#define SCATTER_PARAMETERS \
    GLOBAL T *result, GLOBAL const TARGET *targets, GLOBAL const T *values, i64 size, i64 count

#define VALUE(i) values[ONE_VALUE ? 0 : (i)]
