#include "backend/queue.h"

#include <string.h>

#include "backend/common.h"
#include "base/numbers.h"
#include "os/host.h"
#include "os/threads.h"

/* One core copies at a fraction of the bus's speed. */
enum { MAX_COPIERS = 8, COPIER_BYTES = 256 << 10 };

typedef enum { TO_DEVICE, FROM_DEVICE } Direction;

static Driver *driver_of(Queue *queue) {
    return (Driver *)queue;
}

bool queue_open(Queue *queue, const QueueCalls *calls, bool shares_host_memory, bk_error *error) {
    queue->calls = calls;
    queue->generation = fork_generation();
    queue->shares_host_memory = shares_host_memory;
    pthread_mutex_init(&queue->chunk_lock, NULL);
    pthread_mutex_init(&queue->milestone_lock, NULL);
    queue->copier_count = (int)min_i64(host_processors(), MAX_COPIERS);
    queue->copiers = thread_pool_new();
    if (!queue->copiers)
        return FAIL_NO_MEMORY(error);
    if (!calls->pin(driver_of(queue), QUEUE_SLOTS * SLOT_BYTES, &queue->slot_memory, error))
        return false;
    for (int i = 0; i < QUEUE_SLOTS; i++)
        queue->slots[i].stage.data = queue->slot_memory.data + i * SLOT_BYTES;
    return true;
}

static void forget(Queue *queue, Signal *signal) {
    if (signal)
        queue->calls->forget(driver_of(queue), signal);
}

void queue_close(Queue *queue) {
    if (!queue->calls)
        return;
    for (int i = 0; i < QUEUE_SLOTS; i++)
        forget(queue, queue->slots[i].stage.signal);
    for (int i = 0; i < QUEUE_CHUNKS; i++)
        forget(queue, queue->chunks[i].signal);
    for (int i = 0; i < QUEUE_MILESTONES; i++)
        forget(queue, queue->milestones[i]);
    if (queue->slot_memory.data)
        queue->calls->unpin(driver_of(queue), queue->slot_memory);
    if (queue->chunk_memory.data)
        queue->calls->unpin(driver_of(queue), queue->chunk_memory);
    if (queue->copiers)
        thread_pool_free(queue->copiers);
    pthread_mutex_destroy(&queue->chunk_lock);
    pthread_mutex_destroy(&queue->milestone_lock);
}

bool queue_is_ours(const Queue *queue, bk_error *error) {
    bk_error unread;
    return !queue->calls ||
           check_not_forked(queue->generation, queue->calls->name, error ? error : &unread);
}

bool queue_admit(Queue *queue, bk_error *error) {
    if (!queue_is_ours(queue, error))
        return false;
    if ((atomic_fetch_add(&queue->commands, 1) + 1) % MILESTONE_COMMANDS != 0)
        return true;
    pthread_mutex_lock(&queue->milestone_lock);
    Signal **oldest = &queue->milestones[queue->next_milestone++ % QUEUE_MILESTONES];
    bool admitted = (!*oldest || queue->calls->wait(driver_of(queue), *oldest, error)) &&
                    queue->calls->mark(driver_of(queue), oldest, error);
    pthread_mutex_unlock(&queue->milestone_lock);
    return admitted;
}

static bool stage_settle(Queue *queue, Stage *stage, bk_error *error) {
    if (stage->in_flight && !queue->calls->wait(driver_of(queue), stage->signal, error))
        return false;
    stage->in_flight = false;
    return true;
}

static bool issue(Queue *queue, Direction direction, const Transfer *transfer, Signal **done,
                  bk_error *error) {
    return (direction == TO_DEVICE ? queue->calls->write
                                   : queue->calls->read)(driver_of(queue), transfer, done, error);
}

/* Starts a copy between the stage and the part of the device's memory that `part` names. */
static bool stage_start(Queue *queue, Stage *stage, Direction direction, Transfer part,
                        bk_error *error) {
    part.host = stage->data;
    part.pinned = true;
    if (!issue(queue, direction, &part, &stage->signal, error))
        return false;
    stage->in_flight = true;
    return true;
}

static void copy_piece(const Word *arguments, int64_t piece, int64_t pieces) {
    (void)pieces;
    int64_t start = piece * COPIER_BYTES;
    memcpy((char *)arguments[0].memory + start, (const char *)arguments[1].memory + start,
           (size_t)min_i64(COPIER_BYTES, (int64_t)arguments[2].bits - start));
}

static void copy_on_host(Queue *queue, void *to, const void *from, size_t bytes) {
    Word arguments[] = {{.memory = to}, {.memory = (Memory *)from}, {.bits = bytes}};
    thread_pool_run(queue->copiers, copy_piece, arguments, divide_up((int64_t)bytes, COPIER_BYTES),
                    queue->copier_count);
}

static Transfer chunk_of(const Transfer *whole, int64_t index) {
    int64_t start = index * CHUNK_BYTES;
    return (Transfer){.memory = whole->memory,
                      .offset = whole->offset + (size_t)start,
                      .bytes = (size_t)min_i64(CHUNK_BYTES, (int64_t)whole->bytes - start),
                      .host = whole->host + start};
}

/* The host fills one chunk while the device drains the others. */
static bool write_in_chunks(Queue *queue, const Transfer *whole, bk_error *error) {
    for (int64_t i = 0; i < divide_up((int64_t)whole->bytes, CHUNK_BYTES); i++) {
        Stage *stage = &queue->chunks[i % QUEUE_CHUNKS];
        Transfer part = chunk_of(whole, i);
        if (!stage_settle(queue, stage, error))
            return false;
        copy_on_host(queue, stage->data, part.host, part.bytes);
        if (!stage_start(queue, stage, TO_DEVICE, part, error))
            return false;
    }
    return true;
}

static bool read_in_chunks(Queue *queue, const Transfer *whole, bk_error *error) {
    int64_t count = divide_up((int64_t)whole->bytes, CHUNK_BYTES), started = 0;
    for (int64_t i = 0; i < count; i++) {
        for (; started < min_i64(count, i + QUEUE_CHUNKS); started++)
            if (!stage_start(queue, &queue->chunks[started % QUEUE_CHUNKS], FROM_DEVICE,
                             chunk_of(whole, started), error))
                return false;
        Stage *stage = &queue->chunks[i % QUEUE_CHUNKS];
        Transfer part = chunk_of(whole, i);
        if (!stage_settle(queue, stage, error))
            return false;
        copy_on_host(queue, part.host, stage->data, part.bytes);
    }
    return true;
}

static bool pin_chunks(Queue *queue) {
    bk_error only_costs_speed;
    if (!queue->chunk_memory.data &&
        !queue->calls->pin(driver_of(queue), QUEUE_CHUNKS * CHUNK_BYTES, &queue->chunk_memory,
                           &only_costs_speed))
        return false;
    for (int i = 0; i < QUEUE_CHUNKS; i++)
        queue->chunks[i].data = queue->chunk_memory.data + i * CHUNK_BYTES;
    return true;
}

static bool transfer_directly(Queue *queue, Direction direction, const Transfer *whole,
                              bk_error *error) {
    Signal *done = NULL;
    bool copied = issue(queue, direction, whole, &done, error) &&
                  queue->calls->wait(driver_of(queue), done, error);
    forget(queue, done);
    return copied;
}

/* A copy that has no slot. It is done with the caller's host memory on return. */
static bool transfer_now(Queue *queue, Direction direction, const Transfer *whole,
                         bk_error *error) {
    if (queue->shares_host_memory)
        return transfer_directly(queue, direction, whole, error);
    pthread_mutex_lock(&queue->chunk_lock);
    bool copied = !pin_chunks(queue)       ? transfer_directly(queue, direction, whole, error)
                  : direction == TO_DEVICE ? write_in_chunks(queue, whole, error)
                                           : read_in_chunks(queue, whole, error);
    pthread_mutex_unlock(&queue->chunk_lock);
    return copied;
}

/* NULL if the copy is too large or every slot is taken. */
static Slot *take_slot(Queue *queue, size_t bytes, unsigned first) {
    for (unsigned i = 0; bytes <= SLOT_BYTES && i < QUEUE_SLOTS; i++) {
        Slot *slot = &queue->slots[(first + i) % QUEUE_SLOTS];
        if (!atomic_exchange(&slot->taken, true))
            return slot;
    }
    return NULL;
}

bool queue_upload(Driver *driver, Memory *to, const void *from, size_t bytes, bk_error *error) {
    Queue *queue = (Queue *)driver;
    if (!queue_is_ours(queue, error))
        return false;
    Transfer whole = {.memory = to, .bytes = bytes, .host = (char *)from};
    /* In rotation, so that the slot's last upload is long over. */
    Slot *slot = take_slot(queue, bytes, atomic_fetch_add(&queue->next_slot, 1));
    if (!slot)
        return transfer_now(queue, TO_DEVICE, &whole, error);
    bool started = stage_settle(queue, &slot->stage, error);
    if (started) {
        memcpy(slot->stage.data, from, bytes);
        started = stage_start(queue, &slot->stage, TO_DEVICE, whole, error);
    }
    slot->taken = false;
    return started;
}

/* A Download is its Slot, or the Queue if the copy has ended already. */
Download *queue_download_part(Driver *driver, void *to, Memory *from, size_t offset, size_t bytes,
                              bk_error *error) {
    Queue *queue = (Queue *)driver;
    if (!queue_is_ours(queue, error))
        return NULL;
    Transfer whole = {.memory = from, .offset = offset, .bytes = bytes, .host = to};
    /* Any will do: an upload that still reads from it is ahead in the queue. */
    Slot *slot = take_slot(queue, bytes, 0);
    if (!slot)
        return transfer_now(queue, FROM_DEVICE, &whole, error) ? (Download *)queue : NULL;
    slot->destination = to;
    slot->bytes = bytes;
    if (stage_start(queue, &slot->stage, FROM_DEVICE, whole, error))
        return (Download *)slot;
    slot->taken = false;
    return NULL;
}

Download *queue_download(Driver *driver, void *to, Memory *from, size_t bytes, bk_error *error) {
    return queue_download_part(driver, to, from, 0, bytes, error);
}

bool queue_await(Driver *driver, Download *download, bk_error *error) {
    Queue *queue = (Queue *)driver;
    if (download == (Download *)queue)
        return true;
    Slot *slot = (Slot *)download;
    bool arrived = queue_is_ours(queue, error) && stage_settle(queue, &slot->stage, error);
    if (arrived)
        memcpy(slot->destination, slot->stage.data, slot->bytes);
    slot->taken = false;
    return arrived;
}
