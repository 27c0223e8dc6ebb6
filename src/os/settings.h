/* The settings: defaults, then BECK_* variables, then bk_configure, then bk_set. */
#pragma once

#include "base/variant.h"
#include "os/log.h"

enum { SETTING_PATH_SIZE = 1024, DEVICE_ID_SIZE = 32, MAX_THREADS = 1024 };
enum { MAX_CACHE_MIB = 1 << 20, MAX_KIB = 1 << 30 };

typedef enum { VERIFY_FIRST, VERIFY_ALL, VERIFY_OFF } VerifyMode;
typedef enum { COMPILE_IN_BACKGROUND, COMPILE_AND_WAIT } CompileMode;
typedef enum { SHAPE_CHOICE_AUTO, SHAPE_CHOICE_CPU, SHAPE_CHOICE_GPU } ShapeChoice;

typedef struct {
    /* These may differ between contexts. */
    char device[DEVICE_ID_SIZE];
    int threads;    /* of the cpu back end; by default the processors that the process may use */
    int stream_kib; /* see Target; by default twice the size of the last-level caches */
    ShapeChoice opencl_shape;
    SweepMode sweeps;
    VerifyMode verify;
    CompileMode compile;
    bool report_data; /* reports of wrong kernels may hold the program's */
    bool sync;
    bool fast_math;
    Variant forced_variant; /* for trials of one variant; no name sets it */
    bool joins_at_once;     /* likewise, for trials of joined kernels */

    /* These belong to the process. Paths are empty unless set. */
    char config[SETTING_PATH_SIZE];
    char cache_dir[SETTING_PATH_SIZE];
    int cache_mib; /* the most that the disk cache holds */
    char cc[SETTING_PATH_SIZE];
    LogLevel log;
    char trace[SETTING_PATH_SIZE];
    bool profile;
} Settings;

static inline bool settings_ask_for_times(const Settings *settings) {
    return settings->profile || settings->trace[0];
}

/* The settings of the process. A variable with a bad value is an error that names it, but
 * `settings` is filled in all the same, with the default in its place. */
bool settings_get(Settings *settings, bk_error *error);
/* Behind bk_configure. */
bool settings_configure(const char *name, const char *value, bk_error *error);
/* Behind bk_set. Refuses the settings that belong to the process. */
bool settings_change(Settings *settings, const char *name, const char *value, bk_error *error);
