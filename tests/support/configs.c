#include "support/configs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/device_tests.h"

static TestConfig configs[MAX_CONFIGS];
static int config_count;

static void add(const bk_device_info *device, const char *setting, const char *value,
                unsigned lists) {
    if (config_count == MAX_CONFIGS)
        return;
    TestConfig *config = &configs[config_count++];
    *config = (TestConfig){.device = device->id,
                           .setting = setting,
                           .value = value,
                           .absence = device->enabled ? NULL : device->reason,
                           .lists = lists,
                           .is_gpu = device->is_gpu,
                           .is_cuda = strcmp(device->backend, "cuda") == 0,
                           .has_f64 = device->has_f64};
    snprintf(config->name, sizeof config->name, "%s%s%s", device->id, value ? "/" : "",
             value ? value : "");
}

static void add_device(const bk_device_info *device) {
    const unsigned kind = CONFIGS_COMPILED | CONFIGS_KINDS, once = kind | CONFIGS_DEVICES;
    const unsigned native = once | CONFIGS_NATIVE;
    if (strcmp(device->backend, "ref") == 0) {
        add(device, NULL, NULL, CONFIGS_REF);
    } else if (strcmp(device->backend, "cpu") == 0) {
        add(device, "threads", "1", CONFIGS_COMPILED | CONFIGS_THREADS);
        add(device, "threads", "2", native | CONFIGS_HOST | CONFIGS_THREADS);
        add(device, "threads", "7", CONFIGS_COMPILED | CONFIGS_THREADS);
    } else if (strcmp(device->backend, "opencl") == 0) {
        /* Its templates are those that cpu runs, so the costly tests take it only on request. */
        add(device, "opencl_shape", "cpu",
            device->is_gpu || !wants_large_tests() ? CONFIGS_COMPILED : kind);
        add(device, "opencl_shape", "gpu", (device->is_gpu ? native : once) | CONFIGS_DRIVERS);
    } else {
        add(device, NULL, NULL, native | CONFIGS_DRIVERS);
    }
}

typedef enum { MATCH_NONE, MATCH_PART, MATCH_WHOLE } Match;

static Match match(const char *name, const char *filter) {
    if (!filter || !*filter)
        return MATCH_PART;
    Match best = MATCH_NONE;
    while (*filter) {
        size_t length = strcspn(filter, ",");
        if (length > 0 && strncmp(name, filter, length) == 0) {
            if (name[length] == '\0')
                return MATCH_WHOLE;
            if (name[length] == ':' || name[length] == '/')
                best = MATCH_PART;
        }
        filter += length + (filter[length] == ',');
    }
    return best;
}

int configs_select(unsigned lists, const char *filter, const TestConfig *found[MAX_CONFIGS]) {
    bk_device_info device;
    if (config_count == 0) {
        for (int i = 0; bk_device_at(i, &device); i++)
            add_device(&device);
        add(&(bk_device_info){.id = "auto", .backend = "", .enabled = true, .has_f64 = true},
            "compile", "background", CONFIGS_AUTO);
    }

    int count = 0;
    for (int i = 0; i < config_count; i++) {
        Match matched = match(configs[i].name, filter);
        unsigned is_on = configs[i].lists;
        if (matched == MATCH_WHOLE && (is_on & CONFIGS_COMPILED))
            is_on |= CONFIGS_KINDS;
        if (matched != MATCH_NONE && (is_on & lists))
            found[count++] = &configs[i];
    }
    return count;
}

const char *configs_filter(void) {
    return getenv("BECK_TEST_DEVICES");
}

bk_context config_open(const TestConfig *config) {
    bk_context cx = bk_open(config->device);
    bk_on_error(cx, NULL, NULL);
    if (config->setting && bk_check(cx) == BK_OK)
        bk_set(cx, config->setting, config->value);
    return cx;
}

bk_context open_ref(void) {
    return config_open(&(TestConfig){.device = "ref"});
}
