/*
 * Kernels that gave wrong results, with their inputs and the bits that their source calls for.
 * The status is 1 if a result differs, 0 if none does, and 2 if the kernels cannot be run.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(table) (sizeof(table) / sizeof *(table))
#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(2)))

enum { MAX_ARGUMENTS = 1024 };

typedef struct {
    size_t bytes;
    const char *data; /* if NULL, every byte starts as `fill` */
    int fill;
} Array;

typedef struct {
    int array;   /* or -1 for a number, */
    size_t size; /* of so many bytes */
    uint64_t bits;
    int is_image; /* the array is passed as an image of 32-bit words */
} Argument;

typedef struct {
    const char *source, *entry;
    size_t groups, group_size;
    int is_cooperative; /* its groups wait for each other */
    int asked_bytes;    /* of CUDA's dynamic shared memory */
    int argument_count;
    const Argument *arguments;
} Launch;

/* Element i of `size` bytes is at offset + i * stride. */
typedef struct {
    int array;
    size_t size, stride, offset;
    int is_float, ignores_sign_of_zero;
    size_t count;
    const size_t *indices; /* if NULL, the first `count` */
    const char *expected;
} Check;
