/*
 * The connection between ranks, which keeps an error on one from hanging the others.
 *
 * Ranks vote before every exchange, and exchange nothing unless all are sound and at one place in
 * the program. A rank that fails casts its vote at once, and so answers the others' next one.
 */
#pragma once

#include "base/error.h"

#include "beck/shards.h"

/* Each word becomes the least among the ranks. */
typedef struct {
    int64_t is_sound, is_failed;
    int64_t position, negated_position;
} Ballot;

typedef struct {
    bk_transport *transport;
    int64_t position; /* counts operations on shards, and votes */
    uint64_t exchanges, bytes_received;
    bk_error breach; /* once its status is set, the ranks are out of step for good */

    bool has_announced; /* and has yet to hear the outcome */
    Ballot ballot;
    int64_t report[sizeof(bk_error) / sizeof(uint32_t)];
    bk_message vote, story;
} Agreement;

/* Waits for every rank. Fails if one has failed or is elsewhere in the program. */
bool agreement_reach(Agreement *agreement, bk_error *error);
void agreement_announce(Agreement *agreement, const bk_error *error);
/* A last vote, after which the transport is closed. */
bool agreement_close(Agreement *agreement, bk_error *error);

/* After an agreement. Messages that were started must be finished, whatever else goes wrong. */
bool messages_start(Agreement *agreement, int count, bk_message *messages, bk_error *error);
bool messages_finish(Agreement *agreement, int count, bk_message *messages, bk_error *error);

typedef struct {
    void *all;
    int32_t *offsets, *bytes; /* of each rank's part */
} Gathering;

bool gathering_run(Agreement *agreement, const Gathering *gathering, bk_error *error);

/* Refuses more than a transport can count. */
bool check_message_size(int64_t bytes, bk_error *error);
