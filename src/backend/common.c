#include "backend/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/threads.h"

int device_unusable(DeviceInfo *device, const char *id, const char *format, ...) {
    device->usable = false;
    if (id)
        snprintf(device->id, sizeof device->id, "%s", id);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(device->reason, sizeof device->reason, format, arguments);
    va_end(arguments);
    return 1;
}

void device_explain_gaps(DeviceInfo *device) {
    const Target *target = &device->target;
    snprintf(device->reason, sizeof device->reason, "%s%s%s",
             target->has_f64 ? "" : "it has no f64, so it gets no kernel that uses f64",
             target->has_f64 || target->has_exact_f32 ? "" : "; ",
             target->has_exact_f32
                 ? ""
                 : "it flushes f32 subnormals or misrounds f32 division or square root, so it "
                   "gets kernels that depend on those only with BECK_FAST_MATH=1");
}

void device_set_text(char text[DEVICE_TEXT_SIZE], const char *value) {
    snprintf(text, DEVICE_TEXT_SIZE, "%s", value);
}

void report_compile_error(bk_error *error, const char *summary, const char *log) {
    if (!log || !*log) {
        error_set(error, BK_ERROR_COMPILE, "%s", summary);
        return;
    }
    log_line(LOG_SOURCE, "%s:\n%s", summary, log);
    const char *first = strstr(log, "error");
    while (first && first > log && first[-1] != '\n')
        first--;
    const char *shown = first ? first : log;
    size_t length = strnlen(shown, BK_MESSAGE_SIZE);
    while (length > 0 && shown[length - 1] == '\n')
        length--;
    error_set(error, BK_ERROR_COMPILE, "%s:\n%.*s", summary, (int)length, shown);
}

Hash hash_extend_strings(Hash hash, const char *const *strings) {
    for (; *strings; strings++)
        hash = hash_extend_string(hash, *strings);
    return hash;
}

Hash hash_extend_variables(Hash hash, const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        hash = hash_extend_string(hash, value ? value : "");
    }
    return hash;
}

bool check_not_forked(unsigned generation, const char *driver, bk_error *error) {
    return generation == fork_generation() ||
           FAIL(error, BK_ERROR_DEVICE,
                "%s was started before this process was forked, and cannot be used in the child: "
                "use the cpu device, or fork first",
                driver);
}
