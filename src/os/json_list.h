/* A file that holds one growing JSON list, and is whole JSON after each flush. */
#pragma once

#include "os/files.h"

enum { JSON_ITEM_SIZE = 2048, JSON_BUFFER_SIZE = 64 << 10 };

/* Starts zeroed, which is closed. */
typedef struct {
    bool is_open, has_items;
    int descriptor;
    int64_t end; /* where the closing bracket's line starts */
    size_t buffered;
    char path[PATH_SIZE];
    char buffer[JSON_BUFFER_SIZE];
} JsonList;

/* Replaces the file, or if another process is writing that, one with ".PID" after its name. */
bool json_list_open(JsonList *list, const char *path, bk_error *error);
/* An item is shorter than JSON_ITEM_SIZE. */
void json_list_add(JsonList *list, const char *format, ...) PRINTF_LIKE(2);
/* If the file cannot grow, warns and closes it with the items that it had. */
void json_list_flush(JsonList *list);
/* Drops what has not been flushed. */
void json_list_close(JsonList *list);

typedef struct {
    char text[JSON_ITEM_SIZE / 4];
} JsonString;

/* With its quotes, and cut short if need be. */
JsonString json_quote(const char *string);
