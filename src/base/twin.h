/*
 * A twin is a new process that runs this very library and nothing of the program around it. A fork
 * would not do, since drivers do not survive one, and a helper program may not be installed.
 */
#pragma once

#include "base/error.h"

/* Starts zeroed. */
typedef struct {
    int process; /* 0 if there is none */
    int channel;
} Twin;

/* The twin is killed if the calling thread ends. */
bool twin_start(Twin *twin, bk_error *error);
/* Kills it, if there is one. `fate` says how it ended, which may have been earlier. */
void twin_stop(Twin *twin, bk_error *fate);

/* For a constructor to call. In a twin it gives the channel, and the constructor must not return.
 */
bool twin_awake(int *channel);
_Noreturn void twin_exit(void);

typedef enum { CHANNEL_RECEIVED, CHANNEL_CLOSED, CHANNEL_SILENT } ChannelState;

/* Messages arrive whole, and both ends know their size. */
bool channel_send(int channel, const void *message, size_t bytes);
ChannelState channel_receive(int channel, void *message, size_t bytes, double patience_seconds);
