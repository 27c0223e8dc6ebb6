#include "io/stream/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/stream/libarchive.h"
#include "os/replacement.h"

enum { BUFFER_SIZE = 1 << 16, LINE_SIZE = 256 };

struct Output {
    Replacement file;
    bk_error fault;
    const Libarchive *library;
    struct archive *compressor; /* or NULL */
    size_t used;
    unsigned char buffer[BUFFER_SIZE];
};

static la_ssize_t emit(struct archive *compressor, void *self, const void *data, size_t bytes) {
    (void)compressor;
    Output *output = self;
    /* Told of a failure, libarchive would skip some of its cleaning up. */
    if (output->fault.status == BK_OK)
        replacement_write(&output->file, data, bytes, &output->fault);
    return (la_ssize_t)bytes;
}

static void check_compressor(Output *output, bool is_sound) {
    if (is_sound || output->fault.status != BK_OK)
        return;
    const char *cause = output->library->error_string(output->compressor);
    error_set(&output->fault, BK_ERROR_OUTPUT, "%s: cannot compress: %s", output->file.name,
              cause ? cause : "libarchive failed");
}

static void start_compressor(Output *output, const Compression *compression) {
    const Libarchive *library = output->library = libarchive_load(BK_ERROR_OUTPUT, &output->fault);
    if (!library)
        return;
    struct archive *compressor = output->compressor = library->write_new();
    struct archive_entry *entry = library->entry_new();
    if (compressor && entry) {
        library->entry_set_filetype(entry, AE_IFREG);
        /* A mere warning means that it would run another program. A timestamp would make two
         * files of one array differ. */
        check_compressor(
            output, library->write_add_filter(compressor, compression->filter) == ARCHIVE_OK &&
                        (compression->filter != ARCHIVE_FILTER_GZIP ||
                         library->write_set_filter_option(compressor, NULL, "timestamp", NULL) ==
                             ARCHIVE_OK) &&
                        library->write_set_format_raw(compressor) == ARCHIVE_OK &&
                        library->write_set_bytes_per_block(compressor, 0) == ARCHIVE_OK &&
                        library->write_open(compressor, output, NULL, emit, NULL) == ARCHIVE_OK &&
                        library->write_header(compressor, entry) == ARCHIVE_OK);
    } else {
        (void)FAIL_NO_MEMORY(&output->fault);
    }
    library->entry_free(entry);
}

Output *output_open(const char *path, const Compression *compression, bk_error *error) {
    Output *output = calloc(1, sizeof *output);
    if (!output) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    if (!replacement_begin(&output->file, path, error)) {
        free(output);
        return NULL;
    }
    if (compression)
        start_compressor(output, compression);
    return output;
}

static void flush(Output *output) {
    if (!output->compressor)
        emit(NULL, output, output->buffer, output->used);
    else if (output->fault.status == BK_OK)
        check_compressor(output, output->library->write_data(output->compressor, output->buffer,
                                                             output->used) >= 0);
    output->used = 0;
}

void output_write(Output *output, const void *data, size_t bytes) {
    for (size_t done = 0, some; done < bytes && output->fault.status == BK_OK; done += some) {
        size_t room = BUFFER_SIZE - output->used;
        some = room < bytes - done ? room : bytes - done;
        memcpy(output->buffer + output->used, (const char *)data + done, some);
        output->used += some;
        if (output->used == BUFFER_SIZE)
            flush(output);
    }
}

void output_format(Output *output, const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    output_write(output, line, strlen(line));
}

bool output_commit(Output *output, bk_error *error) {
    flush(output);
    if (output->compressor) {
        check_compressor(output, output->library->write_close(output->compressor) == ARCHIVE_OK);
        output->library->free(output->compressor);
    }
    bool written = output->fault.status == BK_OK;
    if (written) {
        written = replacement_commit(&output->file, error);
    } else {
        *error = output->fault;
        replacement_abandon(&output->file);
    }
    free(output);
    return written;
}
