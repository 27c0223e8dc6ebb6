/* A loop that forgets bk_keep holds the arrays of all its iterations. These name its line. */
#pragma once

#include "api/context.h"

/* Beside its elements. */
enum { HANDLE_BYTES = sizeof(Slot) + sizeof(Node) };

/* Adds the line to an error of memory, if such handles have much of the context's. */
void blame_handle_leak(const Context *context, bk_error *error);

/* The system may kill the process before any error, so this warns, once, when that is near. */
void review_handle_leak(Context *context, uint64_t bytes);

/* Call after making a handle. */
static inline void watch_for_handle_leak(Context *context) {
    uint64_t bytes =
        session_live_bytes(context->session) + (uint64_t)context->handles.slot_count * HANDLE_BYTES;
    if (bytes > context->handles.next_review)
        review_handle_leak(context, bytes);
}
