#include "io/stream/input.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"
#include "os/pages.h"

enum { LONGEST_CHARACTER = 4, BUFFER_SIZE = INPUT_PEEK_LIMIT + LONGEST_CHARACTER };

static Input *input_new(const Input *model) {
    Input *input = malloc(sizeof *input + BUFFER_SIZE);
    if (!input) {
        (void)FAIL_NO_MEMORY(&model->origin->fault);
        return NULL;
    }
    *input = *model;
    input->at = input->end = input->buffer;
    return input;
}

static void cannot_read(bk_error *fault) {
    error_set(fault, BK_ERROR_INPUT, "cannot read: %s", strerror(errno));
}

static size_t read_file(void *source, char *data, size_t bytes, bk_error *fault) {
    const Origin *origin = source;
    ssize_t count = TEMP_FAILURE_RETRY(read(origin->descriptor, data, bytes));
    if (count < 0)
        cannot_read(fault);
    return count < 0 ? 0 : (size_t)count;
}

/* Cuts the path back to the file that it passes through, if there is one. */
static bool open_file(Origin *origin) {
    while ((origin->descriptor = open(origin->path, O_RDONLY | O_CLOEXEC)) < 0) {
        char *slash = strrchr(origin->path, '/');
        if (errno != ENOTDIR || !slash)
            return false;
        *slash = '\0';
    }
    return true;
}

Input *input_open(Origin *origin, const char *path) {
    *origin = (Origin){0};
    if (!path_format(origin->path, "%s", path) || !open_file(origin)) {
        cannot_read(&origin->fault);
        return NULL;
    }
    const char *rest = path + strlen(origin->path);
    rest += strspn(rest, "/");
    Input *input = input_new(&(Input){.name = origin->path,
                                      .member = *rest ? rest : NULL,
                                      .origin = origin,
                                      .produce = read_file,
                                      .source = origin});
    if (!input)
        close(origin->descriptor);
    return input;
}

Input *input_above(Input *below, Producer *produce, void *source) {
    if (below->origin->fault.status != BK_OK)
        return NULL;
    if (below->depth == INPUT_DEPTH_LIMIT) {
        error_set(&below->origin->fault, BK_ERROR_INPUT,
                  "it is packed more than %d layers deep: unpack it first", INPUT_DEPTH_LIMIT);
        return NULL;
    }
    return input_new(&(Input){.name = below->name,
                              .member = below->member,
                              .origin = below->origin,
                              .depth = below->depth + 1,
                              .produce = produce,
                              .source = source});
}

static size_t decode(void *source, char *data, size_t bytes, bk_error *fault) {
    Input *wide = source;
    bool is_last = input_peek(wide, LONGEST_CHARACTER) < LONGEST_CHARACTER;
    char *to = data;
    if (fault->status == BK_OK)
        decode_text(wide->encoding, &wide->at, wide->end, is_last, &to, data + bytes, fault);
    return (size_t)(to - data);
}

Input *input_as_text(Input *bytes) {
    size_t length = input_peek(bytes, LONGEST_MARK);
    bytes->encoding = wide_encoding_of(bytes->at, length);
    Input *text = bytes->encoding ? input_above(bytes, decode, bytes) : bytes;
    while (text && input_has(text, 0, UTF8_MARK, strlen(UTF8_MARK)))
        text->at += strlen(UTF8_MARK);
    return text;
}

void input_close(Input *input) {
    if (input && input->depth == 0)
        close(input->origin->descriptor);
    free(input);
}

/* Whatever headers announce, an array has to fit in memory twice in order to be loaded. */
static void check_unpacked_size(Origin *origin, double bytes) {
    double limit = FREE_UNPACKED_MIB * 0x1p20 + UNPACKED_RATIO * origin->bytes_at_depth[0];
    if (bytes <= limit)
        return;
    if (origin->half_of_memory == 0)
        origin->half_of_memory = (double)host_memory_bytes() / 2;
    if (bytes > limit + fmin(origin->allowed_bytes, origin->half_of_memory))
        error_set(
            &origin->fault, BK_ERROR_INPUT,
            "it unpacks past the limit of %d MiB plus %d times its own size: if you trust it, "
            "unpack it first",
            FREE_UNPACKED_MIB, UNPACKED_RATIO);
}

void input_refill(Input *input, size_t wanted) {
    if (input->has_ended)
        return;
    Origin *origin = input->origin;
    size_t length = (size_t)(input->end - input->at);
    memmove(input->buffer, input->at, length);
    while (length < wanted && !input->has_ended) {
        size_t added = origin->fault.status != BK_OK
                           ? 0
                           : input->produce(input->source, input->buffer + length,
                                            BUFFER_SIZE - length, &origin->fault);
        length += added;
        input->has_ended = added == 0;
        origin->bytes_at_depth[input->depth] += (double)added;
        check_unpacked_size(origin, origin->bytes_at_depth[input->depth]);
    }
    input->at = input->buffer;
    input->end = input->buffer + length;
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

void input_skip(Input *input, size_t bytes) {
    for (size_t done = 0, some; done < bytes && (some = input_peek(input, 1)) > 0; done += some)
        input->at = input->end;
}
