#include "os/json_list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json_escape.h"
#include "os/log.h"

static const char ending[] = "\n]\n";

enum { ENDING_BYTES = sizeof ending - 1 };

static bool write_at(const JsonList *list, const char *data, size_t bytes) {
    return lseek(list->descriptor, list->end, SEEK_SET) >= 0 &&
           file_write_all(list->descriptor, data, bytes);
}

/* Opens and locks the list's path. A pipe would block, and could not have its ending replaced. */
static bool claim(JsonList *list) {
    list->descriptor = open(list->path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    list->is_open = list->descriptor >= 0;
    if (!list->is_open || flock(list->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return list->is_open;
    json_list_close(list);
    errno = EWOULDBLOCK;
    return false;
}

static bool refuse(JsonList *list, const char *path, const char *cause, bk_error *error) {
    json_list_close(list);
    return FAIL(error, BK_ERROR_OUTPUT, "cannot write %s: %s", path, cause);
}

bool json_list_open(JsonList *list, const char *path, bk_error *error) {
    bool is_ours = path_format(list->path, "%s", path) && claim(list);
    if (!is_ours && errno == EWOULDBLOCK)
        is_ours = path_format(list->path, "%s.%d", path, (int)getpid()) && claim(list);
    struct stat status;
    if (!is_ours || fstat(list->descriptor, &status) != 0)
        return refuse(list, path, strerror(errno), error);
    if (!S_ISREG(status.st_mode))
        return refuse(list, path, "it is not a regular file", error);
    list->end = 0;
    if (ftruncate(list->descriptor, 0) != 0 || !write_at(list, "[\n]\n", 1 + ENDING_BYTES))
        return refuse(list, path, strerror(errno), error);
    list->end = 1;
    return true;
}

void json_list_add(JsonList *list, const char *format, ...) {
    if (list->buffered + JSON_ITEM_SIZE + 2 * sizeof ending > sizeof list->buffer)
        json_list_flush(list);
    if (!list->is_open)
        return;
    char *item = stpcpy(list->buffer + list->buffered, list->has_items ? ",\n" : "\n");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, JSON_ITEM_SIZE, format, arguments);
    va_end(arguments);
    list->buffered = (size_t)(item - list->buffer) + strlen(item);
    list->has_items = true;
}

void json_list_flush(JsonList *list) {
    if (list->buffered == 0)
        return;
    memcpy(list->buffer + list->buffered, ending, ENDING_BYTES);
    if (write_at(list, list->buffer, list->buffered + ENDING_BYTES)) {
        list->end += (int64_t)list->buffered;
        list->buffered = 0;
        return;
    }
    log_line(LOG_WARNINGS, "%s ends early: %s", list->path, strerror(errno));
    if (ftruncate(list->descriptor, list->end + ENDING_BYTES) == 0)
        write_at(list, ending, ENDING_BYTES);
    json_list_close(list);
}

void json_list_close(JsonList *list) {
    if (list->is_open)
        close(list->descriptor);
    list->is_open = list->has_items = false;
    list->buffered = 0;
}

JsonString json_quote(const char *string) {
    JsonString quoted;
    char *to = stpcpy(quoted.text, "\"");
    const char *limit = quoted.text + sizeof quoted.text - sizeof(JsonCharacter) - 1;
    while (*string && to <= limit)
        to = stpcpy(to, json_escape_next(&string).text);
    stpcpy(to, "\"");
    return quoted;
}
