#include "runtime/device.h"

#include <pthread.h>
#include <string.h>

#include "base/numbers.h"
#include "runtime/probe.h"

static const Backend *const backends[] = {&cuda_backend, &opencl_backend, &cpu_backend};

static Device devices[MAX_DEVICES] = {
    {.info = {.id = "ref",
              .name = "Reference interpreter",
              .vendor = "Beck",
              .driver = "built in",
              .platform = "HOST",
              .usable = true,
              .target = {.has_f64 = true, .has_exact_f32 = true}}}};
static atomic_int device_counts[COUNT_OF(backends)];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static Device *first_of(int backend) {
    return &devices[1 + backend * MAX_DEVICES_PER_BACKEND];
}

static int count_devices(int backend) {
    if (device_counts[backend])
        return device_counts[backend];
    take_lock();
    if (!device_counts[backend]) {
        static DeviceInfo found[MAX_DEVICES_PER_BACKEND];
        memset(found, 0, sizeof found);
        int count = backends[backend]->enumerate(found);
        for (int i = 0; i < count; i++) {
            Device *device = first_of(backend) + i;
            probe_if_needed(backends[backend], &found[i]);
            device->info = found[i];
            device->number = (int)(device - devices);
            device->backend = backends[backend];
        }
        device_counts[backend] = count;
    }
    drop_lock();
    return device_counts[backend];
}

Device *device_interpreter(void) {
    return &devices[0];
}

Device *device_numbered(int number) {
    return &devices[number];
}

Device *device_of_backend(const Backend *backend, int index) {
    for (int b = 0; b < COUNT_OF(backends); b++)
        if (backends[b] == backend && index < count_devices(b))
            return first_of(b) + index;
    return NULL;
}

Device *device_at(int index) {
    for (int b = 0; b < COUNT_OF(backends) && index >= 0; b++) {
        if (index < count_devices(b))
            return first_of(b) + index;
        index -= count_devices(b);
    }
    return index == 0 ? device_interpreter() : NULL;
}

static Device *refuse(const char *id, const Device *device, bk_error *error) {
    error_set(error, BK_ERROR_DEVICE, "device %s cannot be used: %s", id, device->info.reason);
    return NULL;
}

Device *device_named(const char *id, bk_error *error) {
    if (strcmp(id, device_interpreter()->info.id) == 0)
        return device_interpreter();
    for (int b = 0; b < COUNT_OF(backends); b++) {
        if (strncmp(id, backends[b]->name, strlen(backends[b]->name)) != 0)
            continue;
        Device *first = first_of(b);
        int count = count_devices(b);
        for (int i = 0; i < count; i++)
            if (strcmp(id, first[i].info.id) == 0)
                return first[i].info.usable ? &first[i] : refuse(id, &first[i], error);
        if (count == 1 && !first->info.usable)
            return refuse(id, first, error);
    }
    error_set(error, BK_ERROR_DEVICE,
              "there is no device \"%s\": ids are auto, ref, cpu, opencl:N and cuda:N, and "
              "`beck devices` lists this machine's",
              id);
    return NULL;
}

const DeviceSettings default_device_settings = {.is_selected = true,
                                                .evergreen = true,
                                                .fp64 = true,
                                                .search_trials = 3,
                                                .timing_trials = 10,
                                                .watchdog_seconds = 300};

const DeviceSettings *device_settings(const Device *device) {
    (void)device;
    return &default_device_settings;
}

bool device_open(Device *device, bk_error *error) {
    if (!device->backend || device->driver)
        return true;
    take_lock();
    if (!device->driver)
        device->driver = device->backend->open(&device->info, &device->identity, error);
    drop_lock();
    return device->driver != NULL;
}

Target device_target(const Device *device, const Settings *settings) {
    Target target = device->info.target;
    target.fast_math = settings->fast_math;
    target.matmul_variant = settings->matmul_variant;
    if (target.dialect == DIALECT_OPENCL && settings->opencl_shape != SHAPE_CHOICE_AUTO)
        target.shape = settings->opencl_shape == SHAPE_CHOICE_GPU ? SHAPE_GPU : SHAPE_CPU;
    if (device->backend == &cpu_backend)
        target.compute_units = settings->threads;
    return target;
}
