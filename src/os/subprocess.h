/*
 * A subprocess runs this very library and nothing of the program around it. A fork would not do,
 * since drivers do not survive one, and a helper program may not be installed.
 *
 * It has a process group of its own, and of the program's descriptors at most standard error. It
 * outlives the thread that started it, but not the program.
 */
#pragma once

#include "base/error.h"

/* Starts zeroed. */
typedef struct {
    int process; /* 0 if there is none, and in the subprocess itself */
    int channel;
    int transcript; /* what it has printed, or -1 */
} Subprocess;

/* The least that one gets for starting itself or a driver, whatever Watchdog says. */
enum { STARTING_SECONDS = 120 };

typedef enum { STDERR_SHARED, STDERR_TRANSCRIBED } StderrUse;

/* Returns once it is running. `role` says which constructor is to take it over. */
bool subprocess_start(Subprocess *subprocess, const char *role, StderrUse use, bk_error *error);
/* Kills it, if there is one, with all that it started. `fate` says how it ended, which may have
 * been earlier. */
void subprocess_stop(Subprocess *subprocess, bk_error *fate);
/* Lets go of it without a signal, as the child of a fork must. */
void subprocess_forget(Subprocess *subprocess);
bool subprocess_has_ended(const Subprocess *subprocess);
/* What it has printed since the last call, from malloc, or NULL. */
char *subprocess_take_transcript(const Subprocess *subprocess);

/* Declares the constructor of a role. It runs ahead of the program's own, which a subprocess has no
 * business running, and belongs in a file that whoever starts the role is sure to link. */
#define SUBPROCESS_ENTRY __attribute__((constructor(101))) static void

/* In a subprocess with this role it gives the way to the parent, and the caller must not return. */
bool subprocess_awake(const char *role, Subprocess *parent);
_Noreturn void subprocess_exit(void);

typedef enum { CHANNEL_DONE, CHANNEL_CLOSED, CHANNEL_SILENT } ChannelState;

/* Both ends know the size of each message. */
ChannelState channel_send(const Subprocess *peer, const void *message, size_t bytes,
                          double patience_seconds);
ChannelState channel_receive(const Subprocess *peer, void *message, size_t bytes,
                             double patience_seconds);
