#include "shard/agreement.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"

enum { CLOSING = -1, REPORT_WORDS = COUNT_OF((Agreement){0}.report) };

static bool is_breached(const Agreement *agreement) {
    return agreement->breach.status != BK_OK;
}

static bool check_intact(const Agreement *agreement, bk_error *error) {
    if (is_breached(agreement))
        *error = agreement->breach;
    return !is_breached(agreement);
}

static bool note_outcome(Agreement *agreement, bool is_carried) {
    if (!is_carried && !is_breached(agreement))
        error_set(&agreement->breach, BK_ERROR_DEVICE, "rank %d lost its connection to the others",
                  agreement->transport->rank);
    return is_carried;
}

static bool start(Agreement *agreement, bk_message *message) {
    return note_outcome(agreement, agreement->transport->start(agreement->transport, message));
}

static bool finish(Agreement *agreement, bk_message *message) {
    return note_outcome(agreement, agreement->transport->finish(agreement->transport, message));
}

static bool start_vote(Agreement *agreement, bool is_sound, int64_t position) {
    agreement->ballot = (Ballot){is_sound, !is_sound, position, -position};
    agreement->vote = (bk_message){
        .kind = BK_MESSAGE_MINIMUM, .data = &agreement->ballot, .bytes = sizeof(Ballot)};
    return start(agreement, &agreement->vote);
}

/* Each word has the rank above four bytes of its error, so the minimum is the first rank's story.
 * A rank without an error passes NULL. */
static bool start_story(Agreement *agreement, const bk_error *error) {
    uint32_t words[REPORT_WORDS] = {0};
    if (error)
        memcpy(words, error, sizeof words);
    int64_t teller = error ? agreement->transport->rank : INT32_MAX;
    for (int i = 0; i < REPORT_WORDS; i++)
        agreement->report[i] = teller << 32 | words[i];
    agreement->story = (bk_message){
        .kind = BK_MESSAGE_MINIMUM, .data = agreement->report, .bytes = sizeof agreement->report};
    return start(agreement, &agreement->story);
}

static void adopt_story(Agreement *agreement) {
    uint32_t words[REPORT_WORDS];
    for (int i = 0; i < REPORT_WORDS; i++)
        words[i] = (uint32_t)agreement->report[i];
    memcpy(&agreement->breach, words, sizeof words);
    error_prefix(&agreement->breach, "rank %d: ", (int)(agreement->report[0] >> 32));
}

static bool is_in_step(const Ballot *ballot) {
    return ballot->position == -ballot->negated_position;
}

/* Ranks that all failed at one place, as on a refused operation, may take the error and go on. */
static void hear_outcome(Agreement *agreement) {
    if (!agreement->has_announced)
        return;
    agreement->has_announced = false;
    if (finish(agreement, &agreement->vote) && finish(agreement, &agreement->story) &&
        !(agreement->ballot.is_failed && is_in_step(&agreement->ballot)))
        adopt_story(agreement);
}

static bool vote(Agreement *agreement, int64_t position, bk_error *error) {
    hear_outcome(agreement);
    if (is_breached(agreement) || !start_vote(agreement, true, position) ||
        !finish(agreement, &agreement->vote))
        return check_intact(agreement, error);
    if (!agreement->ballot.is_sound) {
        if (start_story(agreement, NULL) && finish(agreement, &agreement->story))
            adopt_story(agreement);
    } else if (!is_in_step(&agreement->ballot)) {
        error_set(&agreement->breach, BK_ERROR_ARGUMENT,
                  "the ranks are out of step: all must make the same calls on sharded arrays, and "
                  "read the same results of them");
    }
    return check_intact(agreement, error);
}

bool agreement_reach(Agreement *agreement, bk_error *error) {
    agreement->exchanges++;
    return vote(agreement, agreement->position++, error);
}

void agreement_announce(Agreement *agreement, const bk_error *error) {
    hear_outcome(agreement);
    agreement->has_announced = !is_breached(agreement) &&
                               start_vote(agreement, false, agreement->position) &&
                               start_story(agreement, error);
}

bool agreement_close(Agreement *agreement, bk_error *error) {
    bool is_sound = vote(agreement, CLOSING, error);
    agreement->transport->close(agreement->transport);
    return is_sound;
}

bool messages_start(Agreement *agreement, int count, bk_message *messages, bk_error *error) {
    for (int i = 0; i < count; i++)
        start(agreement, &messages[i]);
    return check_intact(agreement, error);
}

bool messages_finish(Agreement *agreement, int count, bk_message *messages, bk_error *error) {
    for (int i = 0; i < count; i++) {
        finish(agreement, &messages[i]);
        if (messages[i].kind == BK_MESSAGE_RECEIVE &&
            messages[i].peer != agreement->transport->rank)
            agreement->bytes_received += (uint64_t)messages[i].bytes;
    }
    return check_intact(agreement, error);
}

bool gathering_run(Agreement *agreement, const Gathering *gathering, bk_error *error) {
    bk_transport *transport = agreement->transport;
    note_outcome(agreement, transport->gather(transport, gathering->all, gathering->offsets,
                                              gathering->bytes));
    for (int rank = 0; rank < transport->ranks; rank++)
        agreement->bytes_received += rank == transport->rank ? 0 : (uint64_t)gathering->bytes[rank];
    return check_intact(agreement, error);
}

bool check_message_size(int64_t bytes, bk_error *error) {
    return bytes <= INT32_MAX ||
           FAIL(error, BK_ERROR_SHAPE,
                "the ranks would exchange %" PRId64 " bytes at once, and the limit is 2^31 - 1",
                bytes);
}
