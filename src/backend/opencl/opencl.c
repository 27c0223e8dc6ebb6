/* The opencl back end: one context and one in-order queue on a device of any OpenCL 1.2 driver. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/images.h"
#include "backend/opencl/driver.h"
#include "backend/sharing.h"
#include "backend/timing.h"
#include "base/fp_mode.h"
#include "os/clock.h"
#include "os/threads.h"

static const double POLL_SECONDS = 200e-6;

static OpenclDriver *opencl_of(Driver *driver) {
    return (OpenclDriver *)driver;
}

static cl_int map_whole(OpenclDriver *opencl, cl_mem buffer, size_t bytes, char **data) {
    cl_int code;
    *data = cl.EnqueueMapBuffer(opencl->commands, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                bytes, 0, NULL, NULL, &code);
    return code;
}

static bool opencl_pin(Driver *driver, size_t bytes, Pinned *pinned, bk_error *error) {
    OpenclDriver *opencl = opencl_of(driver);
    if (opencl->device.shares_host_memory) {
        *pinned = (Pinned){.data = malloc(bytes)};
        return pinned->data || FAIL_NO_MEMORY(error);
    }
    cl_int code;
    cl_mem buffer = cl.CreateBuffer(opencl->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (!opencl_check(code, "pin host memory", error))
        return false;
    char *data;
    code = ENQUEUE(opencl, map_whole(opencl, buffer, bytes, &data));
    if (!opencl_check(code, "map pinned memory", error)) {
        cl.ReleaseMemObject(buffer);
        return false;
    }
    *pinned = (Pinned){data, buffer};
    return true;
}

static void opencl_unpin(Driver *driver, Pinned pinned) {
    if (!pinned.handle) {
        free(pinned.data);
        return;
    }
    cl_command_queue commands = opencl_of(driver)->commands;
    ENQUEUE(opencl_of(driver),
            cl.EnqueueUnmapMemObject(commands, pinned.handle, pinned.data, 0, NULL, NULL));
    cl.Finish(commands);
    cl.ReleaseMemObject(pinned.handle);
}

static void opencl_forget(Driver *driver, Signal *signal) {
    (void)driver;
    cl.ReleaseEvent((cl_event)signal);
}

/* An event belongs to one command, so a Signal is the latest of a series. */
static bool signal_by(cl_event event, cl_int code, Driver *driver, Signal **done,
                      const char *action, bk_error *error) {
    if (!opencl_check(code, action, error))
        return false;
    if (*done)
        opencl_forget(driver, *done);
    *done = (Signal *)event;
    opencl_flush(opencl_of(driver)); /* the wait reports any failure */
    return true;
}

/* Copies of the caller's own memory block, so that no error can leave one under way. */
static bool opencl_write(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error) {
    cl_event event = NULL;
    cl_int code =
        ENQUEUE(opencl_of(driver),
                cl.EnqueueWriteBuffer(opencl_of(driver)->commands, (cl_mem)transfer->memory,
                                      !transfer->pinned, transfer->offset, transfer->bytes,
                                      transfer->host, 0, NULL, &event));
    opencl_lap_include(event);
    return signal_by(event, code, driver, done, "copy to the device", error);
}

static bool opencl_read(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error) {
    cl_event event = NULL;
    cl_int code =
        ENQUEUE(opencl_of(driver),
                cl.EnqueueReadBuffer(opencl_of(driver)->commands, (cl_mem)transfer->memory,
                                     !transfer->pinned, transfer->offset, transfer->bytes,
                                     transfer->host, 0, NULL, &event));
    opencl_lap_include(event);
    return signal_by(event, code, driver, done, "copy from the device", error);
}

static bool opencl_mark(Driver *driver, Signal **done, bk_error *error) {
    cl_event event = NULL;
    cl_int code =
        ENQUEUE(opencl_of(driver),
                cl.EnqueueMarkerWithWaitList(opencl_of(driver)->commands, 0, NULL, &event));
    return signal_by(event, code, driver, done, "mark its queue", error);
}

static void poll_briefly(cl_event event) {
    double deadline = clock_seconds() + POLL_SECONDS;
    cl_int state;
    while (cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) ==
               CL_SUCCESS &&
           state > CL_COMPLETE && clock_seconds() < deadline)
        thread_relax();
}

static bool opencl_wait(Driver *driver, Signal *signal, bk_error *error) {
    cl_event event = (cl_event)signal;
    /* NVIDIA's own wait spins, and a CPU device needs the core. */
    if (opencl_of(driver)->is_gpu && !opencl_of(driver)->is_nvidia)
        poll_briefly(event);
    return opencl_check(cl.WaitForEvents(1, &event), "finish its work", error) &&
           opencl_check(opencl_of(driver)->fault, "complete a launch", error);
}

static const QueueCalls queue_calls = {"OpenCL",    opencl_pin,  opencl_unpin, opencl_write,
                                       opencl_read, opencl_mark, opencl_wait,  opencl_forget};

static void opencl_close(Driver *driver) {
    OpenclDriver *opencl = opencl_of(driver);
    if (!queue_is_ours(&opencl->queue, NULL))
        return;
    if (opencl->commands) {
        cl.Finish(opencl->commands);
        queue_close(&opencl->queue);
        cl.ReleaseCommandQueue(opencl->commands);
    }
    if (opencl->allocations)
        cl.ReleaseCommandQueue(opencl->allocations);
    if (opencl->context)
        cl.ReleaseContext(opencl->context);
    pthread_mutex_destroy(&opencl->enqueue_lock);
    free(opencl);
}

static bool start(OpenclDriver *opencl, bk_error *error) {
    const OpenclDevice *device = &opencl->device;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform, 0};
    cl_int code;
    opencl->context = cl.CreateContext(properties, 1, &device->id, NULL, NULL, &code);
    if (!opencl_check(code, "create a context", error))
        return false;
    if (!device->shares_host_memory)
        opencl->allocations = cl.CreateCommandQueue(opencl->context, device->id, 0, &code);
    if (!opencl_check(code, "create a queue", error))
        return false;
    Settings settings;
    settings_get(&settings, &(bk_error){0});
    opencl->keeps_times = settings_ask_for_times(&settings);
    opencl->commands = cl.CreateCommandQueue(
        opencl->context, device->id, opencl->keeps_times ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    return opencl_check(code, "create a queue", error) &&
           queue_open(&opencl->queue, &queue_calls, device->shares_host_memory, error);
}

static Driver *opencl_open(const DeviceInfo *info, Hash *identity, bk_error *error) {
    OpenclDriver *opencl = calloc(1, sizeof *opencl);
    if (!opencl) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    pthread_mutex_init(&opencl->enqueue_lock, NULL);
    opencl->is_gpu = info->is_gpu;
    opencl->is_nvidia = strcmp(info->platform, "NVIDIA") == 0;
    opencl->is_amd = strcmp(info->platform, "AMD") == 0;
    /* AMD's drivers, and any for 32-bit addresses, count a launch's threads in 32 bits. */
    opencl->piece_threads = INT32_MAX;
    FpMode mode = fp_mode_enter(); /* drivers load more libraries now */
    bool started = opencl_find_device(info, &opencl->device, error) && start(opencl, error);
    fp_mode_leave(mode);
    if (!started) {
        opencl_close((Driver *)opencl);
        return NULL;
    }
    opencl->info = *info;
    *identity = opencl->identity = opencl_options_identity(opencl_identity(info, &opencl->device));
    return (Driver *)opencl;
}

/* Drivers put off finding the memory until its first use, when it is too late to make room. */
static cl_int make_resident(OpenclDriver *opencl, cl_mem buffer) {
    cl_event event = NULL;
    cl_int code = ENQUEUE(opencl, cl.EnqueueMigrateMemObjects(
                                      opencl->allocations, 1, &buffer,
                                      CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, &event));
    if (code != CL_SUCCESS)
        return code;
    ENQUEUE(opencl, cl.Flush(opencl->allocations)); /* the wait reports any failure */
    code = cl.WaitForEvents(1, &event);
    cl.ReleaseEvent(event);
    return code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? CL_OUT_OF_RESOURCES : code;
}

static Memory *opencl_allocate(Driver *driver, size_t bytes, bk_error *error) {
    OpenclDriver *opencl = opencl_of(driver);
    if (!queue_is_ours(&opencl->queue, error))
        return NULL;
    cl_int code;
    cl_mem buffer = cl.CreateBuffer(opencl->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (code == CL_SUCCESS && opencl->allocations)
        code = make_resident(opencl, buffer);
    if (opencl_check(code, "allocate memory", error))
        return (Memory *)buffer;
    if (buffer)
        cl.ReleaseMemObject(buffer);
    if (code == CL_INVALID_BUFFER_SIZE)
        error_set(error, BK_ERROR_MEMORY,
                  "an array of %zu bytes is larger than the OpenCL device's limit of %" PRIu64,
                  bytes, opencl->device.max_buffer_bytes);
    else if (code == CL_OUT_OF_RESOURCES || error->status == BK_ERROR_MEMORY)
        error_set(error, BK_ERROR_MEMORY, "the OpenCL device is out of memory for %zu bytes",
                  bytes);
    return NULL;
}

static void opencl_release(Driver *driver, Memory *memory) {
    if (queue_is_ours(&opencl_of(driver)->queue, NULL))
        cl.ReleaseMemObject((cl_mem)memory);
}

static bool opencl_copy(Driver *driver, Memory *to, Memory *from, size_t bytes, bk_error *error) {
    OpenclDriver *opencl = opencl_of(driver);
    return queue_admit(&opencl->queue, error) &&
           opencl_check(
               ENQUEUE(opencl, cl.EnqueueCopyBuffer(opencl->commands, (cl_mem)from, (cl_mem)to, 0,
                                                    0, bytes, 0, NULL, opencl_lap_event())),
               "copy on the device", error);
}

/* clFinish would flush, and so have to hold the lock for as long as it waits. */
static bool opencl_finish(Driver *driver, bk_error *error) {
    Signal *end = NULL;
    if (!queue_is_ours(&opencl_of(driver)->queue, error) || !opencl_mark(driver, &end, error))
        return false;
    bool has_ended = opencl_wait(driver, end, error);
    opencl_forget(driver, end);
    return has_ended;
}

const Backend opencl_backend = {
    .name = "opencl",
    .enumerate = opencl_enumerate,
    .probe = opencl_probe,
    .open = opencl_open,
    .close = opencl_close,
    .compile = opencl_compile,
    .describe_build = opencl_describe_build,
    .load = opencl_load_program,
    .unload = opencl_unload_program,
    .largest_group = opencl_largest_group,
    .launch = specialised_launch,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .upload = queue_upload,
    .copy = opencl_copy,
    .download = queue_download,
    .download_part = queue_download_part,
    .await = queue_await,
    .finish = opencl_finish,
    .imaging = &opencl_imaging,
    .sharing = &opencl_sharing,
    .timing = &opencl_timing,
};
