/* CUDA's driver API, declared here and opened at run time, so that building needs no toolkit. */
#pragma once

#include "base/error.h"

typedef unsigned CudaResult;
typedef unsigned long long CudaAddress;
typedef struct CUctx_st *CudaContext;
typedef struct CUstream_st *CudaStream;
typedef struct CUevent_st *CudaEvent;
typedef struct CUmod_st *CudaModule;
typedef struct CUfunc_st *CudaFunction;
typedef unsigned long long CudaTexture;

/* NVIDIA's descriptions of a texture, with names for the fields that Beck sets. */
struct CUDA_RESOURCE_DESC_st;
struct CUDA_TEXTURE_DESC_st;
struct CUDA_RESOURCE_VIEW_DESC_st;

typedef struct {
    unsigned kind, padding;
    CudaAddress address;
    unsigned format, channels;
    size_t bytes;
    unsigned zeros[28];
} CudaLinearResource;

typedef struct {
    unsigned modes[4]; /* of addressing and filtering, which linear memory has no use for */
    unsigned flags;
    unsigned zeros[21];
} CudaSampling;

/* X(our name, NVIDIA's name, value). A test compares these lists with the toolkit's header. */
#define CUDA_CONSTANTS(X)                                                               \
    X(CUDA_OK, CUDA_SUCCESS, 0)                                                         \
    X(CUDA_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                  \
    X(CUDA_NOT_READY, CUDA_ERROR_NOT_READY, 600)                                        \
    X(CUDA_GROUP_THREADS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                 \
    X(CUDA_GROUP_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)             \
    X(CUDA_PROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                    \
    X(CUDA_LINEAR_TEXELS, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, 69)       \
    X(CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                     \
    X(CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                     \
    X(CUDA_COOPERATES, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                      \
    X(CUDA_MOST_GROUP_BYTES, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CUDA_ASKED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)             \
    X(CUDA_POINTER_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                      \
    X(CUDA_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                     \
    X(CUDA_NO_TIMING, CU_EVENT_DISABLE_TIMING, 2)                                       \
    X(CUDA_LINEAR_RESOURCE, CU_RESOURCE_TYPE_LINEAR, 2)                                 \
    X(CUDA_U32_TEXELS, CU_AD_FORMAT_UNSIGNED_INT32, 3)                                  \
    X(CUDA_READ_AS_INTEGER, CU_TRSF_READ_AS_INTEGER, 1)                                 \
    X(CUDA_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, 2)

/* X(name, the suffix of its symbol, parameters) */
#define CUDA_FUNCTIONS(X)                                                                        \
    X(Init, , unsigned)                                                                          \
    X(DriverGetVersion, , int *)                                                                 \
    X(GetErrorName, , CudaResult, const char **)                                                 \
    X(GetErrorString, , CudaResult, const char **)                                               \
    X(DeviceGetCount, , int *)                                                                   \
    X(DeviceGet, , int *, int)                                                                   \
    X(DeviceGetName, , char *, int, int)                                                         \
    X(DeviceGetAttribute, , int *, unsigned, int)                                                \
    X(DeviceTotalMem, _v2, size_t *, int)                                                        \
    X(DevicePrimaryCtxRetain, , CudaContext *, int)                                              \
    X(DevicePrimaryCtxRelease, _v2, int)                                                         \
    X(CtxPushCurrent, _v2, CudaContext)                                                          \
    X(CtxPopCurrent, _v2, CudaContext *)                                                         \
    X(StreamCreate, , CudaStream *, unsigned)                                                    \
    X(StreamQuery, , CudaStream)                                                                 \
    X(StreamSynchronize, , CudaStream)                                                           \
    X(StreamWaitEvent, , CudaStream, CudaEvent, unsigned)                                        \
    X(StreamDestroy, _v2, CudaStream)                                                            \
    X(EventCreate, , CudaEvent *, unsigned)                                                      \
    X(EventRecord, , CudaEvent, CudaStream)                                                      \
    X(EventSynchronize, , CudaEvent)                                                             \
    X(EventElapsedTime, , float *, CudaEvent, CudaEvent)                                         \
    X(EventDestroy, _v2, CudaEvent)                                                              \
    X(MemAlloc, _v2, CudaAddress *, size_t)                                                      \
    X(MemFree, _v2, CudaAddress)                                                                 \
    X(PointerGetAttribute, , void *, unsigned, CudaAddress)                                      \
    X(MemHostAlloc, , void **, size_t, unsigned)                                                 \
    X(MemHostGetDevicePointer, _v2, CudaAddress *, void *, unsigned)                             \
    X(MemFreeHost, , void *)                                                                     \
    X(MemcpyHtoDAsync, _v2, CudaAddress, const void *, size_t, CudaStream)                       \
    X(MemcpyDtoHAsync, _v2, void *, CudaAddress, size_t, CudaStream)                             \
    X(MemcpyDtoDAsync, _v2, CudaAddress, CudaAddress, size_t, CudaStream)                        \
    X(TexObjectCreate, , CudaTexture *, const struct CUDA_RESOURCE_DESC_st *,                    \
      const struct CUDA_TEXTURE_DESC_st *, const struct CUDA_RESOURCE_VIEW_DESC_st *)            \
    X(TexObjectDestroy, , CudaTexture)                                                           \
    X(ModuleLoadData, , CudaModule *, const void *)                                              \
    X(ModuleGetFunction, , CudaFunction *, CudaModule, const char *)                             \
    X(ModuleUnload, , CudaModule)                                                                \
    X(FuncSetAttribute, , CudaFunction, unsigned, int)                                           \
    X(LaunchCooperativeKernel, , CudaFunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, unsigned, CudaStream, void **)                                                   \
    X(LaunchKernel, , CudaFunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
      unsigned, CudaStream, void **, void **)

#define DECLARE(name, theirs, value) name = (value),
enum { CUDA_CONSTANTS(DECLARE) };
#undef DECLARE

/* Handles that stand for default streams. */
#define CUDA_LEGACY_STREAM ((CudaStream)1)
#define CUDA_THREAD_STREAM ((CudaStream)2)

typedef struct {
#define DECLARE(name, suffix, ...) CudaResult (*(name))(__VA_ARGS__);
    CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
    int version; /* 12040 for a driver of CUDA 12.4 */
    const char *path;
} CudaLibrary;

/* Valid once cuda_load has succeeded. */
extern CudaLibrary cu;

/* Loads and starts the driver. Fails in the child of a process that had done so. */
bool cuda_load(bk_error *error);

/* True for CUDA_OK. Otherwise the error reads "CUDA cannot ACTION: CAUSE". */
bool cuda_check(CudaResult result, const char *action, bk_error *error);
