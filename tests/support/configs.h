/* The configurations that tests run on: a device, with a thread count or a kernel shape. */
#pragma once

#include "beck/beck.h"

enum { MAX_CONFIGS = 64 };

/* The lists that a configuration can be on. They combine with `|`. */
typedef enum {
    CONFIGS_REF = 1,
    CONFIGS_COMPILED = 2,  /* all but ref */
    CONFIGS_KINDS = 4,     /* one for each kind of generated code, for costly tests */
    CONFIGS_NATIVE = 8,    /* cpu, and each GPU in GPU shape, for huge arrays */
    CONFIGS_DEVICES = 16,  /* one for each device but ref, where kernel shapes play no part */
    CONFIGS_HOST = 32,     /* cpu alone, for what every device has in common */
    CONFIGS_DRIVERS = 64,  /* one for each OpenCL and CUDA device */
    CONFIGS_THREADS = 128, /* cpu, with each number of threads */
    CONFIGS_AUTO = 256,    /* `auto`, where the interpreter stands in for kernels */
    CONFIGS_ALL = CONFIGS_REF | CONFIGS_COMPILED
} ConfigList;

typedef struct {
    char name[48]; /* "ref", "cpu/7", "opencl:0/gpu", "cuda:0" */
    const char *device;
    const char *setting, *value; /* for bk_set, or NULL */
    const char *absence;         /* why it cannot be used, or NULL */
    unsigned lists;
    bool is_gpu, is_cuda, has_f64;
} TestConfig;

/*
 * The configurations on any of `lists` that pass `filter`, absent ones included. A filter is a
 * comma-separated list of names or their leading parts, such as "cpu/2,opencl"; NULL or "" passes
 * all. A whole name selects a compiled configuration for CONFIGS_KINDS too.
 */
int configs_select(unsigned lists, const char *filter, const TestConfig *found[MAX_CONFIGS]);

/* The filter of this run: BECK_TEST_DEVICES. */
const char *configs_filter(void);

/* A context that prints no errors. If it cannot be had, it holds the reason. */
bk_context config_open(const TestConfig *config);
bk_context open_ref(void);
