/*
 * What the back ends with device memory share: copies by way of pinned memory, waiting, and a
 * bound on the work in flight. Such a back end's Driver begins with a Queue, and its Backend takes
 * the functions below as they are.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "backend/backend.h"
#include "backend/cpu/pool.h"

/* A point in the queue that can be waited for. It starts as NULL, and is made on first use. */
typedef struct Signal Signal;

/* Host memory that the device can reach by itself. */
typedef struct {
    char *data;
    void *handle;
} Pinned;

typedef struct {
    Memory *memory;
    size_t offset, bytes;
    char *host;
    bool pinned;
} Transfer;

/* None but `wait` has to wait. Each `done` is moved to the end of the queue. */
typedef struct {
    const char *name;
    bool (*pin)(Driver *driver, size_t bytes, Pinned *pinned, bk_error *error);
    void (*unpin)(Driver *driver, Pinned pinned);
    bool (*write)(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error);
    bool (*read)(Driver *driver, const Transfer *transfer, Signal **done, bk_error *error);
    bool (*mark)(Driver *driver, Signal **done, bk_error *error);
    bool (*wait)(Driver *driver, Signal *signal, bk_error *error);
    void (*forget)(Driver *driver, Signal *signal);
} QueueCalls;

enum {
    QUEUE_SLOTS = 32,
    SLOT_BYTES = 64 << 10,
    QUEUE_CHUNKS = 3,
    CHUNK_BYTES = 4 << 20,
    QUEUE_MILESTONES = 4,
    MILESTONE_COMMANDS = 128
};

/* A piece of pinned memory. */
typedef struct {
    char *data;
    Signal *signal;
    bool in_flight; /* the device may not be done with it */
} Stage;

/* Carries one small copy. */
typedef struct {
    atomic_bool taken;
    Stage stage;
    void *destination; /* of a download */
    size_t bytes;
} Slot;

typedef struct {
    const QueueCalls *calls;
    unsigned generation; /* of forks */
    bool shares_host_memory;

    Pinned slot_memory;
    Slot slots[QUEUE_SLOTS];
    atomic_uint next_slot;

    pthread_mutex_t chunk_lock; /* held through a large copy */
    Pinned chunk_memory;        /* pinned on first need */
    Stage chunks[QUEUE_CHUNKS];
    ThreadPool *copiers;
    int copier_count;

    atomic_uint commands;
    pthread_mutex_t milestone_lock;
    Signal *milestones[QUEUE_MILESTONES];
    unsigned next_milestone;
} Queue;

/* Takes a zeroed Queue. Closing one is right whether it was opened or not, once it is idle. */
bool queue_open(Queue *queue, const QueueCalls *calls, bool shares_host_memory, bk_error *error);
void queue_close(Queue *queue);

/* False in the child of a fork, where the driver must not be called. `error` may be NULL. */
bool queue_is_ours(const Queue *queue, bk_error *error);
/* Comes before each launch or copy on the device, and waits if too many are in flight. */
bool queue_admit(Queue *queue, bk_error *error);

bool queue_upload(Driver *driver, Memory *to, const void *from, size_t bytes, bk_error *error);
Download *queue_download(Driver *driver, void *to, Memory *from, size_t bytes, bk_error *error);
Download *queue_download_part(Driver *driver, void *to, Memory *from, size_t offset, size_t bytes,
                              bk_error *error);
bool queue_await(Driver *driver, Download *download, bk_error *error);
