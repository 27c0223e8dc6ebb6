/* What the tuner and its subprocess, which runs the candidates, say to each other. */
#pragma once

#include "codegen/family.h"
#include "runtime/devices/device_settings.h"

enum { MAX_BATCH = 16 };

/* The first message, which has no reply. */
typedef struct {
    Settings settings; /* naming one device */
    DeviceSettings device_settings;
} Greeting;

typedef enum {
    REQUEST_PREPARE, /* make the operands for `work`, to which the other requests then apply */
    REQUEST_COMPILE, /* all the variants, side by side */
    REQUEST_TRIAL    /* of the first variant */
} RequestKind;

typedef struct {
    RequestKind kind;
    Work work;
    int variant_count;
    Variant variants[MAX_BATCH]; /* NO_FAMILY stands for the default */
    bool checks;                 /* before timing */
    int samples;
    int64_t hopeless_nanoseconds; /* one sample is enough if it is slower than this, unless 0 */
} Request;

typedef struct {
    /* If this is above 0, the subprocess only says that it lives, and when to expect more. */
    double patience_seconds;
    bk_error error;

    /* For REQUEST_PREPARE. */
    Hash journal_key;
    Work class;
    Variant default_variant;

    /* For REQUEST_TRIAL. */
    uint64_t digest; /* of the results at full size, after a check */
    int64_t nanoseconds;
} Reply;
