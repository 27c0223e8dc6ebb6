#include "os/cgroup.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "os/files.h"

/* A line of /proc/self/mountinfo. */
typedef struct {
    char *group; /* the one that `folder` shows */
    char *folder, *type, *options;
} Mount;

static FILE *open_own(const char *root, const char *name) {
    char path[PATH_SIZE];
    return path_format(path, "%s/proc/self/%s", root, name) ? fopen(path, "re") : NULL;
}

/* The kernel writes a space in a path as \040. */
static void unescape(char *path) {
    for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
        *at = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
}

static char *skip_and_take(char **rest, int skipped) {
    while (skipped-- > 0)
        strsep(rest, " ");
    return strsep(rest, " \n");
}

static bool parse_mount(char *line, Mount *mount) {
    char *rest = strstr(line, " - ");
    skip_and_take(&rest, 1);
    mount->type = skip_and_take(&rest, 0);
    mount->options = skip_and_take(&rest, 1);
    mount->group = skip_and_take(&line, 3);
    mount->folder = skip_and_take(&line, 0);
    return mount->options && mount->folder;
}

/* Whether a list with commas has the word. The empty list has the empty word. */
static bool lists(const char *list, const char *word) {
    for (size_t length = strlen(word);; list++) {
        size_t span = strcspn(list, ",");
        if (span == length && strncmp(list, word, length) == 0)
            return true;
        list += span;
        if (!*list)
            return false;
    }
}

/* The process's group for a controller of version 1, or with "", in version 2. */
static bool find_own_group(const char *root, const char *controller, char group[PATH_SIZE]) {
    FILE *file = open_own(root, "cgroup");
    if (!file)
        return false;
    bool is_found = false;
    for (char line[PATH_SIZE]; !is_found && fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        is_found =
            rest && lists(controllers, controller) && path_format(group, "%s", strsep(&rest, "\n"));
    }
    fclose(file);
    return is_found;
}

/* The number that follows `label` in a file. It is 0 for "max", or if there is none. */
static int64_t read_number(const char *folder, const char *name, const char *label) {
    char path[PATH_SIZE], text[4096];
    if (!path_format(path, "%s/%s", folder, name) || !file_read_start(path, text, sizeof text))
        return 0;
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

static void limit_memory(CgroupLimits *limits, int64_t bytes) {
    if (bytes > 0 && (uint64_t)bytes < limits->memory_bytes)
        limits->memory_bytes = (uint64_t)bytes;
}

static void limit_time(CgroupLimits *limits, const char *folder, int64_t time, int64_t period) {
    struct stat status;
    if (time <= 0 || period <= 0 || stat(folder, &status) != 0)
        return;
    Quota quota = {status.st_ino, divide_up(time, period)}, *place = limits->quotas;
    while (place < limits->quotas + MAX_QUOTAS - 1 && place->processors &&
           place->group != quota.group)
        place++;
    if (!place->processors || quota.processors < place->processors)
        *place = quota;
}

static void read_version_2(CgroupLimits *limits, const char *folder) {
    limit_time(limits, folder, read_number(folder, "cpu.max", ""),
               read_number(folder, "cpu.max", " "));
    limit_memory(limits, read_number(folder, "memory.max", ""));
}

static void read_cpu(CgroupLimits *limits, const char *folder) {
    limit_time(limits, folder, read_number(folder, "cpu.cfs_quota_us", ""),
               read_number(folder, "cpu.cfs_period_us", ""));
}

/* The second number covers the groups above those that a container can see. */
static void read_memory(CgroupLimits *limits, const char *folder) {
    limit_memory(limits, read_number(folder, "memory.limit_in_bytes", ""));
    limit_memory(limits, read_number(folder, "memory.stat", "hierarchical_memory_limit"));
}

typedef struct {
    const char *type, *controller;
    void (*read)(CgroupLimits *limits, const char *folder);
} Hierarchy;

static const Hierarchy hierarchies[] = {{"cgroup2", "", read_version_2},
                                        {"cgroup", "cpu", read_cpu},
                                        {"cgroup", "memory", read_memory}};

/* The rest of a group's path after an ancestor's, or NULL if that is no ancestor. */
static const char *path_below(const char *group, const char *ancestor) {
    size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);
    const char *rest = strncmp(group, ancestor, length) == 0 ? group + length : NULL;
    return rest && (!*rest || *rest == '/') && strncmp(rest, "/..", 3) != 0 ? rest : NULL;
}

static void read_mount(CgroupLimits *limits, const char *root, const Mount *mount,
                       const Hierarchy *hierarchy) {
    char group[PATH_SIZE], folder[PATH_SIZE];
    if (strcmp(mount->type, hierarchy->type) != 0 ||
        (*hierarchy->controller && !lists(mount->options, hierarchy->controller)) ||
        !find_own_group(root, hierarchy->controller, group))
        return;
    const char *rest = path_below(group, mount->group);
    if (!rest || !path_format(folder, "%s%s%s/", root, mount->folder, rest))
        return;
    const char *top = folder + strlen(root) + strlen(mount->folder);
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = '\0';
        hierarchy->read(limits, folder);
    }
}

CgroupLimits cgroup_limits_under(const char *root) {
    CgroupLimits limits = {.memory_bytes = UINT64_MAX};
    FILE *file = open_own(root, "mountinfo");
    if (!file)
        return limits;
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;) {
        Mount mount;
        if (!parse_mount(line, &mount))
            continue;
        unescape(mount.group);
        unescape(mount.folder);
        for (int i = 0; i < COUNT_OF(hierarchies); i++)
            read_mount(&limits, root, &mount, &hierarchies[i]);
    }
    free(line);
    fclose(file);
    return limits;
}

static CgroupLimits own_limits;

static void read_own_limits(void) {
    own_limits = cgroup_limits_under("");
}

const CgroupLimits *cgroup_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own_limits);
    return &own_limits;
}
