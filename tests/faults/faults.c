#include "faults/faults.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "backend/opencl/loader.h"

const char faulty_cc_path[] = FAULTY_CC_PATH, faulty_opencl_path[] = FAULTY_OPENCL_PATH;

FaultyOpencl *faulty_opencl_install(void) {
    setenv("OPENCL_LAYERS", faulty_opencl_path, 1);
    bk_error error;
    cl_uint platforms = 0;
    if (!opencl_load(&error) || cl.GetPlatformIDs(0, NULL, &platforms) != CL_SUCCESS)
        return NULL;
    void *layer = dlopen(faulty_opencl_path, RTLD_NOW | RTLD_NOLOAD);
    return layer ? dlsym(layer, FAULTY_OPENCL_SYMBOL) : NULL;
}
