#include "history.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plot.h"

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, extension) == 0;
}

static bool could_write(const char *path) {
    if (access(path, W_OK) == 0)
        return true;
    if (errno != ENOENT)
        return false;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) == 0;
}

void history_check(bk_context cx, const History *history) {
    if (!history->path)
        return;
    if (!has_extension(history->path, ".csv") && !has_extension(history->path, ".svg"))
        bk_fail(cx, BK_ERROR_OUTPUT, "--history takes a name that ends in .csv or .svg, not '%s'",
                history->path);
    else if (!could_write(history->path))
        bk_fail(cx, BK_ERROR_OUTPUT, "cannot write %s: %s", history->path, strerror(errno));
}

void history_add(History *history, const bk_cg_progress *progress) {
    if (!history->path || history->is_incomplete)
        return;
    if (history->count == history->capacity) {
        size_t capacity = 2 * history->capacity + 1024;
        bk_cg_progress *points = realloc(history->points, capacity * sizeof *points);
        history->is_incomplete = !points;
        if (!points)
            return;
        history->points = points;
        history->capacity = capacity;
    }
    history->points[history->count++] =
        (bk_cg_progress){.iteration = progress->iteration, .residual = progress->residual};
}

static void print_history(FILE *stream, const History *history, double tolerance) {
    if (has_extension(history->path, ".svg")) {
        plot_residuals(stream, history->count, history->points, tolerance);
        return;
    }
    fputs("iteration,residual\n", stream);
    for (size_t i = 0; i < history->count; i++)
        fprintf(stream, "%" PRId64 ",%.17g\n", history->points[i].iteration,
                history->points[i].residual);
}

void history_finish(bk_context cx, History *history, double tolerance) {
    if (history->path && bk_check(cx) == BK_OK) {
        char *text = NULL;
        size_t length;
        FILE *stream = open_memstream(&text, &length);
        if (stream) {
            print_history(stream, history, tolerance);
            history->is_incomplete |= ferror(stream) != 0;
        }
        if (!stream || fclose(stream) != 0 || history->is_incomplete)
            bk_fail(cx, BK_ERROR_MEMORY, "out of host memory for the history");
        bk_save_text(cx, text, history->path);
        free(text);
    }
    free(history->points);
}
