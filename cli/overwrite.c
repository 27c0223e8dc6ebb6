#include "overwrite.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/replacement.h"
#include "report.h"

/* A regular file, or a name in a folder where one may come to be. */
typedef struct {
    struct stat status;
    char name[NAME_MAX + 1]; /* empty for a file that exists */
} Place;

static bool place_of_input(const char *input, Place *place) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", input_path(input));
    *place = (Place){0};
    while (stat(path, &place->status) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOTDIR || !slash)
            return false;
        *slash = '\0';
    }
    return S_ISREG(place->status.st_mode);
}

static bool place_of_output(const char *output, Place *place) {
    *place = (Place){0};
    if (stat(output, &place->status) == 0)
        return S_ISREG(place->status.st_mode);
    char path[PATH_SIZE];
    if (!path_format(path, "%s", output) || !follow_links(path))
        return false;
    const char *slash = strrchr(path, '/');
    snprintf(place->name, sizeof place->name, "%.*s", NAME_MAX, slash ? slash + 1 : path);
    return stat(dirname(path), &place->status) == 0;
}

static bool is_at(const char *output, const Place *other) {
    Place place;
    return output && place_of_output(output, &place) &&
           place.status.st_dev == other->status.st_dev &&
           place.status.st_ino == other->status.st_ino && strcmp(place.name, other->name) == 0;
}

bool would_overwrite(const char *output, const char *input) {
    Place place;
    return input && place_of_input(input, &place) && is_at(output, &place);
}

bool names_member(const char *input) {
    return access(input, F_OK) != 0 && errno == ENOTDIR;
}

static const char *device_file(const Invocation *invocation) {
    return invocation->config ? invocation->config : getenv("BECK_CONFIG");
}

static void check_input(bk_context cx, const char *output, const char *input) {
    if (would_overwrite(output, input))
        bk_fail(cx, BK_ERROR_OUTPUT,
                "writing %s would overwrite the input %s, as they are the same file: choose "
                "another name",
                output, input_path(input));
}

void check_outputs(bk_context cx, const Invocation *invocation, int output_count,
                   const char *const *outputs, int input_count, const char *const *inputs) {
    for (int i = 0; i < output_count; i++) {
        const char *output = outputs[i];
        Place place;
        if (!output || !place_of_output(output, &place))
            continue;
        for (int j = 0; j < input_count; j++)
            check_input(cx, output, inputs[j]);
        check_input(cx, output, device_file(invocation));
        for (int j = 0; j < i; j++)
            if (is_at(outputs[j], &place))
                bk_fail(cx, BK_ERROR_OUTPUT,
                        "the outputs %s and %s are the same file: choose another name for one",
                        outputs[j], output);
    }
}

static bool spares(const char *trace, const Place *place, const char *path) {
    if (!would_overwrite(trace, path) && !is_at(path, place))
        return true;
    complain("the trace %s would overwrite %s, as they are the same file: choose another name for "
             "BECK_TRACE",
             trace, input_path(path));
    return false;
}

bool check_trace(const Invocation *invocation) {
    const char *trace = getenv("BECK_TRACE");
    Place place;
    if (!trace || !*trace || !place_of_output(trace, &place))
        return true;
    bool good =
        spares(trace, &place, device_file(invocation)) && spares(trace, &place, "/dev/stdout");
    for (int i = 0; good && i < MAX_OPTIONS; i++)
        good = spares(trace, &place, invocation->options[i].text);
    for (int i = 0; good && i < invocation->operand_count; i++) {
        const char *operand = invocation->operands[i], *binding = strchr(operand, '=');
        good = spares(trace, &place, operand) && (!binding || spares(trace, &place, binding + 1));
    }
    return good;
}
