#include "backend/cuda/loader.h"

#include "backend/common.h"
#include "base/fp_mode.h"
#include "base/numbers.h"
#include "os/shared_library.h"
#include "os/threads.h"

CudaLibrary cu;

static unsigned loaded_in; /* a fork generation, or 0 */
static bk_error load_error;

static bool start_driver(bk_error *error) {
    FpMode mode = fp_mode_enter(); /* it loads more libraries */
    CudaResult result = cu.Init(0);
    fp_mode_leave(mode);
    if (cuda_check(result, "start", error))
        return cuda_check(cu.DriverGetVersion(&cu.version), "tell its version", error);
    error_prefix(error, "check that nvidia-smi lists a GPU and CUDA_VISIBLE_DEVICES allows it; ");
    return false;
}

static void load(void) {
#define SYMBOL(name, suffix, ...) {"cu" #name #suffix, offsetof(CudaLibrary, name)},
    static const Symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    SharedLibrary *library = shared_library_open("libcuda.so.1", &load_error);
    if (!library) {
        error_prefix(&load_error, "no NVIDIA driver: install it, or give a container the GPU; ");
        return;
    }
    cu.path = shared_library_path(library);
    if (!shared_library_bind(library, symbols, COUNT_OF(symbols), &cu, &load_error))
        error_prefix(&load_error, "%s is older than CUDA 11: install a newer driver; ", cu.path);
    else if (start_driver(&load_error))
        loaded_in = fork_generation();
}

bool cuda_load(bk_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (loaded_in)
        return check_not_forked(loaded_in, "CUDA", error);
    *error = load_error;
    return false;
}

bool cuda_check(CudaResult result, const char *action, bk_error *error) {
    if (result == CUDA_OK)
        return true;
    const char *name = NULL, *cause = NULL;
    cu.GetErrorName(result, &name);
    cu.GetErrorString(result, &cause);
    return FAIL(error, result == CUDA_OUT_OF_MEMORY ? BK_ERROR_MEMORY : BK_ERROR_DEVICE,
                "CUDA cannot %s: %s (%s %u)", action, cause ? cause : "unknown cause",
                name ? name : "error", result);
}
