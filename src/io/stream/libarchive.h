/*
 * libarchive, loaded when a file first needs it. Linked, it would bring libxml2, ICU and the C++
 * library into the start of every program, and into the link line of every static one.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "io/stream/input.h"

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
    X(entry_filetype) X(entry_free) X(entry_new) X(entry_pathname) X(entry_set_filetype) \
    X(entry_size_is_set) X(error_string) X(free) X(read_data) X(read_new) X(read_next_header) \
    X(read_open) X(read_support_filter_by_code) X(read_support_format_by_code) \
    X(write_add_filter) X(write_close) X(write_data) X(write_header) X(write_new) X(write_open) \
    X(write_set_bytes_per_block) X(write_set_filter_option) X(write_set_format_raw)
/* clang-format on */

/* Each function, under its name without "archive_". */
typedef struct {
#define POINTER(name) __typeof__(archive_##name) *(name);
    LIBARCHIVE_FUNCTIONS(POINTER)
#undef POINTER
} Libarchive;

/* NULL if it is not installed, which is an error of that status. */
const Libarchive *libarchive_load(bk_status status, bk_error *error);

/* An input, seen as an archive. */
typedef struct {
    const Libarchive *library;
    struct archive *archive;
    Input *packed;
    const char *kind; /* for messages, such as "zip" */
} Unpacker;

/* Takes one of libarchive's codes for a filter and one for a format. These functions leave their
 * faults in the input's origin, and unpacker_close must follow even then. */
bool unpacker_open(Unpacker *unpacker, Input *packed, const char *kind, int filter, int format);
/* Moves to the next member. NULL at the end. */
struct archive_entry *unpacker_next(Unpacker *unpacker);
/* The Producer of that member's content. */
size_t unpacker_produce(void *unpacker, char *data, size_t bytes, bk_error *fault);
void unpacker_close(Unpacker *unpacker);
