/* Launching OpenCL kernels. */
#include <inttypes.h>
#include <limits.h>

#include "backend/opencl/driver.h"
#include "base/numbers.h"

/* NVIDIA's driver answers 256 for any kernel, and yet fits it to the size that it requires. */
int opencl_largest_group(Driver *driver, Program *program) {
    const OpenclDriver *opencl = (OpenclDriver *)driver;
    size_t threads = 0;
    bool is_known = !opencl->is_nvidia && queue_is_ours(&opencl->queue, NULL) &&
                    cl.GetKernelWorkGroupInfo(((OpenclProgram *)program)->kernel, opencl->device.id,
                                              CL_KERNEL_WORK_GROUP_SIZE, sizeof threads, &threads,
                                              NULL) == CL_SUCCESS;
    return is_known && threads > 0 && threads < INT_MAX ? (int)threads : INT_MAX;
}

static cl_int enqueue_grid(OpenclDriver *opencl, cl_kernel kernel, const Grid *grid) {
    size_t global[GRID_AXES], local[GRID_AXES];
    for (int axis = 0; axis < GRID_AXES; axis++) {
        global[axis] = (size_t)grid->threads[axis];
        local[axis] = (size_t)grid->group[axis];
    }
    return cl.EnqueueNDRangeKernel(opencl->commands, kernel, (cl_uint)grid->rank, NULL, global,
                                   local[0] ? local : NULL, 0, NULL, opencl_lap_event());
}

/* From the offsets of two more axes, a piece learns how many groups come before it and how many
 * the other pieces have. The prelude adds them to GROUP_ID and GROUP_COUNT. */
static cl_int enqueue_pieces(OpenclDriver *opencl, cl_kernel kernel, const Dispatch *dispatch) {
    int64_t most = opencl->piece_threads / dispatch->group_size;
    cl_int code = CL_SUCCESS;
    for (int64_t first = 0; code == CL_SUCCESS && first < dispatch->groups; first += most) {
        int64_t groups = min_i64(most, dispatch->groups - first);
        size_t offset[] = {0, (size_t)first, (size_t)(dispatch->groups - groups)};
        size_t global[] = {(size_t)(groups * dispatch->group_size), 1, 1};
        size_t local[] = {(size_t)dispatch->group_size, 1, 1};
        code = cl.EnqueueNDRangeKernel(opencl->commands, kernel, COUNT_OF(global), offset, global,
                                       local, 0, NULL, opencl_lap_event());
        if (code != CL_SUCCESS && first > 0)
            opencl->fault = code;
    }
    return code;
}

static cl_int enqueue(OpenclDriver *opencl, cl_kernel kernel, const Dispatch *dispatch) {
    for (int i = 0; i < dispatch->argument_count; i++) {
        size_t bytes = dispatch->sizes[i] ? dispatch->sizes[i] : sizeof(cl_mem);
        const Word *word = &dispatch->arguments[i];
        cl_int code = bytes == LOCAL_ARGUMENT
                          ? cl.SetKernelArg(kernel, (cl_uint)i, word->bits, NULL)
                          : cl.SetKernelArg(kernel, (cl_uint)i, bytes, word);
        if (code != CL_SUCCESS)
            return code;
    }
    if (dispatch->grid)
        return enqueue_grid(opencl, kernel, dispatch->grid);
    if (dispatch->groups * dispatch->group_size > opencl->piece_threads)
        return enqueue_pieces(opencl, kernel, dispatch);
    size_t local = (size_t)dispatch->group_size, global = local * (size_t)dispatch->groups;
    return cl.EnqueueNDRangeKernel(opencl->commands, kernel, 1, NULL, &global, &local, 0, NULL,
                                   opencl_lap_event());
}

/* A user's kernel would notice being cut in pieces. AMD's driver checks this limit only if it is
 * given the size of a group. */
static bool check_grid(const OpenclDriver *opencl, const Grid *grid, bk_error *error) {
    int64_t threads = grid ? grid->threads[0] * grid->threads[1] * grid->threads[2] : 0;
    return !opencl->is_amd || threads <= UINT32_MAX ||
           FAIL(error, BK_ERROR_ARGUMENT, "AMD allows under 2^32 threads in a launch, not %" PRId64,
                threads);
}

bool opencl_launch(Driver *driver, Program *program, const Dispatch *dispatch, bk_error *error) {
    OpenclDriver *opencl = (OpenclDriver *)driver;
    cl_kernel kernel = ((OpenclProgram *)program)->kernel;
    if (!check_grid(opencl, dispatch->grid, error) || !queue_admit(&opencl->queue, error) ||
        !opencl_check(ENQUEUE(opencl, enqueue(opencl, kernel, dispatch)), "launch a kernel", error))
        return false;
    /* Without a flush, a driver may leave the device idle until the host waits. If it fails the
     * kernel runs all the same, so the caller must not take its inputs to be unchanged. */
    opencl_flush(opencl);
    return true;
}
