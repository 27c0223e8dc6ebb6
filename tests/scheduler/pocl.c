#include "scheduler/pocl.h"

#include <stdlib.h>
#include <string.h>

Device *pocl_device(int which) {
    static const char *const kinds[] = {"pthread", "basic"};
    if (!backend_is_listed(&opencl_backend))
        setenv("POCL_DEVICES", "pthread basic", 1);
    Device *device;
    for (int i = 0; (device = device_of_backend(&opencl_backend, i)); i++)
        if (device->info.usable && strcmp(device->info.platform, "POCL") == 0 &&
            strstr(device->info.name, kinds[which]))
            return device;
    skip_for_lack_of("PoCL's pthread and basic devices");
}

Device *pretend_gpu(int which) {
    Device *device = pocl_device(which);
    device->info.is_gpu = true;
    device->info.target.compute_units = 128;
    return device;
}

static Faults faults = {.launches_left = -1, .allocations_left = -1};

static bool is_sound(bk_error *error) {
    return !faults.is_lost || FAIL(error, BK_ERROR_DEVICE, "it fell off the bus");
}

static bool has_run_out(atomic_int *left) {
    if (*left == 0)
        return true;
    *left -= *left > 0;
    return false;
}

static Program *faulty_load(Driver *driver, const CompileJob *job, const Binary *binary,
                            bk_error *error) {
    const char *pattern = faults.pattern;
    if (!faults.refuses_kernels && (!pattern || strstr(job->source, pattern)))
        return opencl_backend.load(driver, job, binary, error);
    error_set(error, BK_ERROR_COMPILE, "the kernel was refused");
    return NULL;
}

static bool faulty_launch(Driver *driver, Program *program, const Dispatch *dispatch,
                          bk_error *error) {
    faults.group_size = dispatch->group_size;
    if (!has_run_out(&faults.launches_left))
        return is_sound(error) && opencl_backend.launch(driver, program, dispatch, error);
    return FAIL(error, BK_ERROR_DEVICE, "the launch was refused");
}

static Memory *faulty_allocate(Driver *driver, size_t bytes, bk_error *error) {
    if (!has_run_out(&faults.allocations_left))
        return opencl_backend.allocate(driver, bytes, error);
    error_set(error, BK_ERROR_MEMORY, "the device is full");
    return NULL;
}

static Download *faulty_download(Driver *driver, void *to, Memory *from, size_t bytes,
                                 bk_error *error) {
    return is_sound(error) ? opencl_backend.download(driver, to, from, bytes, error) : NULL;
}

static bool faulty_finish(Driver *driver, bk_error *error) {
    faults.finishes++;
    if (faults.fails_to_finish)
        faults.is_lost = true;
    return opencl_backend.finish(driver, error) && is_sound(error);
}

Faults *inject_faults(Device *device) {
    static Backend faulty;
    faulty = opencl_backend;
    faulty.load = faulty_load;
    faulty.launch = faulty_launch;
    faulty.allocate = faulty_allocate;
    faulty.download = faulty_download;
    faulty.finish = faulty_finish;
    device->backend = &faulty;
    return &faults;
}
