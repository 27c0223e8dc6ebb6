#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "json.h"
#include "suggest.h"

static char complaint[2 * BK_MESSAGE_SIZE];
static bool is_silent;

bool fall_silent(void) {
    is_silent = true;
    return freopen("/dev/null", "w", stdout) != NULL;
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    fflush(stdout);
    if (!is_silent)
        fprintf(stderr, "beck: %s\n", complaint);
}

const char *last_complaint(void) {
    return complaint;
}

static void complain_of_device(const char *device, const bk_error *error) {
    Suggestion suggestion = suggest_for(device);
    suggest_consider(&suggestion, "auto");
    bool exists = strcmp(device, "auto") == 0;
    bk_device_info info;
    for (int i = 0; bk_device_at(i, &info); i++) {
        exists |= strcmp(info.id, device) == 0;
        if (info.enabled)
            suggest_consider(&suggestion, info.id);
    }
    complain("%s%s", error->message, exists ? "" : suggest_text(&suggestion));
}

bool open_context(const char *device, bk_context *cx) {
    *cx = bk_open(device);
    return check_opened(*cx, device);
}

bool check_opened(bk_context cx, const char *device) {
    bk_on_error(cx, NULL, NULL);
    bk_error error;
    if (bk_take_error(cx, &error) == BK_OK)
        return true;
    bk_close(cx);
    complain_of_device(device ? device : "auto", &error);
    return false;
}

bool can_open(const char *device) {
    bk_context cx;
    return open_context(device, &cx) && bk_close(cx) == BK_OK;
}

static ExitStatus exit_status_of(bk_status status) {
    switch (status) {
    case BK_OK:
        return EXIT_DONE;
    case BK_ERROR_ARGUMENT:
    case BK_ERROR_SHAPE:
    case BK_ERROR_TYPE:
    case BK_ERROR_INPUT:
    case BK_ERROR_OUTPUT:
        return EXIT_USAGE;
    default:
        return EXIT_FAILED;
    }
}

ExitStatus close_context(bk_context cx) {
    bk_error error;
    bk_status status = bk_take_error(cx, &error);
    if (status != BK_OK)
        complain("%s", error.message);
    bk_close(cx);
    return exit_status_of(status);
}

const char *input_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? "/dev/stdin" : operand;
}

HashText hash_text(uint64_t hash) {
    HashText digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64, hash);
    return digits;
}

static uint64_t json_launches_on(bk_context cx, const char *device) {
    uint64_t launches = bk_launches_on(cx, device);
    if (launches)
        json_integer(device, (int64_t)launches);
    return launches;
}

/* Listing the devices loads their drivers, so it is left out when the host did all the work. */
static void json_launches(bk_context cx, uint64_t total) {
    json_begin_object("launches");
    uint64_t found = json_launches_on(cx, "ref");
    found += json_launches_on(cx, "cpu");
    bk_device_info info;
    for (int i = 0; found < total && bk_device_at(i, &info); i++)
        if (strcmp(info.id, "ref") != 0 && strcmp(info.id, "cpu") != 0)
            found += json_launches_on(cx, info.id);
    json_end_object();
}

void json_stats(bk_context cx) {
    bk_stats stats = {0};
    bk_get_stats(cx, &stats);
    json_begin_object("stats");
    json_launches(cx, stats.launches);
    json_integer("kernels_compiled", (int64_t)stats.kernels_compiled);
    json_integer("bytes_to_device", (int64_t)stats.bytes_to_device);
    json_integer("bytes_from_device", (int64_t)stats.bytes_from_device);
    json_integer("peak_bytes", (int64_t)stats.peak_bytes);
    json_integer("fallbacks", (int64_t)stats.fallbacks);
    json_integer("verify_failures", (int64_t)stats.verify_failures);
    json_end_object();
}
