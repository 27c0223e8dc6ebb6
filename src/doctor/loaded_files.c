#include "doctor/loaded_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/compile_server.h"
#include "backend/cpu/compiler.h"
#include "base/numbers.h"
#include "os/process.h"
#include "os/shared_library.h"

enum { PLAN_SIZE = 1 << 14 };

/* By the first of these that a library's name contains, in either case. */
static const struct {
    const char *word, *role;
} roles[] = {
    {"llvm", "compiler"}, {"clang", "compiler"}, {"nvrtc", "compiler"}, {"nvvm", "compiler"},
    {"comp", "compiler"}, {"comgr", "compiler"}, {"libig", "compiler"}, {"opencl", "driver"},
    {"ocl", "driver"},    {"libcuda", "driver"}, {"nvidia", "driver"},  {"libhsa", "driver"},
    {"", "other"},
};

static void note_file(bk_examination *examination, const char *role, const char *path) {
    char real[PATH_SIZE];
    if (examination->file_count == BK_MAX_LOADED_FILES || !realpath(path, real))
        return;
    bk_loaded_file *file = &examination->files[examination->file_count];
    snprintf(file->role, sizeof file->role, "%s", role);
    snprintf(file->path, sizeof file->path, "%.*s", (int)sizeof file->path - 1, real);
    for (const bk_loaded_file *earlier = examination->files; earlier < file; earlier++)
        if (strcmp(earlier->path, file->path) == 0)
            return;
    examination->file_count++;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void note_library(const char *path, void *examination) {
    const char *name = basename(path);
    if (starts_with(path, "/proc/") || starts_with(name, "beck_"))
        return;
    int row = 0;
    while (!strcasestr(name, roles[row].word))
        row++;
    note_file(examination, roles[row].role, path);
}

static void note_servers_libraries(int process, void *examination) {
    char path[PATH_SIZE], line[2 * PATH_SIZE];
    FILE *mappings = path_format(path, "/proc/%d/maps", process) ? fopen(path, "re") : NULL;
    if (!mappings)
        return;
    while (fgets(line, sizeof line, mappings)) {
        line[strcspn(line, "\n")] = '\0';
        const char *file = strchr(line, '/');
        if (file && strstr(line, " r-xp ") && strstr(basename(file), ".so"))
            note_library(file, examination);
    }
    fclose(mappings);
}

void note_libraries(bk_examination *examination) {
    shared_libraries_visit(note_library, examination);
    compile_servers_visit(note_servers_libraries, examination);
}

/* gcc and clang both print each command on a line that starts with a space. */
static void note_commands(bk_examination *examination, char *plan) {
    char *rest = NULL, path[PATH_SIZE];
    for (char *line = strtok_r(plan, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (line[0] != ' ')
            continue;
        bool is_quoted = line[1] == '"';
        char *program = line + 1 + is_quoted;
        program[strcspn(program, is_quoted ? "\"" : " ")] = '\0';
        if (program_find(program, NULL, path))
            note_file(examination, "compiler", path);
    }
}

void note_compiler_programs(bk_examination *examination) {
    Compiler compiler;
    char folder[PATH_SIZE], log[PATH_SIZE], plan[PLAN_SIZE];
    bk_error reported_by_the_checks;
    if (!compiler_find(&compiler, &reported_by_the_checks))
        return;
    note_file(examination, "compiler", compiler.path);
    if (!scratch_folder_make(folder, &reported_by_the_checks))
        return;
    const char *const arguments[] = {compiler.path, "-###",      "-shared", "-x",
                                     "c",           "/dev/null", NULL};
    if (path_format(log, "%s/log", folder)) {
        process_run(&(Command){arguments, folder, log, examination->watchdog_seconds});
        if (file_read_start(log, plan, sizeof plan))
            note_commands(examination, plan);
    }
    scratch_folder_remove(folder);
}
