/* A loop that a device can run without waiting for the host on each trip. */
#ifndef BECK_LOOPS_H
#define BECK_LOOPS_H

#include "beck/types.h"

/* The most arrays in a loop's state, with its outputs. */
enum { BK_MAX_LOOP_STATE = 64 };

/* Returns an array that is nonzero if the loop is to go on. If it has several elements, each stops
 * for good when it is first zero, with all of the state that it broadcasts to. */
typedef bk_array (*bk_loop_condition)(const bk_array *state, void *user);
/* Replaces elements of `state` with arrays of the same types and shapes. */
typedef void (*bk_loop_body)(bk_array *state, void *user);

/*
 * Gives the very bits of
 *
 *     for (trips = 0; trips < most && bk_true(condition(state, user)); trips++)
 *         body(state, user);
 *
 * and returns `trips`, 0 after an error, or -1 in another loop's callback. Each callback is called
 * once, only to record its operations, so it may read no array, and any C number in it is the same
 * on every trip. Whatever the callbacks make is released. `state` gets new handles, and the old
 * ones stay valid.
 */
#define bk_while(condition, body, user, count, state, most) \
    bk_while_at(BK_HERE, condition, body, user, count, state, most)
BK_API int64_t bk_while_at(const char *site, bk_loop_condition condition, bk_loop_body body,
                           void *user, int count, bk_array *state, int64_t most);

/*
 * The same, with `outputs` more places in `state`. The body sets those to the outputs of one trip,
 * and afterwards they have a row for each trip, with zeros where an element had stopped. Inside a
 * callback of another loop they have `most` rows.
 */
#define bk_while_recording(condition, body, user, count, outputs, state, most) \
    bk_while_recording_at(BK_HERE, condition, body, user, count, outputs, state, most)
BK_API int64_t bk_while_recording_at(const char *site, bk_loop_condition condition,
                                     bk_loop_body body, void *user, int count, int outputs,
                                     bk_array *state, int64_t most);

#endif
