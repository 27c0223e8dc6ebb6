/*
 * The interface to a driver. A driver knows no operation: it compiles text, owns memory and
 * launches. Each device runs its copies and launches in the order they were issued. Any thread may
 * call any function at any time, and the caller has set the default floating-point mode.
 */
#pragma once

#include "base/error.h"
#include "base/grid.h"
#include "base/hash.h"
#include "base/target.h"
#include "base/text.h"
#include "os/settings.h"

enum { MAX_DEVICES_PER_BACKEND = 16, DEVICE_TEXT_SIZE = 256 };

typedef struct {
    char id[DEVICE_ID_SIZE];
    char name[DEVICE_TEXT_SIZE];
    char vendor[DEVICE_TEXT_SIZE];
    char driver[DEVICE_TEXT_SIZE];     /* name and version, for people */
    char platform[16];                 /* HOST, CUDA, NVIDIA, AMD, INTEL, POCL or empty */
    char reason[2 * DEVICE_TEXT_SIZE]; /* why it is unusable, or what it lacks, and the remedy */
    bool usable;
    bool is_gpu;
    bool needs_probe; /* it does not claim exact f32 arithmetic, but may have it */
    int ordinal;      /* the back end's own number for it */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes; /* that its driver promises to allocate, or 0 for any */
    int32_t max_image_words;   /* 0 if it has no images */
    Target target;
    Hash probe_key; /* stands for its driver, if it needs a probe */
} DeviceInfo;

/* Each back end casts these to types of its own. The cpu back end's Memory is the host address. */
typedef struct Driver Driver;
typedef struct Memory Memory;
typedef struct Program Program;
typedef struct Download Download;

typedef struct Imaging Imaging;
typedef struct Sharing Sharing;
typedef struct Timing Timing;

/* Compiled code, from malloc. */
typedef struct {
    void *data;
    size_t bytes;
} Binary;

/* Binaries that outlast the process. */
typedef struct {
    bool (*get)(Hash key, Binary *binary);
    void (*put)(Hash key, const Binary *binary);
} BinaryCache;

typedef struct {
    const char *source;
    const char *entry;
    bool fast_math;
    bool is_users;            /* it may need more of the language than Beck's own kernels do */
    int watchdog_seconds;     /* 0 for no limit */
    bool is_cautious;         /* it optimises little or not at all; never under fast math */
    const BinaryCache *cache; /* for code that only a launch calls for, or NULL */
} CompileJob;

/* The cpu back end's entry point is `void entry(const Word *arguments, i64 group, i64 groups)`. */
typedef union {
    Memory *memory;
    uint64_t bits; /* a number's bytes, then zeros */
} Word;

/* As the size of an argument: its `bits` are a number of bytes of OpenCL's local memory. */
enum { LOCAL_ARGUMENT = UINT8_MAX };

typedef struct {
    int argument_count;
    const Word *arguments;
    const uint8_t *sizes; /* of each number in bytes, or 0 for memory */
    int64_t groups;       /* from 1 to 2^31 - 1, in one dimension */
    int group_size;       /* 1 for a CPU-shaped kernel */
    int threads;          /* the most that the cpu back end may use */
    const Grid *grid;     /* of a user's kernel, in place of the groups; or NULL */
    int asked_bytes;      /* of dynamic shared memory, the same for each program; CUDA only */
    bool is_cooperative;  /* all groups must run at once; only CUDA can see to it */
} Dispatch;

typedef struct {
    const char *name;
    /* Its memory is the host's, and a launch has ended when it returns. Of the functions for
     * memory, copies and waiting it has only the next. */
    bool runs_on_host;
    void (*copy_on_host)(Driver *driver, Memory *to, Memory *from, size_t bytes, int threads);

    /* Lists at least one entry: with no driver or no device, an unusable one that says why. */
    int (*enumerate)(DeviceInfo devices[MAX_DEVICES_PER_BACKEND]);
    /* Tries the f32 arithmetic of a device that needs it. Slow, so the caller keeps the verdict. */
    bool (*probe)(const DeviceInfo *device, bool *exact, bk_error *error);
    /* `identity` covers all that can change compiled code: device, driver, compiler and options. */
    Driver *(*open)(const DeviceInfo *device, Hash *identity, bk_error *error);
    void (*close)(Driver *driver);

    /* A compiler's complaint, crash or hang is BK_ERROR_COMPILE, with its log in the message. */
    bool (*compile)(Driver *driver, const CompileJob *job, Binary *binary, bk_error *error);
    /* For a reproducer, a line each: the compiler's file if it has one, then its arguments. */
    void (*describe_build)(Driver *driver, const CompileJob *job, Text *lines);
    Program *(*load)(Driver *driver, const CompileJob *job, const Binary *binary, bk_error *error);
    void (*unload)(Driver *driver, Program *program);
    /* The most threads in a group of this kernel. NULL if that is always what the Target allows. */
    int (*largest_group)(Driver *driver, Program *program);
    bool (*launch)(Driver *driver, Program *program, const Dispatch *dispatch, bk_error *error);

    /* Sizes are above 0. A full device is BK_ERROR_MEMORY. Memory may be released while in use. */
    Memory *(*allocate)(Driver *driver, size_t bytes, bk_error *error);
    void (*release)(Driver *driver, Memory *memory);
    /* The host data is the caller's again on return, though the copy may still be under way. */
    bool (*upload)(Driver *driver, Memory *to, const void *from, size_t bytes, bk_error *error);
    bool (*copy)(Driver *driver, Memory *to, Memory *from, size_t bytes, bk_error *error);
    /* Starts a copy. `await` must follow, and waits for nothing that was issued after it. */
    Download *(*download)(Driver *driver, void *to, Memory *from, size_t bytes, bk_error *error);
    /* The same from an offset, which is a multiple of 8. */
    Download *(*download_part)(Driver *driver, void *to, Memory *from, size_t offset, size_t bytes,
                               bk_error *error);
    bool (*await)(Driver *driver, Download *download, bk_error *error);
    /* Waits for everything issued so far. */
    bool (*finish)(Driver *driver, bk_error *error);
    const Imaging *imaging;
    const Sharing *sharing;
    const Timing *timing;
} Backend;

extern const Backend cpu_backend, opencl_backend, cuda_backend;
