#include "io/stream/compression.h"

#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

#include "base/ascii.h"
#include "base/numbers.h"
#include "io/stream/libarchive.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, DAMAGE_SEARCH_BYTES = 32 << 20 };

static const Compression compressions[] = {
    {"gzip", ".gz", ARCHIVE_FILTER_GZIP, 0, "\x1F\x8B"},
    {"bzip2", ".bz2", ARCHIVE_FILTER_BZIP2, 4, "1AY&SY"},
    {"xz", ".xz", ARCHIVE_FILTER_XZ, 0, "\xFD\x37zXZ"},
    {"zstd", ".zst", ARCHIVE_FILTER_ZSTD, 0, "\x28\xB5\x2F\xFD"},
};

const Compression *compression_of_content(Input *input) {
    for (const Compression *c = compressions; c < compressions + COUNT_OF(compressions); c++)
        if (input_has(input, c->offset, c->signature, strlen(c->signature)))
            return c;
    return NULL;
}

const Compression *compression_of_name(const char *name, size_t *length) {
    for (const Compression *c = compressions; c < compressions + COUNT_OF(compressions); c++)
        if (ascii_ends_with(name, *length, c->ending)) {
            *length -= strlen(c->ending);
            return c;
        }
    return NULL;
}

/* libarchive skips gzip's checksum, so through it a damaged file would load with wrong numbers. */
typedef struct {
    z_stream stream;
    Input *packed;
} Gzip;

/* A gzip file is any number of members, perhaps padded with zeros. */
static size_t gunzip(void *source, char *data, size_t bytes, bk_error *fault) {
    z_stream *stream = &((Gzip *)source)->stream;
    Input *packed = ((Gzip *)source)->packed;
    stream->next_out = (Bytef *)data;
    stream->avail_out = (uInt)bytes;
    while (stream->avail_out == bytes) {
        while (!stream->total_in && input_has(packed, 0, "", 1))
            packed->at++;
        stream->avail_in = (uInt)input_peek(packed, 1);
        stream->next_in = (const Bytef *)packed->at;
        if (fault->status != BK_OK || (!stream->total_in && !stream->avail_in))
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END)
            status = inflateReset(stream);
        packed->at = (const char *)stream->next_in;
        if (status == Z_BUF_ERROR)
            error_set(fault, BK_ERROR_INPUT, "the gzip data is truncated");
        else if (status != Z_OK)
            error_set(fault, BK_ERROR_INPUT, "the gzip data is corrupt: %s",
                      stream->msg ? stream->msg : zError(status));
    }
    return bytes - stream->avail_out;
}

bool read_decompressed(const Compression *compression, Input *packed,
                       bool (*read)(Input *input, void *user), void *user) {
    Gzip gzip = {.packed = packed};
    Unpacker unpacker = {0};
    Input *input = NULL;
    if (compression->filter != ARCHIVE_FILTER_GZIP) {
        if (unpacker_open(&unpacker, packed, compression->name, compression->filter,
                          ARCHIVE_FORMAT_RAW) &&
            unpacker_next(&unpacker))
            input = input_above(packed, unpacker_produce, &unpacker);
    } else if (inflateInit2(&gzip.stream, GZIP_WINDOW_BITS) == Z_OK) {
        input = input_above(packed, gunzip, &gzip);
    }
    if (!input && packed->origin->fault.status == BK_OK)
        error_set(&packed->origin->fault, BK_ERROR_INPUT, "the %s data holds nothing",
                  compression->name);
    bool succeeded = input && read(input, user);
    /* Damage first shows as nonsense in the content, and only later in the checksum. */
    if (input)
        input_skip(input, succeeded ? SIZE_MAX : DAMAGE_SEARCH_BYTES);
    input_close(input);
    inflateEnd(&gzip.stream);
    unpacker_close(&unpacker);
    return succeeded;
}
