/* What the examples share: a size from the command line, checks of the answer, and pictures. */
#pragma once

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "beck/beck.h"

static bool example_failed;

/* The first argument, if there is one. */
static inline int64_t size_argument(int argc, char **argv, const char *what, int64_t least,
                                    int64_t otherwise) {
    char *end = NULL;
    int64_t size = argc > 1 ? strtoll(argv[1], &end, 10) : otherwise;
    if (argc > 2 || (end && *end) || size < least || size > INT64_C(1) << 40) {
        fprintf(stderr, "Usage: %s [%s, at least %" PRId64 "; default %" PRId64 "]\n", argv[0],
                what, least, otherwise);
        exit(2);
    }
    return size;
}

static inline void check(const char *what, double actual, double expected, double tolerance) {
    bool is_right = fabs(actual - expected) <= tolerance;
    printf("%-24s %14.9g   expected %.9g within %.2g%s\n", what, actual, expected, tolerance,
           is_right ? "" : "   WRONG");
    example_failed |= !is_right;
}

/* Checks the mean of independent samples, to four standard errors beyond any known bias. */
static inline bk_array check_mean(const char *what, bk_array samples, double expected,
                                  double bias) {
    bk_array mean = bk_mean(samples);
    double standard_error = sqrt(bk_value(bk_variance(samples)) / (double)bk_size(samples));
    check(what, bk_value(mean), expected, 4 * standard_error + bias);
    return mean;
}

static inline void *allocate(int64_t count, size_t item_bytes) {
    void *memory = calloc((size_t)count, item_bytes);
    if (!memory) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return memory;
}

/* The elements, in memory that the caller frees. */
static inline void *copy_to_host(bk_array x) {
    size_t item_bytes = bk_dtype_size(bk_dtype_of(x));
    void *data = allocate(bk_size(x), item_bytes);
    bk_read(x, data, (size_t)bk_size(x) * item_bytes);
    return data;
}

/* Writes a matrix as a PGM picture, from black at its least element to white at its greatest. */
static inline void write_picture(const char *path, bk_array x) {
    uint8_t *pixels = copy_to_host(bk_formula("d = x - min(x); u8(d / max(d) * 255 + 0.5)", x));
    size_t count = (size_t)bk_size(x);
    FILE *file = fopen(path, "wb");
    if (file)
        fprintf(file, "P5\n%" PRId64 " %" PRId64 "\n255\n", bk_extent(x, 1), bk_extent(x, 0));
    bool is_written = file && fwrite(pixels, 1, count, file) == count;
    if ((file && fclose(file) != 0) || !is_written) {
        perror(path);
        example_failed = true;
    } else {
        printf("wrote %s\n", path);
    }
    free(pixels);
}

/* Prints a hash of the result, which is the same on every device. Returns the exit status. */
static inline int finish(bk_context cx, bk_array result) {
    printf("hash %016" PRIx64 "\n", bk_hash(result));
    return bk_close(cx) != BK_OK || example_failed;
}

/* The closed form of Black and Scholes, from the C library's functions. */
static inline double exact_call(double spot, double strike, double rate, double sigma,
                                double years) {
    double spread = sigma * sqrt(years), present_strike = strike * exp(-rate * years);
    double d = log(spot / present_strike) / spread + spread / 2;
    return (spot * erfc(-d / sqrt(2)) - present_strike * erfc((spread - d) / sqrt(2))) / 2;
}
