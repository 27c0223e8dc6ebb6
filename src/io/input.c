#include "io/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    BUFFER_SIZE = 1 << 16,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    DAMAGE_SEARCH_BUFFERS = 512 /* how far input_close reads on for gzip's checksum */
};

typedef enum { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

struct InputSource {
    FILE *stream;
    Encoding encoding;
    bool is_gzip, in_member, ended;
    z_stream gzip;
    bk_error fault;
    char buffer[BUFFER_SIZE];
    unsigned char packed[BUFFER_SIZE];
};

static size_t read_stream(InputSource *source, void *data, size_t bytes) {
    size_t done = 0;
    while (done < bytes && !feof(source->stream) && source->fault.status == BK_OK) {
        done += fread((char *)data + done, 1, bytes - done, source->stream);
        if (ferror(source->stream) && errno == EINTR)
            clearerr(source->stream);
        else if (ferror(source->stream))
            error_set(&source->fault, BK_ERROR_INPUT, "cannot read: %s", strerror(errno));
    }
    return done;
}

/* One step of decompression. A gzip file is any number of members, perhaps padded with zeros. */
static bool inflate_some(InputSource *source) {
    z_stream *gzip = &source->gzip;
    if (gzip->avail_in == 0) {
        gzip->next_in = source->packed;
        gzip->avail_in = (uInt)read_stream(source, source->packed, sizeof source->packed);
    }
    if (source->fault.status != BK_OK || (!source->in_member && gzip->avail_in == 0))
        return false;
    if (!source->in_member && *gzip->next_in == 0) {
        gzip->next_in++;
        gzip->avail_in--;
        return true;
    }
    int status = inflate(gzip, Z_NO_FLUSH);
    source->in_member = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(gzip);
    if (status == Z_MEM_ERROR)
        return FAIL_NO_MEMORY(&source->fault);
    if (status == Z_BUF_ERROR)
        return FAIL(&source->fault, BK_ERROR_INPUT, "the gzip data is truncated");
    return status == Z_OK || FAIL(&source->fault, BK_ERROR_INPUT, "the gzip data is corrupt: %s",
                                  gzip->msg ? gzip->msg : "unreadable");
}

/* Fills `data` unless the stream ends first. */
static size_t produce(InputSource *source, char *data, size_t bytes) {
    if (source->ended)
        return 0;
    size_t done;
    if (source->is_gzip) {
        source->gzip.next_out = (Bytef *)data;
        source->gzip.avail_out = (uInt)bytes;
        while (source->gzip.avail_out && inflate_some(source)) {
        }
        done = bytes - source->gzip.avail_out;
    } else {
        done = read_stream(source, data, bytes);
    }
    source->ended = done < bytes;
    return done;
}

/* In place. What is not Latin-1 becomes '?', as does half a character. Returns the new length. */
static size_t narrow(Encoding encoding, char *text, size_t bytes) {
    if (encoding == ENCODING_BYTES)
        return bytes;
    size_t low = encoding == ENCODING_UTF16_BIG;
    for (size_t i = 0; i < bytes; i += 2) {
        bool fits = i + 1 < bytes && !text[i + 1 - low];
        text[i / 2] = (char)(fits ? text[i + low] : '?');
    }
    return (bytes + 1) / 2;
}

void input_refill(Input *input) {
    InputSource *source = input->source;
    if (source->ended)
        return;
    size_t kept = (size_t)(input->end - input->at);
    memmove(source->buffer, input->at, kept);
    char *room = source->buffer + kept;
    size_t added = produce(source, room, (BUFFER_SIZE - kept) / 2 * 2);
    input->at = source->buffer;
    input->end = room + narrow(source->encoding, room, added);
}

bool input_has(Input *input, size_t offset, const char *bytes, size_t count) {
    return input_peek(input, offset + count) >= offset + count &&
           memcmp(input->at + offset, bytes, count) == 0;
}

size_t input_read(Input *input, void *data, size_t bytes) {
    size_t done = 0;
    for (size_t some; done < bytes && (some = input_peek(input, 1)) > 0; done += some) {
        some = some < bytes - done ? some : bytes - done;
        memcpy((char *)data + done, input->at, some);
        input->at += some;
    }
    return done;
}

void input_begin_text(Input *input) {
    InputSource *source = input->source;
    while (input_has(input, 0, "\xEF\xBB\xBF", 3))
        input->at += 3;
    bool is_little = input_has(input, 0, "\xFF\xFE", 2);
    if (!is_little && !input_has(input, 0, "\xFE\xFF", 2))
        return;
    source->encoding = is_little ? ENCODING_UTF16_LITTLE : ENCODING_UTF16_BIG;
    input->at += 2;
    char *text = source->buffer + (input->at - source->buffer);
    input->end = text + narrow(source->encoding, text, (size_t)(input->end - input->at));
}

bool input_open(Input *input, FILE *stream, bk_error *error) {
    InputSource *source = calloc(1, sizeof *source);
    if (!source)
        return FAIL_NO_MEMORY(error);
    source->stream = stream;
    *input = (Input){source->buffer, source->buffer, source};
    if (!input_has(input, 0, "\x1F\x8B", 2))
        return true;
    if (inflateInit2(&source->gzip, GZIP_WINDOW_BITS) != Z_OK) {
        free(source);
        return FAIL_NO_MEMORY(error);
    }
    /* What was read to see the signature turns out to be compressed. */
    source->gzip.avail_in = (uInt)(input->end - input->at);
    source->gzip.next_in = memcpy(source->packed, input->at, source->gzip.avail_in);
    source->is_gzip = true;
    source->ended = false;
    input->end = input->at;
    return true;
}

bool input_close(Input *input, bk_error *error) {
    InputSource *source = input->source;
    if (source->is_gzip) {
        /* Damage first shows as nonsense in the content, and only later in the checksum. */
        for (int i = 0; i < DAMAGE_SEARCH_BUFFERS && !source->ended; i++)
            produce(source, source->buffer, BUFFER_SIZE);
        inflateEnd(&source->gzip);
    }
    bool sound = source->fault.status == BK_OK;
    if (!sound)
        *error = source->fault;
    free(source);
    return sound;
}
