/* A loop's trips as ordinary work: the host records the body again for each. */
#pragma once

#include "runtime/state.h"

typedef enum {
    REPLAY_DONE,
    REPLAY_SPOILED, /* all trips were made, but a bad index has failed what depends on it */
    REPLAY_FAILED
} Replayed;

/*
 * Sets `values`, which the builder owns, to the carried arrays after the last trip, and `trips` to
 * how many it recorded. The loop has a constant count. If its flag is a scalar, a trip is due. If
 * the host may run ahead, it looks at the flag only now and then, and late: a trip past the end
 * then keeps the state as it was.
 */
Replayed replay_loop(Session *session, Builder *builder, const Node *loop, bool may_run_ahead,
                     Node **values, int64_t *trips, bk_error *error);
/* Computes whether any element of a flag is true, with the kept nodes, and waits for that. */
bool read_any(Session *session, Builder *builder, Node *flag, bool *holds, bk_error *error);
