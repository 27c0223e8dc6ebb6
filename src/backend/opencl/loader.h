/* The OpenCL ICD loader, opened at run time. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "base/error.h"

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                  \
    X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel)   \
    X(CreateProgramWithBinary) X(CreateProgramWithSource) X(EnqueueBarrierWithWaitList)      \
    X(EnqueueCopyBuffer) X(EnqueueMapBuffer) X(EnqueueMarkerWithWaitList)                    \
    X(EnqueueMigrateMemObjects) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer)                 \
    X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer) X(Finish) X(Flush) X(GetCommandQueueInfo) \
    X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) X(GetMemObjectInfo) X(GetPlatformIDs)   \
    X(GetPlatformInfo) X(GetProgramBuildInfo) X(GetProgramInfo) X(ReleaseCommandQueue)       \
    X(ReleaseContext) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseMemObject) X(ReleaseProgram) \
    X(GetEventProfilingInfo) X(GetKernelWorkGroupInfo) X(RetainEvent) X(SetKernelArg)        \
    X(CreateImage) X(WaitForEvents)
/* clang-format on */

typedef struct {
#define DECLARE(name) __typeof__(cl##name) *(name);
    OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
} OpenclFunctions;

/* Valid once opencl_load has succeeded. */
extern OpenclFunctions cl;

/* Fails in the child of a process that had loaded it. */
bool opencl_load(bk_error *error);

/* True for CL_SUCCESS. Otherwise the error reads "OpenCL cannot ACTION: CODE". */
bool opencl_check(cl_int code, const char *action, bk_error *error);
