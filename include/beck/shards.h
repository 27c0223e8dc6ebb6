/*
 * Arrays whose rows are spread over several processes, called ranks. Every rank makes the same
 * calls and gets the bits that one process would. In an ordinary context these functions act as
 * with one rank. To open a sharded context, see beck/mpi.h.
 */
#ifndef BECK_SHARDS_H
#define BECK_SHARDS_H

#include "beck/types.h"

/* The rows from `first` up to `end`. */
typedef struct bk_rows {
    int64_t first, end;
} bk_rows;

/* This rank's part of any sharded array with so many rows. It may be empty. */
BK_API bk_rows bk_own_rows(bk_context cx, int64_t rows);

/* The sharded array or sparse matrix of `rows` rows, of which each rank gives its own. */
#define bk_from_shards(own, rows) bk_from_shards_at(BK_HERE, own, rows)
BK_API bk_array bk_from_shards_at(const char *site, bk_array own, int64_t rows);
/* The reverse, for a dense array: this rank's rows, which it can read. */
#define bk_own_shard(x) bk_own_shard_at(BK_HERE, x)
BK_API bk_array bk_own_shard_at(const char *site, bk_array x);

/* Spreads out a dense array that is whole on every rank. */
#define bk_shard(x) bk_shard_at(BK_HERE, x)
BK_API bk_array bk_shard_at(const char *site, bk_array x);
/* Gathers a dense array, so that it is whole on every rank. */
#define bk_unshard(x) bk_unshard_at(BK_HERE, x)
BK_API bk_array bk_unshard_at(const char *site, bk_array x);

/* False for an array that is whole on every rank, as every scalar is. */
BK_API bool bk_is_sharded(bk_array x);

/* Waits for the other ranks, and returns the error of any of them, which all then hold. */
BK_API bk_status bk_agree(bk_context cx);

/* A context's place among the ranks, and its traffic. */
typedef struct bk_rank_info {
    int rank, ranks;
    uint64_t exchanges, bytes_received; /* by this rank so far */
} bk_rank_info;

/* Waits for no other rank. */
BK_API bk_rank_info bk_rank_info_of(bk_context cx);

/* The rest is for whoever connects ranks by other means than MPI. */
typedef enum bk_message_kind {
    BK_MESSAGE_SEND,
    BK_MESSAGE_RECEIVE, /* the messages between two ranks match in the order of their starts */
    BK_MESSAGE_MINIMUM  /* all ranks start one, and each int64_t becomes the least among them */
} bk_message_kind;

/* It stays in place from its start until its finish. */
typedef struct bk_message {
    bk_message_kind kind;
    int peer; /* which may be the rank itself */
    void *data;
    int32_t bytes;
    uint64_t ticket; /* for the transport's own use */
} bk_message;

/* A connection between ranks, whose functions return false if it has failed. */
typedef struct bk_transport bk_transport;
struct bk_transport {
    int rank, ranks;
    int local_rank, local_ranks; /* among those on this machine */
    /* Never waits for another rank. */
    bool (*start)(bk_transport *self, bk_message *message);
    bool (*finish)(bk_transport *self, bk_message *message);
    /* Rank r has the `bytes[r]` bytes at `all + offsets[r]`, and gets all the others. */
    bool (*gather)(bk_transport *self, void *all, const int32_t *offsets, const int32_t *bytes);
    void (*close)(bk_transport *self);
    /* Read only if `ranks` is 0: why they could not be connected. Opening reports it and closes. */
    const char *refusal;
};

/* Like bk_open, on every rank. The context owns the transport, and NULL is an error. */
BK_API bk_context bk_open_sharded(bk_transport *transport, const char *device);

#endif
