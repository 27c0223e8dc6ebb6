/* NVRTC, NVIDIA's compiler as a library. It is large, so it is loaded for the first compile. */
#pragma once

#include <pthread.h>

#include "backend/backend.h"
#include "os/shared_library.h"

typedef unsigned NvrtcResult;
typedef struct _nvrtcProgram *NvrtcProgram;

/* X(result, name, parameters). A test compares this list with the toolkit's header. */
#define NVRTC_FUNCTIONS(X)                                                         \
    X(const char *, GetErrorString, NvrtcResult)                                   \
    X(NvrtcResult, Version, int *, int *)                                          \
    X(NvrtcResult, GetNumSupportedArchs, int *)                                    \
    X(NvrtcResult, GetSupportedArchs, int *)                                       \
    X(NvrtcResult, CreateProgram, NvrtcProgram *, const char *, const char *, int, \
      const char *const *, const char *const *)                                    \
    X(NvrtcResult, CompileProgram, NvrtcProgram, int, const char *const *)         \
    X(NvrtcResult, GetProgramLogSize, NvrtcProgram, size_t *)                      \
    X(NvrtcResult, GetProgramLog, NvrtcProgram, char *)                            \
    X(NvrtcResult, GetCUBINSize, NvrtcProgram, size_t *)                           \
    X(NvrtcResult, GetCUBIN, NvrtcProgram, char *)                                 \
    X(NvrtcResult, GetPTXSize, NvrtcProgram, size_t *)                             \
    X(NvrtcResult, GetPTX, NvrtcProgram, char *)                                   \
    X(NvrtcResult, DestroyProgram, NvrtcProgram *)

typedef struct {
    char path[PATH_SIZE];
    int capability; /* of the card: 90 for 9.0 */

    pthread_mutex_t lock; /* for loading, which fills in the rest */
    bool loaded;
    int major, minor;
    int architecture; /* the card's own, or the newest before it that NVRTC knows */
#define DECLARE(result, name, ...) result (*(name))(__VA_ARGS__);
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} Nvrtc;

/* Finds the newest NVRTC that suits both the driver, 12040 for CUDA 12.4, and the card. */
bool nvrtc_find(Nvrtc *nvrtc, int driver_version, int capability, bk_error *error);
/* Covers its files, the card's architecture and the options. */
Hash nvrtc_identity(const Nvrtc *nvrtc, Hash hash);
/* Runs in this process. Gives a cubin, or terminated PTX for a card that is newer than NVRTC. */
bool nvrtc_compile(Nvrtc *nvrtc, const CompileJob *job, Binary *binary, bk_error *error);
/* Once it has been loaded. */
bool nvrtc_makes_cubin(const Nvrtc *nvrtc);
/* Its file and its arguments, a line each. */
void nvrtc_describe(Nvrtc *nvrtc, const CompileJob *job, Text *lines);
