#include "os/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ascii.h"
#include "base/decimal.h"
#include "base/numbers.h"
#include "os/environment.h"
#include "os/host.h"

typedef enum {
    KIND_TEXT,
    KIND_THREADS,
    KIND_KIBIBYTES,
    KIND_MEBIBYTES,
    KIND_FLAG,
    KIND_CHOICE
} SettingKind;
typedef enum { FOR_CONTEXT, FOR_PROCESS } SettingReach;

typedef struct {
    const char *name, *variable;
    size_t offset, size;
    SettingReach reach;
    SettingKind kind;
    const char *choices; /* in the order of their enum */
} Setting;

#define FIELD(field) offsetof(Settings, field), sizeof(((Settings *)0)->field)

static const Setting table[] = {
    {"device", "BECK_DEVICE", FIELD(device), FOR_CONTEXT, KIND_TEXT, NULL},
    {"threads", "BECK_THREADS", FIELD(threads), FOR_CONTEXT, KIND_THREADS, NULL},
    {"stream_kib", "BECK_STREAM_KIB", FIELD(stream_kib), FOR_CONTEXT, KIND_KIBIBYTES, NULL},
    {"opencl_shape", "BECK_OPENCL_SHAPE", FIELD(opencl_shape), FOR_CONTEXT, KIND_CHOICE,
     "auto, cpu, gpu"},
    {"sweeps", "BECK_SWEEPS", FIELD(sweeps), FOR_CONTEXT, KIND_CHOICE, "auto, never, always"},
    {"verify", "BECK_VERIFY", FIELD(verify), FOR_CONTEXT, KIND_CHOICE, "first, all, off"},
    {"compile", "BECK_COMPILE", FIELD(compile), FOR_CONTEXT, KIND_CHOICE, "background, wait"},
    {"report_data", "BECK_REPORT_DATA", FIELD(report_data), FOR_CONTEXT, KIND_FLAG, NULL},
    {"sync", "BECK_SYNC", FIELD(sync), FOR_CONTEXT, KIND_FLAG, NULL},
    {"fast_math", "BECK_FAST_MATH", FIELD(fast_math), FOR_CONTEXT, KIND_FLAG, NULL},
    {"config", "BECK_CONFIG", FIELD(config), FOR_PROCESS, KIND_TEXT, NULL},
    {"cache_dir", "BECK_CACHE_DIR", FIELD(cache_dir), FOR_PROCESS, KIND_TEXT, NULL},
    {"cache_mib", "BECK_CACHE_MIB", FIELD(cache_mib), FOR_PROCESS, KIND_MEBIBYTES, NULL},
    {"cc", "BECK_CC", FIELD(cc), FOR_PROCESS, KIND_TEXT, NULL},
    {"log", "BECK_LOG", FIELD(log), FOR_PROCESS, KIND_CHOICE,
     "off, warnings, plans, copies, source"},
    {"trace", "BECK_TRACE", FIELD(trace), FOR_PROCESS, KIND_TEXT, NULL},
    {"profile", "BECK_PROFILE", FIELD(profile), FOR_PROCESS, KIND_FLAG, NULL},
};

enum { SETTING_COUNT = COUNT_OF(table) };

static const int greatest_counts[] = {
    [KIND_THREADS] = MAX_THREADS, [KIND_KIBIBYTES] = MAX_KIB, [KIND_MEBIBYTES] = MAX_CACHE_MIB};
static const char flag_words[] = "0, 1, off, on, no, yes, false, true";

_Static_assert(sizeof(ShapeChoice) == sizeof(int) && sizeof(VerifyMode) == sizeof(int) &&
                   sizeof(CompileMode) == sizeof(int) && sizeof(LogLevel) == sizeof(int) &&
                   sizeof(SweepMode) == sizeof(int),
               "choices are stored as int");

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Settings defaults = {.device = "auto", .cache_mib = 512, .log = LOG_WARNINGS};
static Settings configured;
static bool is_configured[SETTING_COUNT];

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

static void start(void) {
    defaults.threads = (int)min_i64(host_processors(), MAX_THREADS);
    defaults.stream_kib = (int)min_i64(2 * host_cache_kib(defaults.threads), MAX_KIB);
    pthread_atfork(lock, unlock, unlock);
}

static bool parse_choice(const char *choices, const char *value, int *index, bk_error *error) {
    const char *word = choices;
    for (*index = 0; *word; ++*index) {
        size_t length = strcspn(word, ",");
        if (strlen(value) == length && ascii_alike(value, word, length))
            return true;
        word += length + strspn(word + length, ", ");
    }
    return FAIL(error, BK_ERROR_ARGUMENT, "'%.64s' is not one of %s", value, choices);
}

static bool parse_count(const char *value, int most, int *result, bk_error *error) {
    return decimal_parse_int(value, 1, most, result) ||
           FAIL(error, BK_ERROR_ARGUMENT, "'%.64s' is not a whole number from 1 to %d", value,
                most);
}

/* Leaves `settings` as it was if the value is bad. */
static bool parse(const Setting *setting, const char *value, Settings *settings, bk_error *error) {
    char *field = (char *)settings + setting->offset;
    int number = 0;
    switch (setting->kind) {
    case KIND_TEXT:
        if (strlen(value) >= setting->size)
            return FAIL(error, BK_ERROR_ARGUMENT, "'%.64s' is longer than %zu characters", value,
                        setting->size - 1);
        strncpy(field, value, setting->size);
        return true;
    case KIND_FLAG:
        if (!parse_choice(flag_words, value, &number, error))
            return false;
        *(bool *)field = number % 2 == 1;
        return true;
    case KIND_THREADS:
    case KIND_KIBIBYTES:
    case KIND_MEBIBYTES:
        if (!parse_count(value, greatest_counts[setting->kind], &number, error))
            return false;
        break;
    case KIND_CHOICE:
        if (!parse_choice(setting->choices, value, &number, error))
            return false;
        break;
    }
    memcpy(field, &number, sizeof number);
    return true;
}

static bool assign(const Setting *setting, const char *label, const char *value, Settings *settings,
                   bk_error *error) {
    if (parse(setting, value, settings, error))
        return true;
    error_prefix(error, "%s: ", label);
    return false;
}

static void copy_field(const Setting *setting, Settings *to, const Settings *from) {
    memcpy((char *)to + setting->offset, (const char *)from + setting->offset, setting->size);
}

static const Setting *find_setting(const char *name, bk_error *error) {
    char names[256] = "";
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (name && strcmp(name, table[i].name) == 0)
            return &table[i];
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", table[i].name);
    }
    error_set(error, BK_ERROR_ARGUMENT, "there is no setting '%.64s'; the settings are %s",
              name ? name : "", names);
    return NULL;
}

bool settings_get(Settings *settings, bk_error *error) {
    pthread_once(&started, start);
    bool good = true;
    bk_error later_error;
    *settings = defaults;
    lock();
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *value = environment_value(table[i].variable);
        if (is_configured[i])
            copy_field(&table[i], settings, &configured);
        else if (value && *value)
            good &=
                assign(&table[i], table[i].variable, value, settings, good ? error : &later_error);
    }
    log_set_level(settings->log);
    unlock();
    return good;
}

bool settings_configure(const char *name, const char *value, bk_error *error) {
    const Setting *setting = find_setting(name, error);
    if (!setting)
        return false;
    pthread_once(&started, start);
    lock();
    bool good = !value || assign(setting, name, value, &configured, error);
    if (good)
        is_configured[setting - table] = value != NULL;
    unlock();

    Settings current; /* read so that a new log level takes effect at once */
    bk_error reported_by_bk_open;
    settings_get(&current, &reported_by_bk_open);
    return good;
}

bool settings_change(Settings *settings, const char *name, const char *value, bk_error *error) {
    const Setting *setting = find_setting(name, error);
    if (!setting)
        return false;
    if (setting->reach == FOR_PROCESS)
        return FAIL(error, BK_ERROR_ARGUMENT,
                    "%s belongs to the process: set it with bk_configure or %s", name,
                    setting->variable);
    if (!value)
        return FAIL(error, BK_ERROR_ARGUMENT, "%s: the value is NULL", name);
    return assign(setting, name, value, settings, error);
}
