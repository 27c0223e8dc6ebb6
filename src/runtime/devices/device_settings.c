#include "runtime/devices/device_settings.h"

#include <math.h>
#include <string.h>

#include "base/ascii.h"
#include "base/decimal.h"
#include "base/numbers.h"

const DeviceSettings default_device_settings = {.is_selected = true,
                                                .evergreen = true,
                                                .fp64 = true,
                                                .search_trials = 3,
                                                .timing_trials = 10,
                                                .watchdog_seconds = 300};

typedef struct Keyword Keyword;

struct Keyword {
    const char *name;
    size_t offset, size;
    /* NULL for a capability. */
    bool (*parse)(const Keyword *keyword, const char *value, DeviceSettings *settings);
    const char *takes;
    int least, most;
};

static void *field_of(const Keyword *keyword, DeviceSettings *settings) {
    return (char *)settings + keyword->offset;
}

static bool parse_whole(const Keyword *keyword, const char *value, DeviceSettings *settings) {
    return decimal_parse_int(value, keyword->least, keyword->most, field_of(keyword, settings));
}

/* A finite number of at least 0. Returns its end, or NULL. */
static const char *parse_real(const char *value, double *number) {
    Literal literal;
    size_t length = decimal_read_literal(value, strlen(value), &literal);
    *number = literal.real;
    return length && value[0] != '-' && isfinite(*number) ? value + length : NULL;
}

static bool parse_tolerance(const Keyword *keyword, const char *value, DeviceSettings *settings) {
    const char *end = parse_real(value, field_of(keyword, settings));
    settings->is_paranoid = true;
    return end && !*end;
}

static bool parse_size(const Keyword *keyword, const char *value, DeviceSettings *settings) {
    static const char prefixes[] = "KkMmGgTt";
    double bytes;
    const char *unit = parse_real(value, &bytes);
    if (!unit)
        return false;
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(1 + (prefix - prefixes) / 2));
        unit += strcmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*unit && strcmp(unit, "B") != 0) || bytes < 1 || bytes >= 0x1p62)
        return false;
    *(uint64_t *)field_of(keyword, settings) = (uint64_t)bytes;
    return true;
}

/* It goes into generated code, so nothing but an identifier will do. */
static bool parse_identifier(const Keyword *keyword, const char *value, DeviceSettings *settings) {
    size_t length = 0;
    while (ascii_is_word(value[length]))
        length++;
    if (length == 0 || value[length] || length >= keyword->size || ascii_is_digit(value[0]))
        return false;
    strncpy(field_of(keyword, settings), value, keyword->size);
    return true;
}

#define FIELD(field) \
    .offset = offsetof(DeviceSettings, field), .size = sizeof(((DeviceSettings *)0)->field)
#define WHOLE(low, high) parse_whole, "a whole number from " #low " to " #high, low, high

static const Keyword keywords[] = {
    {"Evergreen", FIELD(evergreen)},
    {"FP64", FIELD(fp64)},
    {"Images", FIELD(images)},
    {"ShutdownNOP", FIELD(shutdown_nop)},
    {"Paranoid", FIELD(paranoid), parse_tolerance, "a number of 0 or more"},
    {"SearchTrials", FIELD(search_trials), WHOLE(1, 1000000)},
    {"TimingTrials", FIELD(timing_trials), WHOLE(1, 1000000)},
    {"Watchdog", FIELD(watchdog_seconds), WHOLE(1, 1000000)},
    {"PragmaFP64", FIELD(f64_extension), parse_identifier, "an extension's name"},
    {"WorkGroupSize", FIELD(group_size), WHOLE(1, 65536)},
    {"Priority", FIELD(priority), WHOLE(-1000000, 1000000)},
    {"MemoryLimit", FIELD(memory_limit), parse_size, "a size such as 512M or 1.5GiB"},
};

static bool refuse_word(const char *token, int length, bk_error *error) {
    error_set(error, BK_ERROR_INPUT, "EnableInterpreter and DisableInterpreter");
    for (int i = COUNT_OF(keywords) - 1; i >= 0; i--)
        error_prefix(error, "%s%s, ", keywords[i].name, keywords[i].parse ? "=" : "");
    error_prefix(error, "unknown word '%.*s'; the words are ", (int)min_i64(length, 64), token);
    return false;
}

bool device_settings_assign(DeviceSettings *settings, WordSet *given, const char *token,
                            bk_error *error) {
    size_t length = strcspn(token, "=");
    const char *value = token[length] ? token + length + 1 : NULL;
    for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
        if (strncmp(token, keyword->name, length) != 0 || keyword->name[length])
            continue;
        *given |= 1U << (keyword - keywords);
        if (!keyword->parse) {
            *(bool *)field_of(keyword, settings) = true;
            return !value || FAIL(error, BK_ERROR_INPUT, "%s takes no value", keyword->name);
        }
        if (!value)
            return FAIL(error, BK_ERROR_INPUT, "%s needs '=' and %s, without spaces", keyword->name,
                        keyword->takes);
        return keyword->parse(keyword, value, settings) ||
               FAIL(error, BK_ERROR_INPUT, "%s takes %s, not '%.64s'", keyword->name,
                    keyword->takes, value);
    }
    return refuse_word(token, (int)length, error);
}

void device_settings_copy(DeviceSettings *to, const DeviceSettings *from, WordSet words) {
    to->is_paranoid |= from->is_paranoid;
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (words >> i & 1U)
            memcpy(field_of(&keywords[i], to), (const char *)from + keywords[i].offset,
                   keywords[i].size);
}
