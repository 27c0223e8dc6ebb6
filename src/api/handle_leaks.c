#include "api/handle_leaks.h"

#include <inttypes.h>

#include "os/headroom.h"
#include "runtime/memory/buffer.h"

enum {
    /* The newest lines are counted, and a loop's are among them. Memory is too short to grow
     * a map. */
    MAX_LINES = 64,
    /* An error blames a line with so many handles, if such lines have this part of the memory. */
    BLAMED_HANDLES = 3,
    BLAMED_PART = 4,
    BLAMED_BYTES = 64 << 10,
    /* A warning takes more: such lines have this many times the memory that the host has left. */
    WARNED_HANDLES = 8,
    WARNED_FACTOR = 3,
    /* A context is reviewed each time that it has grown by this part, and by this much more. */
    REVIEW_PART = 16,
    REVIEW_BYTES = 8 << 20
};

typedef struct {
    const char *site;
    int64_t handles;
    uint64_t bytes;
} Line;

typedef struct {
    bool counts_devices; /* as well as the host */
    int count;
    Line lines[MAX_LINES];
} Census;

static uint64_t share_of_data(const Census *census, const Node *node, int sharers) {
    if (node->kind != NODE_DATA || !(node->buffer->host || census->counts_devices))
        return 0;
    return node->buffer->bytes / (uint64_t)node->buffer->references / (uint64_t)sharers;
}

/* It also keeps alive the inputs that have no handle of their own. */
static uint64_t bytes_behind_handle(const Census *census, const Node *node) {
    uint64_t bytes = HANDLE_BYTES + share_of_data(census, node, node->handles);
    for (int i = 0; i < node->input_count; i++)
        if (node->inputs[i]->handles == 0)
            bytes += share_of_data(census, node->inputs[i], node->inputs[i]->references);
    return bytes;
}

static void count_handle(Census *census, const Slot *slot) {
    int i = 0;
    while (i < census->count && census->lines[i].site != slot->site)
        i++;
    if (i == MAX_LINES)
        return;
    census->count += i == census->count;
    census->lines[i].site = slot->site;
    census->lines[i].handles++;
    census->lines[i].bytes += bytes_behind_handle(census, slot->node);
}

/* The largest of the lines that have `least` handles or more, with the bytes of them all. Handles
 * that are held, or listed in a bk_keep, are there on purpose. */
static Line find_leaking_line(const Handles *handles, int64_t least, bool counts_devices) {
    Census census = {.counts_devices = counts_devices};
    for (int depth = handles->depth; depth >= 0; depth--)
        for (uint32_t at = handles->scopes[depth].first_slot; at; at = handles->slots[at].next)
            if (!handles->slots[at].is_kept)
                count_handle(&census, &handles->slots[at]);
    Line largest = {0};
    uint64_t total = 0;
    for (const Line *line = census.lines; line < census.lines + census.count; line++) {
        total += line->handles >= least ? line->bytes : 0;
        if (line->handles >= least && line->bytes > largest.bytes)
            largest = *line;
    }
    largest.bytes = total;
    return largest;
}

static void describe(const Line *line, bk_error *error) {
    bk_error cause = *error;
    error_set(error, BK_ERROR_MEMORY,
              "%s; %s has made %" PRId64 " arrays that are all still live: a loop releases each "
              "iteration's with bk_keep",
              cause.message, line->site ? line->site : "the program", line->handles);
}

void blame_handle_leak(const Context *context, bk_error *error) {
    Line line = find_leaking_line(&context->handles, BLAMED_HANDLES, true);
    if (line.bytes >= BLAMED_BYTES &&
        line.bytes >= session_live_bytes(context->session) / BLAMED_PART)
        describe(&line, error);
}

void review_handle_leak(Context *context, uint64_t bytes) {
    context->handles.next_review = bytes + bytes / REVIEW_PART + REVIEW_BYTES;
    uint64_t headroom = bytes > REVIEW_BYTES ? host_headroom() : UINT64_MAX;
    if (bytes / WARNED_FACTOR < headroom)
        return;
    Line line = find_leaking_line(&context->handles, WARNED_HANDLES, false);
    if (line.handles == 0 || line.bytes / WARNED_FACTOR < headroom)
        return;
    bk_error warning;
    error_set(&warning, BK_ERROR_MEMORY, "memory is running out, with %" PRIu64 " MiB left",
              headroom >> 20);
    describe(&line, &warning);
    log_line(LOG_WARNINGS, "%s", warning.message);
    context->handles.next_review = UINT64_MAX;
}
