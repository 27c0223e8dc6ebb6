/* beck devices */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "report.h"

enum { OPTION_PRINT_CONFIG };

static bool is_interpreter(const bk_device_info *info) {
    return strcmp(info->backend, "ref") == 0;
}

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

static void print_size(uint64_t bytes) {
    const char *unit = "BKMGT";
    for (; unit[1] && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    printf("%" PRIu64 "%c", bytes, *unit);
}

/* In the device file's words, each after a space. */
static void print_settings(const bk_device_settings *settings) {
    printf("%s%s%s%s", settings->evergreen ? " Evergreen" : "", settings->fp64 ? " FP64" : "",
           settings->images ? " Images" : "", settings->shutdown_nop ? " ShutdownNOP" : "");
    if (settings->paranoid >= 0)
        printf(" Paranoid=%.15g", settings->paranoid);
    printf(" SearchTrials=%d TimingTrials=%d Watchdog=%d", settings->search_trials,
           settings->timing_trials, settings->watchdog_seconds);
    if (*settings->pragma_fp64)
        printf(" PragmaFP64=%s", settings->pragma_fp64);
    printf(" WorkGroupSize=%d Priority=%d", settings->work_group_size, settings->priority);
    if (settings->memory_limit) {
        printf(" MemoryLimit=");
        print_size(settings->memory_limit);
    }
    printf("\n");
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
    if (!is_interpreter(info)) {
        printf("%-10s %s of %d units;", "", info->is_gpu ? "GPU" : "CPU", info->compute_units);
        print_settings(&info->settings);
    }
    if (*info->reason)
        printf("%-10s %s\n", "", info->reason);
}

/* Leaves out the words that the file would take for something else. */
static void print_name_words(const char *name) {
    while (*name) {
        size_t length = strcspn(name, " \t\r\n");
        if (length > 0 && strcspn(name, "@#") >= length)
            printf(" %.*s", (int)length, name);
        name += length + (name[length] != '\0');
    }
}

static void print_file_entry(const bk_device_info *info) {
    if (is_interpreter(info)) {
        printf("\n%sInterpreter\n", info->enabled ? "Enable" : "Disable");
    } else if (info->enabled) {
        printf("\n@%s%s%s", info->id, *info->platform ? "@" : "", info->platform);
        print_name_words(info->name);
        printf("\n@%s", info->id);
        print_settings(&info->settings);
    }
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
    bool as_file = invocation->options[OPTION_PRINT_CONFIG].given;
    if (as_file && invocation->json) {
        complain("--print-config prints a device file, not JSON");
        return EXIT_USAGE;
    }
    /* Opening a context is what finds fault with a setting, the file or a device's name. */
    if (!can_open("auto"))
        return EXIT_USAGE;
    bool narrowed = only && is_listed(only);
    if (only && !narrowed && !can_open(only))
        return EXIT_USAGE;

    void (*show)(const bk_device_info *) = invocation->json ? json_device : print_device;
    if (as_file) {
        show = print_file_entry;
        printf(
            "# Beck uses only the devices defined here. A name's first mention gives words of the\n"
            "# device's name or vendor, and later mentions give its capabilities and settings.\n");
    }
    if (invocation->json)
        json_begin_list(NULL);
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++)
        if (!narrowed || strcmp(info.id, only) == 0)
            show(&info);
    if (invocation->json)
        json_end_list();
    return EXIT_DONE;
}

const Command devices_command = {
    .name = "devices",
    .summary = "List every device, and why any is left out",
    .details = "With --device, lists that one alone.",
    .options = {[OPTION_PRINT_CONFIG] = {"--print-config", NULL, OPTION_FLAG, NULL,
                                         "print a device file to start from"}},
    .run = run_devices,
};
