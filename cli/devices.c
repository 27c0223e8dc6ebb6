/* beck devices */
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "report.h"

static void json_device(const bk_device_info *info) {
    json_begin_object(NULL);
    json_string("id", info->id);
    json_string("backend", info->backend);
    json_string("name", info->name);
    json_string("vendor", info->vendor);
    json_bool("enabled", info->enabled);
    json_string("reason", info->reason);
    json_end_object();
}

static void print_device(const bk_device_info *info) {
    if (!info->enabled) {
        printf("%-10s %s%sleft out: %s\n", info->id, info->name, *info->name ? "; " : "",
               info->reason);
        return;
    }
    printf("%-10s %s", info->id, info->name);
    if (*info->vendor)
        printf("; %s", info->vendor);
    if (*info->driver)
        printf("; %s", info->driver);
    if (info->memory_bytes)
        printf("; %.1f GiB", (double)info->memory_bytes / 0x1p30);
    printf("\n");
    if (*info->reason)
        printf("%-10s %s\n", "", info->reason);
}

static bool is_listed(const char *id) {
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (strcmp(info.id, id) == 0)
            return true;
    return false;
}

static ExitStatus run_devices(const Invocation *invocation) {
    const char *only = invocation->device;
    bool narrowed = only && is_listed(only);
    /* Opening a context is what finds fault with a setting or with a device's name. */
    if (!can_open(narrowed || !only ? "ref" : only))
        return EXIT_USAGE;
    if (invocation->json)
        json_begin_list(NULL);
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (!narrowed || strcmp(info.id, only) == 0)
            (invocation->json ? json_device : print_device)(&info);
    if (invocation->json)
        json_end_list();
    return EXIT_DONE;
}

const Command devices_command = {
    .name = "devices",
    .summary = "List every device, and why any is left out",
    .details = "With --device, lists that one alone.",
    .run = run_devices,
};
