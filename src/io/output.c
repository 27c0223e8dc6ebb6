#include "io/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/files.h"

enum {
    BUFFER_SIZE = 1 << 16,
    LINE_SIZE = 256,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8
};

struct Output {
    Replacement file;
    bk_error fault;
    bool is_gzip;
    z_stream gzip;
    size_t used;
    unsigned char buffer[BUFFER_SIZE];
    unsigned char packed[BUFFER_SIZE];
};

static void output_free(Output *output) {
    if (output->is_gzip)
        deflateEnd(&output->gzip);
    free(output);
}

Output *output_open(const char *path, bool gzip, bk_error *error) {
    Output *output = calloc(1, sizeof *output);
    if (!output ||
        (gzip && deflateInit2(&output->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)) {
        free(output);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    output->is_gzip = gzip;
    if (replacement_begin(&output->file, path, error))
        return output;
    output_free(output);
    return NULL;
}

static bool emit(Output *output, const void *data, size_t bytes) {
    return output->fault.status == BK_OK &&
           replacement_write(&output->file, data, bytes, &output->fault);
}

static void emit_compressed(Output *output, bool is_last) {
    z_stream *gzip = &output->gzip;
    gzip->next_in = output->buffer;
    gzip->avail_in = (uInt)output->used;
    do {
        gzip->next_out = output->packed;
        gzip->avail_out = sizeof output->packed;
        deflate(gzip, is_last ? Z_FINISH : Z_NO_FLUSH);
    } while (emit(output, output->packed, sizeof output->packed - gzip->avail_out) &&
             gzip->avail_out == 0);
}

static void flush(Output *output, bool is_last) {
    if (output->is_gzip)
        emit_compressed(output, is_last);
    else
        emit(output, output->buffer, output->used);
    output->used = 0;
}

void output_write(Output *output, const void *data, size_t bytes) {
    for (size_t done = 0, some; done < bytes && output->fault.status == BK_OK; done += some) {
        size_t room = BUFFER_SIZE - output->used;
        some = room < bytes - done ? room : bytes - done;
        memcpy(output->buffer + output->used, (const char *)data + done, some);
        output->used += some;
        if (output->used == BUFFER_SIZE)
            flush(output, false);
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
    flush(output, true);
    bool written = output->fault.status == BK_OK;
    if (written) {
        written = replacement_commit(&output->file, error);
    } else {
        *error = output->fault;
        replacement_abandon(&output->file);
    }
    output_free(output);
    return written;
}
