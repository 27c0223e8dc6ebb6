#include "backend/opencl/loader.h"

#include "backend/common.h"
#include "base/numbers.h"
#include "os/shared_library.h"
#include "os/threads.h"

OpenclFunctions cl;

static unsigned loaded_in; /* a fork generation, or 0 */
static bk_error load_error;

static void load(void) {
#define SYMBOL(name) {"cl" #name, offsetof(OpenclFunctions, name)},
    static const Symbol symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};
    SharedLibrary *library = shared_library_open("libOpenCL.so.1", &load_error);
    if (!library)
        error_prefix(&load_error,
                     "no OpenCL loader: install one (ocl-icd-libopencl1 on Debian) and "
                     "a driver for the device; ");
    else if (!shared_library_bind(library, symbols, COUNT_OF(symbols), &cl, &load_error))
        error_prefix(&load_error, "%s is older than OpenCL 1.2: ", shared_library_path(library));
    else
        loaded_in = fork_generation();
}

bool opencl_load(bk_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (loaded_in)
        return check_not_forked(loaded_in, "OpenCL", error);
    *error = load_error;
    return false;
}

static const char *code_name(cl_int code) {
#define NAME(code) \
    case code:     \
        return #code
    switch (code) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_MAP_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_WORK_ITEM_SIZE);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return "error";
    }
}

bool opencl_check(cl_int code, const char *action, bk_error *error) {
    if (code == CL_SUCCESS)
        return true;
    bool is_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return FAIL(error, is_memory ? BK_ERROR_MEMORY : BK_ERROR_DEVICE, "OpenCL cannot %s: %s (%d)",
                action, code_name(code), code);
}
