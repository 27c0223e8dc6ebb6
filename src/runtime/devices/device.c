#include "runtime/devices/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "os/host.h"
#include "runtime/devices/exit_guard.h"
#include "runtime/devices/probe.h"

static const Backend *const backends[] = {&cuda_backend, &opencl_backend, &cpu_backend};

static Device devices[MAX_DEVICES] = {{.info = {.id = "ref",
                                                .name = "Reference interpreter",
                                                .vendor = "Beck",
                                                .driver = "built in",
                                                .platform = "HOST",
                                                .usable = true,
                                                .target = {.has_f64 = true, .has_exact_f32 = true}},
                                       .settings = &default_device_settings}};
static atomic_int device_counts[COUNT_OF(backends)];
static _Atomic(DeviceSet) lost;

/* A device file and what it makes of each device. None is freed: other threads may be
 * reading it. */
typedef struct Policy Policy;

struct Policy {
    DeviceFile file;
    DeviceSettings settings[MAX_DEVICES];
    char omission[2 * DEVICE_TEXT_SIZE];
    Policy *older;
};

static _Atomic(Policy *) policy;
static Policy *newest_policy;
static char followed_path[SETTING_PATH_SIZE];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void hold_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void begin_child(void) {
    for (int i = 0; i < MAX_DEVICES; i++)
        devices[i].occupants = 0;
    drop_lock();
}

/* The settings' lock is taken under this one, so a fork must come to it later, and a fork calls the
 * newest handlers first. */
static void survive_fork(void) {
    Settings unused;
    settings_get(&unused, &(bk_error){0});
    pthread_atfork(hold_lock, drop_lock, begin_child);
}

static void take_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, survive_fork);
    hold_lock();
}

/* Under the lock. */
static void apply_policy(Device *device) {
    if (!policy) {
        device->settings = &default_device_settings;
        return;
    }
    DeviceSettings *settings = &policy->settings[device->number];
    if (device->backend) {
        *settings = device_file_settings(&policy->file, &device->info);
    } else {
        *settings = default_device_settings;
        settings->is_selected = !policy->file.disables_interpreter;
    }
    device->settings = settings;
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
            apply_policy(device);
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

Device *device_take(DeviceSet *set) {
    if (!*set)
        return NULL;
    Device *device = &devices[__builtin_ctzll(*set)];
    *set &= *set - 1;
    return device;
}

bool backend_is_listed(const Backend *backend) {
    for (int b = 0; b < COUNT_OF(backends); b++)
        if (backends[b] == backend)
            return device_counts[b] > 0;
    return false;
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

const char *device_obstacle(const Device *device) {
    if (!device->info.usable)
        return device->info.reason;
    if (lost & device_bit(device))
        return device->loss;
    if (device_settings(device)->is_selected)
        return NULL;
    if (!device->backend)
        return "the device file says DisableInterpreter";
    const Policy *current = policy;
    return current ? current->omission : NULL;
}

static Device *if_usable(const char *id, Device *device, bk_error *error) {
    const char *obstacle = device_obstacle(device);
    if (!obstacle)
        return device;
    error_set(error, BK_ERROR_DEVICE, "device %s cannot be used: %s", id, obstacle);
    return NULL;
}

Device *device_named(const char *id, bk_error *error) {
    if (strcmp(id, device_interpreter()->info.id) == 0)
        return if_usable(id, device_interpreter(), error);
    for (int b = 0; b < COUNT_OF(backends); b++) {
        if (strncmp(id, backends[b]->name, strlen(backends[b]->name)) != 0)
            continue;
        Device *first = first_of(b);
        int count = count_devices(b);
        for (int i = 0; i < count; i++)
            if (strcmp(id, first[i].info.id) == 0)
                return if_usable(id, &first[i], error);
        if (count == 1 && !first->info.usable)
            return if_usable(id, first, error);
    }
    error_set(error, BK_ERROR_DEVICE,
              "there is no device \"%s\": ids are auto, ref, cpu, opencl:N and cuda:N, and "
              "`beck devices` lists this machine's",
              id);
    return NULL;
}

bool device_open(Device *device, bk_error *error) {
    if (!device->backend || device->driver)
        return true;
    take_lock();
    if (!device->driver) {
        device->driver = device->backend->open(&device->info, &device->identity, error);
        if (device->driver && !device_is_host(device))
            runtime_watch_exit();
    }
    drop_lock();
    return device->driver != NULL;
}

static bool has_named_f64_extension(const Device *device, const DeviceSettings *own) {
    return own->f64_extension[0] && device->info.target.dialect == DIALECT_OPENCL;
}

bool device_runs_f64(const Device *device) {
    const DeviceSettings *own = device_settings(device);
    return own->fp64 && (device->info.target.has_f64 || has_named_f64_extension(device, own));
}

/* Gathers from a smaller table are slower through an image. */
enum { LEAST_IMAGE_WORDS = 1 << 16 };

Target device_target(const Device *device, const Settings *settings) {
    const DeviceSettings *own = device_settings(device);
    Target target = device->info.target;
    target.fast_math = settings->fast_math;
    target.sweeps = settings->sweeps;
    target.forced_variant = settings->forced_variant;
    if (target.dialect == DIALECT_OPENCL && settings->opencl_shape != SHAPE_CHOICE_AUTO)
        target.shape = settings->opencl_shape == SHAPE_CHOICE_GPU ? SHAPE_GPU : SHAPE_CPU;
    if (device->backend == &cpu_backend) {
        target.compute_units = settings->threads;
        target.stream_kib = HOST_STREAMS ? settings->stream_kib : 0;
    }
    if (has_named_f64_extension(device, own)) {
        target.has_f64 = true;
        memcpy(target.f64_extension, own->f64_extension, sizeof target.f64_extension);
    }
    if (own->images) {
        target.least_image_words = LEAST_IMAGE_WORDS;
        target.most_image_words = device->info.max_image_words;
    }
    if (own->group_size)
        target.group_size =
            (int32_t)power_of_two_above(min_i64(own->group_size, target.max_group_size) + 1) / 2;
    return target;
}

void device_lose(Device *device, const bk_error *cause) {
    take_lock();
    if (!(lost & device_bit(device))) {
        snprintf(device->loss, sizeof device->loss, "it was lost: %.480s", cause->message);
        lost |= device_bit(device);
    }
    drop_lock();
}

bool device_finish(Device *device, bk_error *error) {
    if (device_is_host(device))
        return true;
    if (!(lost & device_bit(device))) {
        if (device->backend->finish(device->driver, error))
            return true;
        device_lose(device, error);
    }
    return FAIL(error, BK_ERROR_DEVICE, "%s cannot be used: %s", device->info.id, device->loss);
}

DeviceSet devices_lost(void) {
    return lost;
}

/* Under the lock. */
static void enact(Policy *next) {
    policy = next;
    apply_policy(device_interpreter());
    for (int b = 0; b < COUNT_OF(backends); b++)
        for (int i = 0; i < device_counts[b]; i++)
            apply_policy(first_of(b) + i);
}

/* Under the lock. Without a text, `name` is a path. */
static bool enact_file(const char *text, const char *name, bk_error *error) {
    Policy *next = calloc(1, sizeof *next);
    if (!next)
        return FAIL_NO_MEMORY(error);
    if (text ? !device_file_parse(&next->file, name, text, strlen(text), error)
             : !device_file_read(&next->file, name, error)) {
        device_file_free(&next->file);
        free(next);
        return false;
    }
    snprintf(next->omission, sizeof next->omission, "no definition in %.400s matches it", name);
    next->older = newest_policy;
    newest_policy = next;
    enact(next);
    return true;
}

/* Under the lock. */
static bool follow(const char *path, const char *text, const char *name, bk_error *error) {
    if (!text && !*path)
        enact(NULL);
    else if (!enact_file(text, text ? name : path, error))
        return false;
    snprintf(followed_path, sizeof followed_path, "%s", path);
    return true;
}

bool devices_follow_setting(const char *path, bk_error *error) {
    take_lock();
    bool followed = strcmp(path, followed_path) == 0 || follow(path, NULL, NULL, error);
    drop_lock();
    return followed;
}

bool devices_follow_text(const char *text, const char *name, bk_error *error) {
    Settings settings;
    settings_get(&settings, error); /* bk_open reports bad values */
    take_lock();
    bool followed = follow(settings.config, text, name, error);
    drop_lock();
    return followed;
}

const DeviceFile *devices_file(void) {
    const Policy *current = policy;
    return current ? &current->file : NULL;
}
